#pragma once

#include <initializer_list>

#include "compute/kernels.h"

// Arguments and conventions that several of ATen's operators have.
namespace graphmatch::compute::aten {

/// `add` for a call of `aten.add.Tensor` or of `aten.add_.Tensor`.
std::string_view nameOfCall(const Call& call);

/// The argument `dtype`, or `absent`.
DType dtypeOr(Call& call, DType absent);

/// PyTorch's default float, which is a setting of the process: f32, unless the model records another for the result.
DType defaultFloatOf(const Call& call);

/// `dtype` if it is a float, and otherwise the default one.
DType floatFor(const Call& call, DType dtype);

/// The dtype in which `operands` meet. Tensors with axes outrank those without, which outrank plain numbers.
DType promotedDtypeOf(const Call& call, const Data& operands);

/// Operands that are ready for arithmetic: as f64 if their common dtype is a float, and otherwise in that dtype.
struct Promoted {
  DType dtype;
  Arrays operands;

  const Array& operator[](size_t index) const { return operands[index]; }

  /// A further number, such as `alpha`, in the form of the operands.
  Array factor(const Array& number) const;

  Array round(const Array& result) const { return castTo(result, dtype); }
};

enum class Integers : uint8_t { Stay, BecomeFloats };

Promoted promote(Call& call, std::initializer_list<Key> keys, Integers integers = Integers::Stay);

/// A number or a tensor in `dtype`, for a fill. A plain number that does not fit is an error.
Array fillValueOf(Call& call, Key key, DType dtype);

/// An axis of `x`, and a list of them. PyTorch lets a tensor of rank 0 have the axis 0, which the list leaves out.
size_t dimOf(Call& call, const Array& x, Key key = "dim");
Axes dimsOf(Call& call, const Array& x, Key key = "dim");

/// An argument whose indices may not count from the end.
Array forwardIndices(Call& call, Key key);

/// `x`, or for rank 0 a vector of one element.
Array atLeastVector(const Array& x);

/// `result`, which was computed from `atLeastVector(x)`, with rank 0 again if `x` has that.
Array rankedLike(const Array& result, const Array& x);

}  // namespace graphmatch::compute::aten
