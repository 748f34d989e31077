#pragma once

#include "dialect/sizes_in_graphs.h"

namespace graphmatch::onnx {

/// The fewest calls of Shape, Gather and Concat that give `sizes`, of which at least one has a holder.
Value* draftSizes(std::span<const SizeSource> sizes, bool isScalar, CallBuilder& build);

}  // namespace graphmatch::onnx
