#pragma once

#include "compute/call.h"

// Which results share storage with an operand, and how the others lie in memory. A later `view`, `reshape` or
// `contiguous` depends on both.
namespace graphmatch::compute::aten {

/// `results`, in which each tensor that PyTorch allocates has cells of its own, in the order of PyTorch's strides.
Datum withOwnStorage(Call& call, Datum results);

/// Writes `result` to the first operand of an in-place call, and returns that operand.
Datum writeBack(Call& call, const Array& result);

/// Whether `x` lies as the call's `memory_format` asks. It does if that asks for nothing.
bool isInMemoryFormat(Call& call, const Array& x);

/// The same as a conversion asks it, for which any tensor has the one format that it is nearest to.
bool resemblesMemoryFormat(Call& call, const Array& x);

/// Fails unless the first operand lies in its storage as the model records, for a call that can tell.
void requireRecordedLayout(Call& call, const Array& x);

}  // namespace graphmatch::compute::aten
