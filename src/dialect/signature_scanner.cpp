#include "dialect/signature_scanner.h"

#include <algorithm>
#include <optional>

#include <absl/strings/ascii.h>

namespace graphmatch {

size_t SignatureScanner::here() {
  while (at_ < text_.size() && absl::ascii_isspace(text_[at_])) ++at_;
  return at_;
}

bool SignatureScanner::atOneOf(std::string_view characters) {
  return !atEnd() && characters.find(text_[at_]) != std::string_view::npos;
}

bool SignatureScanner::accept(std::string_view token) {
  if (!text_.substr(here()).starts_with(token)) return false;
  at_ += token.size();
  return true;
}

void SignatureScanner::expect(std::string_view token) {
  if (!accept(token)) failExpecting(quote(token));
}

std::string_view SignatureScanner::peekRun(std::string_view otherCharacters) {
  const std::string_view rest = text_.substr(here());
  const auto belongs = [&](char c) {
    return absl::ascii_isalnum(c) || c == '_' || otherCharacters.find(c) != std::string_view::npos;
  };
  return rest.substr(0, std::find_if_not(rest.begin(), rest.end(), belongs) - rest.begin());
}

std::string_view SignatureScanner::word(std::string_view what) {
  const std::string_view found = peekWord();
  if (found.empty()) failExpecting(what);
  at_ += found.size();
  return found;
}

std::string_view SignatureScanner::literalToken() {
  const std::string_view found = peekRun("+-.");
  at_ += found.size();
  return found;
}

int64_t SignatureScanner::integer() {
  const size_t start = here();
  const std::optional<int64_t> number = parseInt(literalToken());
  if (!number) fail(start, "expected an integer");
  return *number;
}

std::string SignatureScanner::quotedString() {
  const size_t start = here();
  const char delimiter = text_[at_++];
  std::string content;
  while (at_ < text_.size() && text_[at_] != delimiter) {
    const char c = text_[at_++];
    const bool startsEscape = c == '\\' && at_ < text_.size();
    content += startsEscape ? escapedCharacter() : c;
  }
  if (at_ == text_.size()) fail(start, "this string has no closing quote");
  ++at_;
  return content;
}

char SignatureScanner::escapedCharacter() {
  const char c = text_[at_++];
  if (c == 'n') return '\n';
  if (c == 'r') return '\r';
  if (c == 't') return '\t';
  if (c != 'x') return c;
  const std::string_view digits = text_.substr(at_, 2);
  if (digits.size() < 2 || !absl::ascii_isxdigit(digits[0]) || !absl::ascii_isxdigit(digits[1])) {
    fail(at_, "expected two hexadecimal digits");
  }
  at_ += 2;
  return static_cast<char>(std::stoi(std::string(digits), nullptr, 16));
}

}  // namespace graphmatch
