#include "codecs/prototext/scanner.h"

#include <algorithm>

#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>

#include "base/caret.h"
#include "base/encoding.h"
#include "base/failure.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::prototext {
namespace {

constexpr std::string_view kQuotes = "\"'";

bool isNameCharacter(char c) { return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_'; }

char closerOf(char opener) {
  if (opener == '{') return '}';
  return opener == '<' ? '>' : ']';
}

}  // namespace

void failAt(std::string_view file, const char* place, std::string_view message) {
  fail(describePlace(file, static_cast<size_t>(place - file.data()), message));
}

bool Scanner::atAnyOf(std::string_view characters) const {
  return !atEnd() && characters.find(rest_.front()) != std::string_view::npos;
}

std::string_view Scanner::advance(size_t count) {
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(taken.size());
  return taken;
}

bool Scanner::take(char character) {
  if (!rest_.starts_with(character)) return false;
  advance(1);
  return true;
}

std::string_view Scanner::takeSpace() {
  size_t end = 0;
  while (end < rest_.size()) {
    if (rest_[end] == '#') {
      end = std::min(rest_.find('\n', end), rest_.size());
    } else if (absl::ascii_isspace(static_cast<unsigned char>(rest_[end]))) {
      ++end;
    } else {
      break;
    }
  }
  return advance(end);
}

std::string_view Scanner::takeLineComment() {
  const size_t start = rest_.find_first_not_of(" \t");
  const bool isComment = start != std::string_view::npos && rest_[start] == '#';
  return advance(isComment ? rest_.find('\n', start) : 0);
}

std::string_view Scanner::takeName() {
  if (atEnd() || absl::ascii_isdigit(static_cast<unsigned char>(rest_.front()))) return advance(0);
  const bool isExtension = rest_.front() == '[';
  const auto belongs = [&](char c) {
    return isNameCharacter(c) || (isExtension && (c == '.' || c == '/' || c == '-'));
  };
  size_t end = isExtension ? 1 : 0;
  while (end < rest_.size() && belongs(rest_[end])) ++end;
  if (!isExtension) return advance(end);
  return advance(end > 1 && rest_.substr(end).starts_with(']') ? end + 1 : 0);
}

std::string_view Scanner::takeWord() {
  const size_t start = rest_.starts_with('-') ? std::min(rest_.find_first_not_of(" \t", 1), rest_.size()) : 0;
  size_t end = start;
  for (; end < rest_.size(); ++end) {
    const char c = rest_[end];
    const bool followsExponent = end > start && (rest_[end - 1] == 'e' || rest_[end - 1] == 'E');
    const bool isExponentSign = followsExponent && (c == '-' || c == '+');
    if (!isNameCharacter(c) && c != '.' && !isExponentSign) break;
  }
  return advance(end == start ? 0 : end);
}

void Scanner::skipQuoted() {
  const char quoteMark = rest_.front();
  for (size_t at = 1; at < rest_.size() && rest_[at] != '\n'; ++at) {
    if (rest_[at] == quoteMark) {
      advance(at + 1);
      return;
    }
    if (rest_[at] == '\\') ++at;
  }
  failAt(file_, rest_.data(), "this string is not closed on its line");
}

std::string_view Scanner::takeStrings() {
  const char* start = rest_.data();
  for (Scanner ahead = *this; ahead.atAnyOf(kQuotes); ahead.takeSpace()) {
    ahead.skipQuoted();
    rest_ = ahead.rest_;
  }
  return {start, static_cast<size_t>(rest_.data() - start)};
}

std::string_view Scanner::takeGroup() {
  if (!atAnyOf("{<[")) return advance(0);
  const char* start = rest_.data();
  absl::InlinedVector<const char*, 16> open;
  do {
    if (atEnd()) failAt(file_, open.back(), cat("this '", *open.back(), "' is never closed"));
    switch (rest_.front()) {
      case '"':
      case '\'': skipQuoted(); continue;
      case '#': takeLineComment(); continue;
      case '{':
      case '<':
      case '[':
        checkNesting(open.size());
        open.push_back(rest_.data());
        break;
      case '}':
      case '>':
      case ']':
        if (rest_.front() != closerOf(*open.back())) failExpecting(cat('\'', closerOf(*open.back()), '\''));
        open.pop_back();
        break;
      default: break;
    }
    rest_.remove_prefix(1);
  } while (!open.empty());
  return {start, static_cast<size_t>(rest_.data() - start)};
}

void Scanner::checkNesting(size_t openBrackets) const {
  if (openBrackets == limits::kTermNesting)
    failAt(file_, rest_.data(), cat("messages nest more than ", limits::kTermNesting, " deep"));
}

void Scanner::failExpecting(std::string_view what) const {
  // At the end of a nested message, its closing bracket is what stands there.
  const std::string_view after = file_.substr(static_cast<size_t>(rest_.data() - file_.data()));
  std::string_view found = Scanner(file_, after).takeWord();
  if (found.empty()) found = after.substr(0, std::max<size_t>(utf8SequenceLength(after), 1));
  // A no-break space or a curly quote looks like what it is not.
  const bool isAscii = found.empty() || absl::ascii_isascii(static_cast<unsigned char>(found[0]));
  const std::string shown = after.empty() ? "the end of the file" : quote(found);
  failAt(file_, rest_.data(), cat("expected ", what, ", not ", shown, isAscii ? "" : ", which is not ASCII"));
}

}  // namespace graphmatch::prototext
