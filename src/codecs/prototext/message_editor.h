#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "codecs/prototext/fields.h"

namespace graphmatch::prototext {

/// Changes fields in the text of one message, and keeps the comments, the layout and the spelling of all else. A new
/// field is laid out like its neighbours. Each member parses the message anew, so it suits a node, not a whole file.
///
/// Values are given as they are spelt: `3`, `MAX`, `"text"` or `{ dim: 1 }`.
class MessageEditor {
 public:
  using Change = std::function<void(MessageEditor&)>;

  /// `body` is the text between the braces.
  explicit MessageEditor(std::string_view body) : body_(body) {}

  const std::string& body() const { return body_; }
  /// The present fields. They are valid until the next change.
  Fields fields() const { return Fields(body_); }

  /// Makes `values` the values of the field `name`, in the places of those that it has.
  void setAll(std::string_view name, std::span<const std::string> values);
  void set(std::string_view name, const std::string& value) { setAll(name, {&value, 1}); }
  /// Adds a value after the others of that name, or else at the end.
  void add(std::string_view name, const std::string& value) { addAll(name, {&value, 1}); }
  /// Removes all values of a field, each with the comment on its line.
  void remove(std::string_view name) { setAll(name, {}); }
  void rename(std::string_view name, std::string_view newName);
  /// Applies `change` to the message that is value number `index` of `name`. If there is none, it adds what `change`
  /// makes of an empty one, unless that is still empty.
  void edit(std::string_view name, const Change& change, size_t index = 0);

 private:
  void addAll(std::string_view name, std::span<const std::string> values);

  std::string body_;
};

}  // namespace graphmatch::prototext
