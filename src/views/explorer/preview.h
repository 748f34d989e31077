#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>

#include "graphmatch/ir/tensor.h"

namespace graphmatch::explorer {

/// The `__value` of a tensor: nested lists if it has at most `limit` elements, else that many in one list. A negative
/// limit shows all, and 0 only the shape. Empty for a tensor that has no numbers. It touches only the bytes shown.
absl::StatusOr<std::string> previewOf(const Tensor& tensor, int64_t limit);

}  // namespace graphmatch::explorer
