#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pattern/expr.h"

namespace graphmatch {

struct Token {
  enum class Kind : uint8_t {
    Word,      ///< `graph`, `acme.add.Tensor`.
    Variable,  ///< `%x`, `%"a b"`, `$k`.
    Label,     ///< `@name`, `@"a b"`.
    Number,
    String,
    Symbol,  ///< Punctuation.
    Newline,
    End,
  };

  Kind kind = Kind::End;
  Location where;
  std::string_view text;  ///< As written.

  /// Unquoted: a string's text, a label's name, or a variable's name with its sigil.
  std::string content() const;

  /// Whether it is this word or symbol, which is not empty.
  bool is(std::string_view spelling) const {
    // The parser asks this of every token several times, and the first character mostly decides.
    if ((kind != Kind::Word && kind != Kind::Symbol) || text[0] != spelling[0]) return false;
    return spelling.size() == 1 ? text.size() == 1 : text == spelling;
  }
};

/// Splits SSA text and rule files into tokens. Comments vanish, runs of line ends are one Newline, and inside
/// brackets there are none. Copy a lexer to look ahead. Throws SyntaxError.
class Lexer {
 public:
  /// `text` starts at the beginning of line `firstLine`.
  explicit Lexer(std::string_view text, uint32_t firstLine = 1) : text_(text), line_(firstLine) {}

  Token next();

  /// The text from here to the first line end outside brackets, with comments blanked, and where it starts.
  std::pair<std::string, Location> restOfStatement();

 private:
  friend struct Token;

  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  Location here() const { return {line_, static_cast<uint32_t>(at_ - lineStart_ + 1)}; }
  bool skipSpace();
  void scanWord();
  void scanNumber();
  std::string scanString();
  void scanEscape(std::string& out);
  void scanNameAfterSigil();
  void scanSymbol();

  std::string_view text_;
  size_t at_ = 0;
  size_t lineStart_ = 0;
  uint32_t line_;
  int openBrackets_ = 0;
};

/// Whether `text` is one Word token.
bool isWord(std::string_view text);

/// The length of the white-space character that `text` starts with, other than a line end, or 0. Text pasted from a
/// web page often has no-break spaces.
size_t spaceLength(std::string_view text);

}  // namespace graphmatch
