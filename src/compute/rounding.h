#pragma once

#include "compute/array.h"

// From one dtype to another.
namespace graphmatch::compute {

/// Floats round to nearest even, and become integers by dropping their fraction. Integers wrap. It fails for a float
/// beyond all integers, for which frameworks define no result.
Array castTo(const Array& x, DType dtype);

/// As f64, in which a kernel of several steps computes before it rounds once.
inline Array wide(const Array& x) { return castTo(x, DType::F64); }

/// One number in `dtype`, with rank 0.
inline Array scalarOf(double number, DType dtype) { return castTo(Array::ofReal(number), dtype); }

/// Makes new cells, which were computed as doubles or as 64-bit integers, hold numbers of their dtype.
void roundInPlace(const Array& fresh);

/// The lowest and the highest finite number of a dtype.
double lowestOf(DType dtype);
double highestOf(DType dtype);

/// The bits of `number` in a floating dtype of at most 8 bits. One beyond its range is infinite, if it has that, or
/// NaN.
uint8_t nearestCodeOf(DType dtype, double number);

/// While one lives, this thread keeps floats of 16 bits and more in double precision. Running with and without it
/// shows how much of a result is rounding.
class WithoutRounding {
 public:
  WithoutRounding();
  WithoutRounding(const WithoutRounding&) = delete;
  WithoutRounding& operator=(const WithoutRounding&) = delete;
  ~WithoutRounding();

 private:
  bool outer_;
};

}  // namespace graphmatch::compute
