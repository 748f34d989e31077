#pragma once

#include <string_view>

namespace graphmatch::prototext {

/// Raises a Failure with the line and the column of `place`, which lies within `file`, and a caret under it.
[[noreturn]] void failAt(std::string_view file, const char* place, std::string_view message);

/// The text from the start of `first` to the end of `last`, which lie in one text.
inline std::string_view spanning(std::string_view first, std::string_view last) {
  return {first.data(), static_cast<size_t>(last.data() + last.size() - first.data())};
}

/// Cuts Protobuf text into tokens. Each `take` moves past what it returns, and returns nothing if that is not next.
class Scanner {
 public:
  /// `text` lies within `file`.
  Scanner(std::string_view file, std::string_view text) : file_(file), rest_(text) {}

  std::string_view file() const { return file_; }
  std::string_view rest() const { return rest_; }
  bool atEnd() const { return rest_.empty(); }
  bool atAnyOf(std::string_view characters) const;

  bool take(char character);
  /// Space and comments.
  std::string_view takeSpace();
  /// A comment on this line, without the line's end.
  std::string_view takeLineComment();
  /// An identifier, or the name of an extension in brackets.
  std::string_view takeName();
  /// An identifier or a number, with its sign.
  std::string_view takeWord();
  /// Adjacent quoted pieces. It fails for one that is not closed.
  std::string_view takeStrings();
  /// A bracket, its partner and all between them. It fails if brackets do not pair up, or nest too deeply.
  std::string_view takeGroup();

  /// Fails here unless another bracket may open within that many.
  void checkNesting(size_t openBrackets) const;

  /// Fails here with "expected `what`", and says what stands there instead.
  [[noreturn]] void failExpecting(std::string_view what) const;

 private:
  std::string_view advance(size_t count);
  void skipQuoted();

  std::string_view file_;
  std::string_view rest_;
};

}  // namespace graphmatch::prototext
