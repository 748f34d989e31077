#pragma once

#include <cstdint>
#include <span>
#include <string_view>

// The names that the text format has for the fields and the enumerators of a SavedModel and all within it.
namespace graphmatch::tensorflow {

enum class FieldKind : uint8_t { Text, Message, Enum, Bool, Integer, Unsigned, Zigzag, Float, Double, Fixed64 };

struct SchemaField {
  std::string_view message;
  std::string_view name;
  int number;
  FieldKind kind;
  bool repeats;
  std::string_view type;  ///< Of a Message or an Enum.
};

struct Enumerator {
  std::string_view type;
  std::string_view name;
  int64_t number;
};

/// Empty for a type that is unknown, or has none.
std::span<const SchemaField> fieldsOfMessage(std::string_view type);
std::span<const Enumerator> enumeratorsOf(std::string_view type);

}  // namespace graphmatch::tensorflow
