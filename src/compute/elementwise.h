#pragma once

#include <cstdint>

#include <absl/functional/function_ref.h>

#include "compute/array.h"

// Maps with broadcasting. Their results are new row-major cells.
namespace graphmatch::compute {

/// A function of one or two numbers, for each family of dtypes; null for a family that it does not take.
struct Unary {
  double (*real)(double) = nullptr;
  int64_t (*integer)(int64_t) = nullptr;
};

struct Binary {
  double (*real)(double, double) = nullptr;
  int64_t (*integer)(int64_t, int64_t) = nullptr;
  uint64_t (*unsigned64)(uint64_t, uint64_t) = nullptr;  ///< Only where `integer` is wrong for a u64.

  /// The function on two cells of `dtype`, without rounding. It fails if there is none for that dtype.
  using OnCells = Cell (*)(const Binary&, Cell, Cell);
  OnCells onCellsOf(DType dtype) const;
};

/// The operands have one dtype, which is also that of the result.
Array map(const Unary& function, const Array& x);
Array map(const Binary& function, const Array& a, const Array& b);

/// The same for a function of floats that has parameters.
Array mapReals(const Array& x, absl::FunctionRef<double(double)> function);

enum class Relation : uint8_t { Equal, Unequal, Less, LessOrEqual, Greater, GreaterOrEqual };

/// Bools. The number is taken in the dtype of `a`.
Array compare(const Array& a, Relation relation, const Array& b);
Array compare(const Array& a, Relation relation, double b);

Array isNan(const Array& x);
Array isInfinite(const Array& x);
Array logicalNot(const Array& x);

/// `a` where `condition` holds, and otherwise `b`.
Array where(const Array& condition, const Array& a, const Array& b);

/// `x` with `number` where `condition` holds.
Array fillWhere(const Array& x, const Array& condition, double number);

/// `x` raised to `low`, and then lowered to `high`. NaN stays.
Array clamp(const Array& x, double low, double high);

// For formulas. A number is taken in the dtype of the array.
Array operator+(const Array& a, const Array& b);
Array operator-(const Array& a, const Array& b);
Array operator*(const Array& a, const Array& b);
Array operator/(const Array& a, const Array& b);
Array operator+(const Array& a, double b);
Array operator-(const Array& a, double b);
Array operator*(const Array& a, double b);
Array operator/(const Array& a, double b);
Array operator-(const Array& x);

}  // namespace graphmatch::compute
