#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <absl/status/statusor.h>

#include "base/encoding.h"
#include "base/status.h"
#include "pattern/expr.h"

namespace graphmatch {

/// A text file, decoded.
struct Source {
  std::string name;
  std::string text;

  Source(std::string_view fileName, std::string_view raw) : name(fileName), text(decodeText(raw)) {}

  /// `FILE:LINE:COLUMN: message`, then the line and a caret under the column.
  std::string describe(Location where, std::string_view message) const;
  /// Logs a warning in that form. Only the first few are shown, as each costs a pass over the text.
  void warnAt(Location where, std::string_view message) const;

 private:
  mutable int warnings_ = 0;
};

/// Thrown by the parsers of this layer, and turned into a Status by `catchingSyntaxErrors`.
struct SyntaxError {
  Location where;
  std::string message;
};

template <typename... Pieces>
[[noreturn]] void failAt(Location where, const Pieces&... pieces) {
  throw SyntaxError{where, cat(pieces...)};  // NOLINT(hicpp-exception-baseclass): never leaves the layer
}

/// The value of `result`, or a SyntaxError at `where`.
template <typename T>
T orFailAt(Location where, absl::StatusOr<T> result) {
  if (!result.ok()) failAt(where, messageOf(result.status()));
  return *std::move(result);
}

template <typename Parse>
absl::StatusOr<std::invoke_result_t<Parse>> catchingSyntaxErrors(const Source& source, Parse parse) {
  try {
    return parse();
  } catch (const SyntaxError& error) {
    return invalid(source.describe(error.where, error.message));
  }
}

}  // namespace graphmatch
