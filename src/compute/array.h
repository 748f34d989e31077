#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compute/dims.h"
#include "graphmatch/ir/type.h"

namespace graphmatch::compute {

/// One element. A float of any dtype is a double, and an integer or a bool is an int64_t; a u64 keeps its bits.
union Cell {
  double real;
  int64_t integer;
};

class Buffer;

/// A strided view of cells, each of which holds a number of `dtype`. Copies and views share the cells. A kernel never
/// writes to its operands, and its result may share their cells unless it says otherwise.
struct Array {
  DType dtype = DType::Unknown;
  Dims dims;
  Dims strides;  ///< They may be negative.
  int64_t offset = 0;
  std::shared_ptr<Buffer> buffer;  ///< Null for a layout, on which all but views fail.

  // Out of line, since hundreds of small kernels would each hold a copy.
  Array();
  Array(const Array& other);
  Array(Array&& other) noexcept;
  Array& operator=(const Array& other);
  Array& operator=(Array&& other) noexcept;
  ~Array();

  /// New row-major cells. It fails for complex numbers and strings.
  static Array zeros(DType dtype, Dims dims);

  /// The row-major layout of `dims`, without cells.
  static Array layout(Dims dims);

  /// Of rank 0: an f64, an i64 and a bool.
  static Array ofReal(double number);
  static Array ofInteger(int64_t number);
  static Array ofBool(bool flag);

  /// Of rank 1: i64 and f64 numbers, and 0 to `count - 1`.
  static Array ofIntegers(std::span<const int64_t> numbers);
  static Array ofReals(std::span<const double> numbers);
  static Array iota(int64_t count);

  size_t rank() const { return dims.size(); }
  int64_t count() const { return countOf(dims); }
  bool isReal() const { return isFloating(dtype); }
  bool isRowMajor() const;

  /// The size of an axis, which may count from the end.
  int64_t size(int64_t axis) const { return dims[axisIn(axis, rank())]; }

  /// The first element.
  Cell* data() const;

  /// The number of cells in the buffer.
  int64_t capacity() const;

  /// The elements in row-major order. `integers` fails for a float that is not whole.
  std::vector<double> reals() const;
  std::vector<int64_t> integers() const;

  /// The same for an array that must have one element.
  double real() const;
  int64_t integer() const;

  /// `f32[2, 3]`.
  std::string spell() const;
};

using Arrays = std::vector<Array>;

/// Fails for something that a framework can do and the evaluator cannot. The error has the code Unimplemented.
[[noreturn]] void failUnknown(std::string_view what);

/// Fail unless `array` has that many axes, or those sizes.
void requireRank(const Array& array, size_t least, size_t most);
inline void requireRank(const Array& array, size_t rank) { requireRank(array, rank, rank); }
void requireDims(const Array& array, const Dims& dims);

/// Fail unless the two have one dtype; unless `array` holds floats; and unless it holds integers.
void requireSameDtype(const Array& a, const Array& b);
void requireReal(const Array& array);
void requireInteger(const Array& array);

}  // namespace graphmatch::compute
