#include "text/lexer.h"

#include <algorithm>
#include <charconv>

#include <absl/strings/ascii.h>

#include "base/encoding.h"
#include "text/source.h"

namespace graphmatch {
namespace {

bool startsWord(char c) { return absl::ascii_isalpha(c) || c == '_'; }
bool continuesWord(char c) { return absl::ascii_isalnum(c) || c == '_'; }

size_t wordLength(std::string_view text) {
  size_t length = 0;
  while (length < text.size()) {
    const bool joins = text[length] == '.' && length + 1 < text.size() && continuesWord(text[length + 1]);
    if (!continuesWord(text[length]) && !joins) break;
    ++length;
  }
  return length;
}

/// The length of the character that `text` starts with, if it is neither ASCII nor a space; otherwise 0.
size_t foreignLetterLength(std::string_view text) {
  if (text.empty() || absl::ascii_isascii(text[0]) || spaceLength(text) > 0) return 0;
  return utf8SequenceLength(text);
}

size_t symbolLength(std::string_view text) {
  const char second = text.size() > 1 ? text[1] : '\0';
  switch (text[0]) {
    case '(':
    case ')':
    case '[':
    case ']':
    case '{':
    case '}':
    case ',':
    case ':':
    case '|':
    case '~':
    case '+':
    case '-': return 1;
    case '=':
    case '<':
    case '>': return second == '=' ? 2 : 1;
    case '?':
    case '/':
    case '*': return second == text[0] ? 2 : 1;
    case '!': return second == '=' ? 2 : 0;
    case '.': return text.starts_with("...") ? 3 : 0;
    default: return 0;
  }
}

}  // namespace

bool isWord(std::string_view text) { return !text.empty() && startsWord(text[0]) && wordLength(text) == text.size(); }

size_t spaceLength(std::string_view text) {
  if (text.starts_with("\xC2\xA0")) return 2;
  if (text.starts_with("\xEF\xBB\xBF")) return 3;  // The mark of a second file, after two were joined.
  return !text.empty() && text[0] != '\n' && absl::ascii_isspace(text[0]) ? 1 : 0;
}

std::string Token::content() const {
  if (kind == Kind::String) return Lexer(text).scanString();
  const std::string_view name = text.substr(1);
  if (!name.starts_with('"')) return std::string(kind == Kind::Variable ? text : name);
  const std::string unquoted = Lexer(name).scanString();
  return kind == Kind::Variable ? text[0] + unquoted : unquoted;
}

/// Returns whether it passed a line end.
bool Lexer::skipSpace() {
  const uint32_t startLine = line_;
  while (at_ < text_.size() && (peek() == '#' || !absl::ascii_isgraph(peek()))) {
    if (peek() == '#') {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (peek() == ' ') {
      ++at_;
    } else if (peek() == '\n') {
      lineStart_ = ++at_;
      ++line_;
    } else if (const size_t length = spaceLength(text_.substr(at_))) {
      at_ += length;
    } else {
      break;
    }
  }
  return line_ != startLine;
}

Token Lexer::next() {
  const Location previousEnd = here();
  const std::string_view nothing = text_.substr(at_, 0);
  if (skipSpace() && openBrackets_ == 0 && peek() != '|') return {Token::Kind::Newline, previousEnd, nothing};
  if (at_ == text_.size()) return {Token::Kind::End, previousEnd, nothing};
  Token token{.where = here()};
  const size_t start = at_;
  const char first = peek();
  if (startsWord(first)) {
    token.kind = Token::Kind::Word;
    scanWord();
  } else if (absl::ascii_isdigit(first) || (first == '.' && absl::ascii_isdigit(peek(1)))) {
    token.kind = Token::Kind::Number;
    scanNumber();
  } else if (first == '"' || first == '\'') {
    token.kind = Token::Kind::String;
    scanString();
  } else if (first == '%' || first == '$' || first == '@') {
    token.kind = first == '@' ? Token::Kind::Label : Token::Kind::Variable;
    scanNameAfterSigil();
  } else {
    token.kind = Token::Kind::Symbol;
    scanSymbol();
  }
  token.text = text_.substr(start, at_ - start);
  return token;
}

void Lexer::scanWord() { at_ += wordLength(text_.substr(at_)); }

void Lexer::scanNumber() {
  while (continuesWord(peek()) || (peek() == '.' && peek(1) != '.')) {
    const bool exponent = (peek() == 'e' || peek() == 'E') && (peek(1) == '-' || peek(1) == '+');
    at_ += exponent ? 2 : 1;
  }
}

void Lexer::scanNameAfterSigil() {
  const Location where = here();
  const char sigil = text_[at_++];
  if (peek() == '"') {
    scanString();
    return;
  }
  const size_t start = at_;
  scanWord();
  while (const size_t length = foreignLetterLength(text_.substr(at_))) {
    at_ += length;
    scanWord();
  }
  if (at_ == start) failAt(where, "expected a name after ", sigil);
}

std::string Lexer::scanString() {
  const Location opening = here();
  const char delimiter = text_[at_++];
  std::string content;
  while (peek() != delimiter) {
    if (at_ >= text_.size() || peek() == '\n') failAt(opening, "this string has no closing quote");
    if (peek() == '\\') {
      scanEscape(content);
    } else {
      content += text_[at_++];
    }
  }
  ++at_;
  return content;
}

void Lexer::scanEscape(std::string& out) {
  constexpr std::string_view kLetters = "nrt\\\"'";
  constexpr std::string_view kMeanings = "\n\r\t\\\"'";
  if (const size_t index = kLetters.find(peek(1)); index != std::string_view::npos) {
    out += kMeanings[index];
    at_ += 2;
    return;
  }
  if (peek(1) != 'x' || !absl::ascii_isxdigit(peek(2)) || !absl::ascii_isxdigit(peek(3))) {
    failAt(here(), R"(unknown escape; use \\, \", \n, \r, \t or \xNN)");
  }
  uint8_t byte = 0;
  std::from_chars(text_.data() + at_ + 2, text_.data() + at_ + 4, byte, 16);
  out += static_cast<char>(byte);
  at_ += 4;
}

void Lexer::scanSymbol() {
  const std::string_view rest = text_.substr(at_);
  const size_t length = symbolLength(rest);
  if (length == 0) {
    const std::string_view character = rest.substr(0, std::max<size_t>(1, utf8SequenceLength(rest)));
    const bool typographic = character == "“" || character == "”" || character == "‘" || character == "’";
    failAt(here(), "unexpected character ", quote(character), typographic ? "; use a plain quote" : "");
  }
  const char c = rest[0];
  if (c == '(' || c == '[' || c == '{') ++openBrackets_;
  if ((c == ')' || c == ']' || c == '}') && openBrackets_ > 0) --openBrackets_;
  at_ += length;
}

std::pair<std::string, Location> Lexer::restOfStatement() {
  while (const size_t length = spaceLength(text_.substr(at_))) at_ += length;
  const Location start = here();
  std::string text;
  for (int depth = 0; at_ < text_.size() && (peek() != '\n' || depth > 0);) {
    const size_t from = at_;
    if (peek() == '"' || peek() == '\'') {
      scanString();
      text += text_.substr(from, at_ - from);
    } else if (peek() == '#') {
      at_ = std::min(text_.find('\n', at_), text_.size());
      text.append(at_ - from, ' ');
    } else if (const size_t length = spaceLength(text_.substr(at_))) {
      at_ += length;
      text.append(length, ' ');
    } else {
      if (peek() == '(') ++depth;
      if (peek() == ')') --depth;
      text += text_[at_];
      ++at_;
      if (text.back() != '\n') continue;
      lineStart_ = at_;
      ++line_;
    }
  }
  return {text, start};
}

}  // namespace graphmatch
