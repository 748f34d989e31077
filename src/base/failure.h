#pragma once

#include <new>
#include <utility>

#include "base/status.h"

// The rule for errors: a function returns a Status, and no exception leaves the library. Only where input can be wrong
// at almost every line, as in a parser or a file's reader and writer, may it unwind instead, and every way into such
// code turns it back into a Status. There are two types for that, and no others: SyntaxError (text/source.h) for a
// fault at a line and column of text, and Failure for all else. Neither is used for a result that is not an error.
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
