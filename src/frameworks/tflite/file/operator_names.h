#pragma once

#include <string>
#include <string_view>

#include "base/text.h"
#include "frameworks/tflite/dialect/schema.h"

namespace graphmatch::tflite {

/// The `op` of a custom operator or a composite that the file calls `name`, which may be anything.
inline std::string opOfCustomName(std::string_view name) {
  return name.empty() || codeOfBuiltin(name) ? cat("custom.", name) : std::string(name);
}

/// The name of a custom operator in a file, without a namespace that it got only to differ from the builtin ones.
inline std::string_view customNameOfOp(std::string_view op) {
  for (const std::string_view prefix : {"custom.", "graphmatch."}) {
    if (op.starts_with(prefix) && op.find('.', prefix.size()) == std::string_view::npos)
      return op.substr(prefix.size());
  }
  return op;
}

}  // namespace graphmatch::tflite
