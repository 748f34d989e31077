#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "base/text.h"

namespace graphmatch {

/// An error for bad input; the pieces are joined as by `cat`.
template <typename... Pieces>
absl::Status invalid(const Pieces&... pieces) {
  return absl::InvalidArgumentError(cat(pieces...));
}

/// An error for input beyond one of the `limits`.
template <typename... Pieces>
absl::Status overLimit(const Pieces&... pieces) {
  return absl::ResourceExhaustedError(cat(pieces...));
}

inline std::string messageOf(const absl::Status& status) { return std::string(status.message()); }

/// `status` with "context: " before its message, and its payloads. OK stays OK.
absl::Status within(std::string_view context, const absl::Status& status);

/// Reports a broken invariant and aborts.
[[noreturn]] void checkFailed(const char* condition, const char* file, int line);

}  // namespace graphmatch

/// Aborts, in every build type, unless an invariant holds. Bad input is a Status instead.
#define GM_CHECK(condition) ((condition) ? void() : ::graphmatch::checkFailed(#condition, __FILE__, __LINE__))

#define GM_RETURN_IF_ERROR(expression)                                         \
  do {                                                                         \
    if (absl::Status gmStatus = (expression); !gmStatus.ok()) return gmStatus; \
  } while (false)

#define GM_PASTE_TOKENS(a, b) a##b
#define GM_PASTE(a, b) GM_PASTE_TOKENS(a, b)

/// Assigns the value of a StatusOr to `target`, which may be a declaration, or returns its error.
#define GM_ASSIGN_OR_RETURN(target, expression)                                         \
  auto GM_PASTE(gmResult, __LINE__) = (expression);                                     \
  if (!GM_PASTE(gmResult, __LINE__).ok()) return GM_PASTE(gmResult, __LINE__).status(); \
  target = *std::move(GM_PASTE(gmResult, __LINE__))  // NOLINT(bugprone-macro-parentheses): may be a declaration
