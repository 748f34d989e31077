#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/base/messages.h"

namespace gm {

/// Ends the command: `main` prints the message and exits with 2.
using Failure = std::runtime_error;

inline void orFail(const absl::Status& status) {
  if (!status.ok()) throw Failure(std::string(status.message()));
}

template <typename T>
T orFail(absl::StatusOr<T> result) {
  orFail(result.status());
  return *std::move(result);
}

/// For an error that does not yet name the file that it is about.
inline void orFail(const absl::Status& status, std::string_view path) {
  if (!status.ok()) throw Failure(graphmatch::printable(path) + ": " + std::string(status.message()));
}

template <typename T>
T orFail(absl::StatusOr<T> result, std::string_view path) {
  orFail(result.status(), path);
  return *std::move(result);
}

}  // namespace gm
