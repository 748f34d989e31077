#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "graphmatch/ir/type.h"

// TFLite's schema, as data.
namespace graphmatch::tflite {

struct Field {
  /// The tag of a Union is the Scalar before it.
  enum class Kind : uint8_t { Scalar, String, Vector, Table, Tables, Union };

  std::string_view table;
  std::string_view name;
  Kind kind;
  DType dtype;            ///< Of a Scalar, or of the elements of a Vector.
  std::string_view type;  ///< The enum, table or union that it holds, if any.
  int64_t defaultValue;

  bool namesSubgraphs() const {
    return name.find("_subgraph_ind") != std::string_view::npos || name == "subgraph" || name == "called_computations";
  }
};

/// The fields of one table, in the order of their slots.
using Fields = std::span<const Field>;

/// Empty for a table without fields, and for an unknown one.
Fields fieldsOf(std::string_view table);

/// The slot of a field that `fields` must have.
size_t slotOf(Fields fields, std::string_view name);

/// The names of the members of an enum or a union, by their numbers; and the number of one.
std::span<const std::string_view> membersOf(std::string_view type);
std::optional<int64_t> numberOfMember(std::string_view type, std::string_view member);

inline constexpr int64_t kCustomCode = 32;
inline constexpr int64_t kCompositeCode = 206;

/// A builtin operator's name and its code. One that the schema lacks is called `BUILTIN_300`.
std::string nameOfBuiltin(int64_t code);
std::optional<int64_t> codeOfBuiltin(std::string_view op);

/// The table of a builtin operator's options; empty if it has none, or is unknown.
std::string_view optionsOfBuiltin(int64_t code);

/// The type, without sizes, that a TensorType stands for; and the reverse. An unknown one is a tensor of no known
/// dtype.
Type typeOfCode(int64_t code);
std::optional<int64_t> codeOfType(const Type& type);

}  // namespace graphmatch::tflite
