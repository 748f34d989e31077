#pragma once

#include "compute/kernels.h"

// Arguments that several of ONNX's operators have.
namespace graphmatch::compute::onnx {

/// The dtype that an attribute names by its code; `absent` if it names none.
DType dtypeOf(Call& call, Key key, DType absent = DType::Unknown);

/// The argument `axis`, among the axes of `x`.
size_t axisOf(Call& call, const Array& x, int64_t absent = 0);

/// The argument `axes`; all axes of `x` if it is absent or empty.
Axes axesOf(Call& call, const Array& x);

/// The window of a convolution or a pooling over the spatial axes of `x`, with its padding and its places.
Window windowOf(Call& call, const Array& x, const Dims& kernel);

/// The convolution of a call with the attributes of Conv, in f64 or i64.
Array convolutionOf(Call& call, const Array& x, const Array& weight, const MaybeArray& bias);

/// An activation by the name of its operator. One that has an alpha or a beta removes the first from that list.
Recurrence::Activation activationNamed(std::string_view name, std::vector<double>& alphas, std::vector<double>& betas);

}  // namespace graphmatch::compute::onnx
