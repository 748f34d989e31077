#pragma once

#include "compute/call.h"

// Which results share storage with an operand, and how the others lie in memory. A later `view`, `reshape` or
// `contiguous` depends on both.
namespace graphmatch::compute::aten {

/// `results`, in which each tensor that PyTorch allocates has cells of its own, in the order of PyTorch's strides.
Datum withOwnStorage(Call& call, Datum results);

/// Writes `result` to the first operand of an in-place call, and returns that operand.
Datum writeBack(Call& call, const Array& result);

/// Whether `x` has exactly the strides of the call's `memory_format`. True if that is `preserve_format`.
bool isInMemoryFormat(Call& call, const Array& x);

/// The looser test of `to`, for which each tensor is either channels last or row-major, whatever its gaps.
bool resemblesMemoryFormat(Call& call, const Array& x);

/// For a call that reads strides or storage: fails unless `x`, its first operand, is laid out as the model records.
void requireRecordedLayout(Call& call, const Array& x);

}  // namespace graphmatch::compute::aten
