#pragma once

#include <cstdint>

#include "graphmatch/ir/type.h"

// Single elements in little-endian, unaligned memory. `index` counts elements; narrow ones pack low bits first.
namespace graphmatch {

/// An element of a bool or integer dtype.
int64_t loadInteger(DType dtype, const char* data, int64_t index);

/// An element of any real dtype.
double loadReal(DType dtype, const char* data, int64_t index);

/// The dtype of each half of a complex element; a real dtype itself.
DType componentOf(DType dtype);

/// Whether `storeReal` and `storeInteger` can write `dtype`.
bool isStorable(DType dtype);

/// Stores `number`, rounded to nearest even or, for integers, toward zero. Returns false if it is out of range.
bool storeReal(DType dtype, char* data, int64_t index, double number);
bool storeInteger(DType dtype, char* data, int64_t index, int64_t number);

/// `number` after a trip through a storable floating dtype; unchanged for any other.
double roundedTo(DType dtype, double number);

}  // namespace graphmatch
