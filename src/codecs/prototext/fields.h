#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codecs/prototext/scanner.h"

// Protobuf's text format as views of the text, without a schema. Nothing is copied, and a nested message is parsed only
// when it is asked for. Bad text raises a Failure whose message is that of `describePlace`.
namespace graphmatch::prototext {

class Fields;

/// One value of a field. Each item of `name: [a, b]` is one.
struct Field {
  enum class Kind : uint8_t {
    Word,    ///< A number, a bool or an enumerator.
    String,  ///< One or more quoted pieces.
    Message,
  };

  Kind kind = Kind::Word;
  bool inList = false;
  std::string_view name;   ///< That of an extension has its brackets.
  std::string_view value;  ///< As it is spelt, with its quotes or braces.
  std::string_view whole;  ///< From the name to the separator, if there is one. The items of a list share it.
  std::string_view lead;   ///< The space and the comments before `whole`, back to the `trail` of the field before.
  std::string_view trail;  ///< A comment after `whole` on the same line, with the space before it; or nothing.
  std::string_view file;   ///< The text in which errors count lines.

  /// The value as a type. Each fails for a value of another type.
  std::string text() const;
  int64_t integer() const;
  uint64_t unsignedInteger() const;
  double real() const;
  bool flag() const;
  /// The text between the braces of a message, and its fields.
  std::string_view body() const;
  Fields fields() const;

  /// Fails with a caret under the name, or under the value.
  [[noreturn]] void fail(std::string_view message) const { failAt(file, name.data(), message); }
  [[noreturn]] void failAtValue(std::string_view message) const { failAt(file, value.data(), message); }
};

/// The fields of a message, in the order of its text. It is its own iterator.
class Fields {
 public:
  /// `body` lies within `file`.
  Fields(std::string_view file, std::string_view body) : scanner_(file, body), items_(file, {}) {}
  /// The fields of a whole text.
  explicit Fields(std::string_view file) : Fields(file, file) {}

  Fields begin() const { return ++Fields(*this); }
  static std::default_sentinel_t end() { return {}; }
  const Field& operator*() const { return current_; }
  Fields& operator++();
  bool operator==(std::default_sentinel_t /*end*/) const { return current_.name.empty(); }

  /// The one occurrence of a field that may not repeat, if there is one. It fails for a second.
  std::optional<Field> find(std::string_view name) const;
  std::vector<Field> findAll(std::string_view name) const;

 private:
  bool readField();
  bool readItem();
  void readValue(Scanner& scanner);

  Scanner scanner_;
  Scanner items_;  // What is left of the list at hand.
  bool hasColon_ = false;
  Field current_;
};

/// Parses `fields` to their full depth, so that no later look at them finds a fault of syntax.
void checkSyntax(const Fields& fields);

/// The first `limit` fields at the top of `start`, as far as it can be parsed. It never fails, so it suits text that is
/// cut off or is something else. A last message that is not closed is included, with an empty `whole`; its `value` is
/// all that follows its brace.
std::vector<Field> leadingFields(std::string_view start, size_t limit);

}  // namespace graphmatch::prototext
