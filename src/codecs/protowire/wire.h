#pragma once

#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <string_view>
#include <vector>

#include "graphmatch/base/bytes.h"

// Protobuf messages as views of their bytes. Nothing is copied, and a payload that is not asked for is not touched.
// Bad bytes raise a Failure, which a framework puts into its own words: see base/malformed.h.
namespace graphmatch::protowire {

/// The faults that are found here.
inline constexpr std::string_view kBadMessage = "a Protobuf message is truncated or corrupt";
inline constexpr std::string_view kSplitMessage = "a Protobuf message is stored in several pieces";

enum class WireType : uint8_t { Varint, Fixed64, Delimited, GroupStart, GroupEnd, Fixed32 };

/// One occurrence of a field.
struct Field {
  int number = 0;
  WireType type = WireType::Varint;
  uint64_t varint = 0;
  std::string_view payload;  ///< Of a delimited or fixed field.
  std::string_view whole;    ///< With its tag.

  /// The content of a string or message field, and of an integer field.
  std::string_view bytes() const;
  int64_t integer() const;

  /// Visits the integers of a repeated field, packed or not.
  void forEachInteger(const std::function<void(int64_t)>& visit) const;
};

/// The fields of a message, in the order of its bytes. It is its own iterator.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) {}

  Fields begin() const { return ++Fields(rest_); }
  static std::default_sentinel_t end() { return {}; }
  const Field& operator*() const { return current_; }
  Fields& operator++();
  bool operator==(std::default_sentinel_t /*end*/) const { return current_.number == 0; }

 private:
  std::string_view rest_;
  Field current_;
};

/// The last occurrence of a field, which is the one that counts for a number or a string.
std::optional<Field> findField(std::string_view message, int number);

/// The value of a string or an integer field; empty or 0 if it is absent.
std::string_view textField(std::string_view message, int number);
int64_t integerField(std::string_view message, int number);

/// The content of a singular message field. Protobuf would merge a repeated one, which views cannot: that is refused.
std::optional<std::string_view> messageField(std::string_view message, int number);

/// The values of a repeated string or message field.
std::vector<std::string_view> repeatedField(std::string_view message, int number);

/// The number of fields at the top of `message`. A packed list is one.
size_t countFields(std::string_view message);

/// Remove a varint, or `count` bytes, from the start of `rest`, and return it.
uint64_t takeVarint(std::string_view& rest);
std::string_view takeBytes(std::string_view& rest, uint64_t count);

/// `view` as Bytes: a slice if it lies in `file`, else a copy.
Bytes share(const Bytes& file, std::string_view view);

[[noreturn]] void failBadMessage();

}  // namespace graphmatch::protowire
