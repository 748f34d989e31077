#pragma once

#include <utility>

#include "base/status.h"

// Inside this format, errors travel as an exception. Every way in from outside goes through `guarded`.
namespace graphmatch::onnx {

struct Failure {
  absl::Status status;
};

template <typename... Pieces>
[[noreturn]] void fail(const Pieces&... pieces) {
  throw Failure{invalid(pieces...)};
}

inline void require(absl::Status status) {
  if (!status.ok()) throw Failure{std::move(status)};
}

template <typename T>
T require(absl::StatusOr<T> result) {
  require(result.status());
  return *std::move(result);
}

/// What `work` returns, a Status or a StatusOr, or the error with which it fails.
template <typename Work>
auto guarded(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const Failure& failure) {
    return failure.status;
  }
}

/// What `work` returns. If it fails, the message gains `context()` in front.
template <typename Context, typename Work>
auto inContext(const Context& context, const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const Failure& failure) {
    throw Failure{within(context(), failure.status)};
  }
}

}  // namespace graphmatch::onnx
