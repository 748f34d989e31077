#pragma once

#include <new>
#include <utility>

#include "base/status.h"

// Inside this folder bad input unwinds as a Failure. The entry points turn it into a Status.
namespace graphmatch::pt2 {

struct Failure {
  absl::Status status;
};

[[noreturn]] inline void failWith(absl::Status status) { throw Failure{std::move(status)}; }

template <typename... Pieces>
[[noreturn]] void fail(const Pieces&... pieces) {
  failWith(invalid(pieces...));
}

/// Fails for a file that PyTorch cannot have written.
template <typename... Pieces>
[[noreturn]] void failCorrupt(const Pieces&... pieces) {
  failWith(absl::DataLossError(cat("the archive is corrupt: ", pieces...)));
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

}  // namespace graphmatch::pt2
