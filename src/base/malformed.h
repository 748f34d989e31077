#pragma once

#include <string_view>
#include <type_traits>

#include "base/failure.h"

// A codec finds a fault in some bytes, but only the framework knows what kind of file they came from and what the user
// can do about it. So the codec states the fault, and the framework puts it into words on the way out.
namespace graphmatch {

/// An error whose message is `fault`, and which `reworded` can tell from others.
absl::Status malformed(std::string_view fault);

template <typename... Pieces>
[[noreturn]] void failMalformed(const Pieces&... pieces) {
  failWith(malformed(cat(pieces...)));
}

/// A framework's error for a fault that a codec found.
using FaultWording = absl::Status (*)(std::string_view fault);

/// `status` with a codec's fault replaced by what `wording` makes of it. Context in front of the fault stays, and any
/// other status is returned as it is.
absl::Status reworded(const absl::Status& status, FaultWording wording);

/// Like `guarded(work)`, with a codec's fault in the framework's words.
template <typename Work>
std::invoke_result_t<Work> guarded(FaultWording wording, const Work& work) {
  std::invoke_result_t<Work> result = guarded(work);
  if (result.ok()) return result;
  if constexpr (std::is_same_v<decltype(result), absl::Status>) {
    return reworded(result, wording);
  } else {
    return reworded(result.status(), wording);
  }
}

}  // namespace graphmatch
