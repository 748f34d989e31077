#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "graphmatch/base/output.h"

namespace graphmatch {

/// The spelling of a JSON document. The default is the most compact.
struct JsonStyle {
  bool spaces = false;     ///< Separators are `", "` and `": "`.
  int indent = 0;          ///< If positive, each item has a line of its own, indented by this much a level.
  bool asciiOnly = false;  ///< Other characters become `\uXXXX`.

  /// What Python's `json.dumps` writes by default.
  static constexpr JsonStyle python() { return {.spaces = true, .asciiOnly = true}; }

  /// For people.
  static constexpr JsonStyle pretty() { return {.spaces = true, .indent = 2}; }
};

/// Appends `text` as the inside of a JSON string, without the quotes. Each malformed byte becomes U+FFFD.
void appendJsonEscaped(std::string& out, std::string_view text, bool asciiOnly = false);

/// The same onto an Output.
void writeJsonEscaped(Output& out, std::string_view text, bool asciiOnly = false);

/// `text` as a JSON string, with the quotes.
std::string jsonString(std::string_view text, bool asciiOnly = false);

/// Streams one JSON value to an Output. It places the separators; the caller balances the brackets and gives each
/// member a key. Calls chain: `json.key("sizes").beginArray().value(1).value(3).endArray()`.
class JsonWriter {
 public:
  explicit JsonWriter(Output& out, JsonStyle style = {}) : out_(out), style_(style) {}

  JsonWriter& beginObject() { return open('{'); }
  JsonWriter& endObject() { return close('}'); }
  JsonWriter& beginArray() { return open('['); }
  JsonWriter& endArray() { return close(']'); }

  /// Starts a member of an object.
  JsonWriter& key(std::string_view name);

  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  JsonWriter& value(bool flag) { return raw(flag ? "true" : "false"); }
  JsonWriter& null() { return raw("null"); }

  /// Spelt as Python's repr. JSON has no infinities or NaN, so they are the strings `Infinity`, `-Infinity` and `NaN`.
  JsonWriter& value(double number);

  template <std::integral Integer>
  JsonWriter& value(Integer number) {
    return raw(std::to_string(number));
  }

  /// A value that is already JSON, written as it is.
  JsonWriter& raw(std::string_view json);

  /// A key and its value.
  template <typename T>
  JsonWriter& member(std::string_view name, const T& content) {
    return key(name).value(content);
  }

 private:
  enum class Place : uint8_t { First, Later, AfterKey };

  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  void beginItem();
  void breakLine();
  void writeString(std::string_view text);

  Output& out_;
  JsonStyle style_;
  Place place_ = Place::AfterKey;
  int depth_ = 0;
};

}  // namespace graphmatch
