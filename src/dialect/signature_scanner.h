#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/failure.h"

namespace graphmatch {

/// Takes the tokens of one signature in turn, past any white space. Bad text is a Failure, at `faultAt()`.
class SignatureScanner {
 public:
  explicit SignatureScanner(std::string_view text) : text_(text) {}

  /// The offset of the next token, and a way back to one.
  size_t here();
  void rewindTo(size_t offset) { at_ = offset; }

  bool atEnd() { return here() == text_.size(); }
  bool atOneOf(std::string_view characters);

  bool accept(std::string_view token);
  void expect(std::string_view token);

  /// The run of letters, digits and underscores that comes next. It may be empty, but `word` needs one: the `what`.
  std::string_view peekWord() { return peekRun({}); }
  std::string_view word(std::string_view what);

  /// The same with signs and dots, as a number has. It may be empty.
  std::string_view literalToken();
  int64_t integer();

  /// The content of the string whose opening quote comes next.
  std::string quotedString();

  template <typename... Pieces>
  [[noreturn]] void fail(size_t offset, const Pieces&... pieces) {
    faultAt_ = offset;
    failWith(invalid(pieces...));
  }
  [[noreturn]] void failExpecting(std::string_view what) { fail(here(), "expected ", what); }
  size_t faultAt() const { return faultAt_; }

 private:
  std::string_view peekRun(std::string_view otherCharacters);
  char escapedCharacter();

  std::string_view text_;
  size_t at_ = 0;
  size_t faultAt_ = 0;
};

}  // namespace graphmatch
