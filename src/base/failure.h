#pragma once

#include <new>
#include <utility>

#include "base/status.h"

// The rule for errors: a function returns a Status. Only where input can be wrong or lacking at almost every line, as
// in a parser, a file's reader and writer or a type rule, may it unwind instead, and every way into such code catches
// that. There are two types for it, and no others: SyntaxError (text/source.h) for a fault at a line and column of
// text, and Failure for all else. Neither leaves the library.
namespace graphmatch {

struct Failure {
  absl::Status status;
};

[[noreturn]] inline void failWith(absl::Status status) { throw Failure{std::move(status)}; }

template <typename... Pieces>
[[noreturn]] void fail(const Pieces&... pieces) {
  failWith(invalid(pieces...));
}

inline void orFail(absl::Status status) {
  if (!status.ok()) failWith(std::move(status));
}

template <typename T>
T orFail(absl::StatusOr<T> result) {
  orFail(result.status());
  return *std::move(result);
}

/// What `work` returns, which is a Status or a StatusOr, or the error that it failed with.
template <typename Work>
auto guarded(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const Failure& failure) {
    return failure.status;
  } catch (const std::bad_alloc&) {
    return overLimit("out of memory");
  }
}

/// What `work` returns. If it fails, the message gains `context()` in front.
template <typename Context, typename Work>
auto inContext(const Context& context, const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const Failure& failure) {
    failWith(within(context(), failure.status));
  }
}

}  // namespace graphmatch
