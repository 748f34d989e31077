#pragma once

#include <vector>

#include <absl/status/statusor.h>

#include "frameworks/torch/dialect/call.h"

namespace graphmatch::aten {

/// The types of the results of `node`, which may be a draft, as far as its arguments determine them: the dtype, the
/// shape and the strides may each be unknown. If the shape is unknown, the strides are worked out for the shape that
/// the result is recorded with. It fails if PyTorch is certain to raise.
absl::StatusOr<std::vector<Type>> inferResults(const Node& node, Operators& operators, TypeOf typeOf = recordedType);

/// Whether the strides of the results of `node` follow from those of its operands, whichever kernel runs it.
bool determinesStrides(const Node& node, Operators& operators);

/// Whether `node` copies the whole storage of its first operand, so that its result keeps the strides and the offset.
bool copiesWholeStorage(const Node& node);

/// Whether the strides of the result of `node` are the same however its operands lie in memory.
bool fixesStrides(const Node& node, Operators& operators);

/// Whether the result of `node` is its first operand as it is, with the same strides and offset.
bool returnsOperand(const Node& node, Operators& operators);

}  // namespace graphmatch::aten
