#pragma once

#include <string_view>

#include <absl/functional/function_ref.h>

#include "compute/dims.h"
#include "compute/window.h"

// What the params of a layer mean for its sizes. The size rules and the kernels share it. It throws Failure where Caffe
// would abort.
namespace graphmatch::caffe {

using compute::Dims;

/// The integers that a call passes for a parameter, or those of its default.
using Numbers = absl::FunctionRef<Dims(std::string_view)>;

/// The one number of a parameter that must have one.
int64_t oneOf(Numbers numbers, std::string_view name);
/// The parameter `axis` among `rank`, unless the call has the one that was its `olderName`.
size_t axisOf(Numbers numbers, size_t rank, std::string_view olderName = {});

/// The windows over the `spatial` sizes of an operand. That of a deconvolution slides over its result.
compute::Window convolutionWindow(Numbers numbers, const Dims& spatial);
compute::Window deconvolutionWindow(Numbers numbers, const Dims& spatial);
compute::Window poolingWindow(Numbers numbers, const Dims& spatial, bool roundsUp);
/// The sizes of a convolution's kernel, for `count` spatial axes.
Dims kernelOf(Numbers numbers, size_t count);

Dims reshapedDims(Numbers numbers, const Dims& dims);
Dims flattenedDims(Numbers numbers, const Dims& dims);
/// The sizes of the `count` parts into which a Slice cuts an axis of `size`.
Dims sliceSizes(Numbers numbers, int64_t size, size_t count);
/// What a Crop takes of each axis.
std::vector<compute::Stretch> cropStretches(Numbers numbers, const Dims& dims, const Dims& reference);
/// The sizes of `factor`, the second operand of a Scale or a Bias, with ones so that it broadcasts against `dims`.
Dims alignedDims(Numbers numbers, const Dims& dims, const Dims& factor);

}  // namespace graphmatch::caffe
