#include "frameworks/caffe/dialect/geometry.h"

#include <algorithm>

#include "base/failure.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::caffe {
namespace {

using compute::Window;
using compute::WindowAxis;

/// A parameter that also comes as `STEM_h` and `STEM_w`.
Dims perAxis(Numbers numbers, std::string_view name, std::string_view stem) {
  Dims apart = compute::joinDims(numbers(cat(stem, "_h")), numbers(cat(stem, "_w")));
  Dims together = numbers(name);
  if (apart.empty() || (stem == "pad" && apart == Dims{0, 0})) return together;
  if (apart.size() != 2) fail("it needs both ", stem, "_h and ", stem, "_w");
  return apart;
}

Window windowOfParams(Numbers numbers, const Dims& spatial, const Dims& kernel) {
  const Dims pads = perAxis(numbers, "pad", "pad");
  return compute::windowOver(spatial, kernel, perAxis(numbers, "stride", "stride"), numbers("dilation"), pads, pads);
}

}  // namespace

int64_t oneOf(Numbers numbers, std::string_view name) {
  const Dims all = numbers(name);
  if (all.size() != 1) fail("it needs one number as its ", name);
  return compute::addSizes(all[0], 0);  // Checks its range.
}

size_t axisOf(Numbers numbers, size_t rank, std::string_view olderName) {
  const bool hasOlder = !olderName.empty() && !numbers(olderName).empty();
  return compute::axisIn(oneOf(numbers, hasOlder ? olderName : "axis"), rank);
}

Dims kernelOf(Numbers numbers, size_t count) {
  Dims kernel = perAxis(numbers, "kernel_size", "kernel");
  if (kernel.empty()) fail("it needs a kernel_size");
  if (kernel.size() == count) return kernel;
  if (kernel.size() > 1)
    fail("the kernel ", compute::spellDims(kernel), " does not fit ", counted(count, "axis", "axes"));
  return Dims(count, kernel[0]);  // NOLINT(modernize-return-braced-init-list): braces would list the two
}

Window convolutionWindow(Numbers numbers, const Dims& spatial) {
  Window window = windowOfParams(numbers, spatial, kernelOf(numbers, spatial.size()));
  for (WindowAxis& axis : window) axis.countPlaces();
  return window;
}

Window deconvolutionWindow(Numbers numbers, const Dims& spatial) {
  Window window = windowOfParams(numbers, spatial, kernelOf(numbers, spatial.size()));
  for (WindowAxis& axis : window) {
    axis.places = axis.size;
    axis.size = compute::multiplySizes(axis.places - 1, axis.stride) + axis.span() - 2 * axis.padBefore;
    if (axis.size < 1) fail("its padding leaves nothing of the result");
  }
  return window;
}

Window poolingWindow(Numbers numbers, const Dims& spatial, bool roundsUp) {
  if (spatial.size() != 2) fail("its input must have 4 axes");
  const bool isGlobal = oneOf(numbers, "global_pooling") != 0;
  Window window = windowOfParams(numbers, spatial, isGlobal ? spatial : kernelOf(numbers, 2));
  // Only with padding, on either axis, does Caffe drop a last window that starts past the input.
  const bool isPadded = window[0].padBefore > 0 || window[1].padBefore > 0;
  for (WindowAxis& axis : window) {
    if (axis.padBefore >= axis.kernel) fail("its pad must be less than its kernel");
    const int64_t room = axis.size + 2 * axis.padBefore - axis.kernel + (roundsUp ? axis.stride - 1 : 0);
    if (room < 0) fail("a window of ", axis.kernel, " does not fit a size of ", axis.size);
    axis.places = room / axis.stride + 1;
    if (isPadded && (axis.places - 1) * axis.stride >= axis.size + axis.padBefore) --axis.places;
  }
  return window;
}

Dims reshapedDims(Numbers numbers, const Dims& dims) {
  const size_t first = compute::axisIn(oneOf(numbers, "axis"), dims.size() + 1);
  const int64_t count = oneOf(numbers, "num_axes");
  if (count < -1 || count > std::ssize(dims) - static_cast<int64_t>(first)) fail("its num_axes is out of range");
  const size_t end = count == -1 ? dims.size() : first + static_cast<size_t>(count);
  Dims wanted = compute::dimsBetween(dims, 0, first);
  for (const int64_t size : numbers("shape")) {
    if (size == 0 && wanted.size() >= dims.size()) fail("a 0 in its shape has no size to copy");
    wanted.push_back(size == 0 ? dims[wanted.size()] : size);
  }
  return compute::completeDims(dims, compute::joinDims(wanted, compute::dimsBetween(dims, end, dims.size())));
}

Dims flattenedDims(Numbers numbers, const Dims& dims) {
  const size_t first = axisOf(numbers, dims.size());
  const size_t end = compute::axisIn(oneOf(numbers, "end_axis"), dims.size()) + 1;
  if (end <= first) fail("its end_axis is before its axis");
  Dims flat = compute::dimsBetween(dims, 0, first);
  flat.push_back(compute::countOf(compute::dimsBetween(dims, first, end)));
  return compute::joinDims(flat, compute::dimsBetween(dims, end, dims.size()));
}

Dims sliceSizes(Numbers numbers, int64_t size, size_t count) {
  Dims ends = numbers("slice_point");
  const auto parts = static_cast<int64_t>(count);
  if (ends.empty()) {
    if (parts == 0 || size % parts != 0) fail("a size of ", size, " has no ", parts, " equal parts");
    return Dims(count, size / parts);  // NOLINT(modernize-return-braced-init-list): braces would list the two
  }
  if (ends.size() + 1 != count) fail("it has ", counted(ends.size(), "slice_point"), " for ", counted(count, "top"));
  ends.push_back(size);
  Dims sizes;
  int64_t start = 0;
  for (const int64_t end : ends) {
    if (end <= start) fail("its slice_points must rise, and stay below ", size);
    sizes.push_back(end - start);
    start = end;
  }
  return sizes;
}

std::vector<compute::Stretch> cropStretches(Numbers numbers, const Dims& dims, const Dims& reference) {
  if (dims.size() != reference.size()) fail("its operands differ in rank");
  const size_t first = axisOf(numbers, dims.size());
  Dims offsets = numbers("offset");
  if (offsets.size() < 2) offsets.assign(dims.size() - first, offsets.empty() ? 0 : int64_t{offsets[0]});
  if (offsets.size() != dims.size() - first) fail("it needs one offset, or one for each axis that it crops");
  std::vector<compute::Stretch> stretches;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const compute::Stretch stretch{axis < first ? 0 : offsets[axis - first], (axis < first ? dims : reference)[axis]};
    if (stretch.start < 0 || stretch.start > dims[axis] - stretch.count) fail("it crops past the end of axis ", axis);
    stretches.push_back(stretch);
  }
  return stretches;
}

Dims alignedDims(Numbers numbers, const Dims& dims, const Dims& factor) {
  if (factor.empty()) return factor;
  const size_t first = axisOf(numbers, dims.size());
  const size_t end = std::min(first + factor.size(), dims.size());
  if (compute::dimsBetween(dims, first, end) != factor)
    fail(compute::spellDims(factor), " does not fit ", compute::spellDims(dims), " at axis ", first);
  return compute::joinDims(factor, Dims(dims.size() - end, 1));
}

}  // namespace graphmatch::caffe
