#include <algorithm>
#include <array>

#include "dialect/signature.h"
#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

using Filter = Interpolation::Kind;

struct UpsampledAxis {
  size_t axis;
  int64_t size;
  int64_t count;  ///< Of the result.
  double step;    ///< From one of its elements to the next, in the operand.
};

std::vector<UpsampledAxis> upsampledAxes(Call& call, const Array& x) {
  const Dims sizes = spatialDims(x);
  const Dims counts = call.integers("output_size");
  std::vector<double> factors = call.reals("scale_factors");
  // Without `scale_factors`, the last parameters are one optional factor for each axis.
  const bool hasOwnFactors = !call.signature()->find("scale_factors");
  if (hasOwnFactors) {
    const int first = call.parameterCount() - static_cast<int>(sizes.size());
    for (int i = first; i < call.parameterCount(); ++i) factors.push_back(i > 1 ? call.real(i, 0) : 0);
  }
  if ((counts.empty() ? factors.size() : counts.size()) != sizes.size()) fail("the new sizes do not fit ", x.spell());
  factors.resize(sizes.size());
  std::vector<UpsampledAxis> axes;
  for (size_t i = 0; i < sizes.size(); ++i) {
    const auto size = static_cast<double>(sizes[i]);
    const int64_t count = counts.empty() ? sizeFromReal(size * factors[i]) : counts[i];
    if (count < 1) fail("cannot resize ", x.spell(), " to a size of ", count);
    double step = factors[i] > 0 ? 1 / factors[i] : size / static_cast<double>(count);
    if (call.flag("align_corners")) step = count > 1 ? (size - 1) / static_cast<double>(count - 1) : 0;
    axes.push_back({i + 2, sizes[i], count, step});
  }
  return axes;
}

Datum upsampleToNearest(Call& call) {
  Array y = call.tensor(0);
  const double shift = nameOfCall(call).find("exact") == std::string_view::npos ? 0 : 0.5;
  for (const UpsampledAxis& axis : upsampledAxes(call, y)) {
    // PyTorch finds the position in single precision.
    const Array positions = (castTo(Array::iota(axis.count), DType::F32) + shift) * axis.step;
    y = take(y, axis.axis, castTo(clamp(wide(positions), 0, static_cast<double>(axis.size - 1)), DType::I64));
  }
  return y;
}

template <Filter Kind>
Datum upsample(Call& call) {
  const Array x = call.tensor(0);
  const bool isSmoothed = nameOfCall(call).ends_with("_aa");
  const double shift = call.flag("align_corners") && !isSmoothed ? 0 : 0.5;
  requireReal(x);
  Array y = x;
  for (const UpsampledAxis& axis : upsampledAxes(call, x)) {
    if (axis.count == axis.size && Kind == Filter::Linear && !isSmoothed) continue;
    const Interpolation interpolation =
        isSmoothed ? Interpolation{Kind, -0.5, std::max(axis.step, 1.0), true} : Interpolation{Kind};
    y = resample(y, axis.axis, axis.count, [&](int64_t index) {
      return interpolation.within((static_cast<double>(index) + shift) * axis.step - shift, axis.size);
    });
  }
  return castTo(y, x.dtype);
}

Datum gridSample(Call& call) {
  // In the order of PyTorch's numbers for them.
  constexpr std::array kFilters = {Filter::Linear, Filter::Nearest, Filter::Cubic};
  constexpr std::array kBorders = {Border::Zeros, Border::Edge, Border::Reflection};
  const Filter filter = kFilters[indexIn(call.integer("interpolation_mode"), kFilters.size())];
  const Border border = kBorders[indexIn(call.integer("padding_mode"), kBorders.size())];
  const Array x = call.tensor("input");
  return castTo(sampleGrid(x, call.tensor("grid"), filter, border, call.flag("align_corners")), x.dtype);
}

Datum affineGridOf(Call& call) {
  const Array matrices = call.tensor("theta");
  return castTo(affineGrid(matrices, call.integers("size"), call.flag("align_corners")), matrices.dtype);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kResizing[] = {
    {"upsample_nearest1d upsample_nearest2d upsample_nearest3d upsample_nearest1d.vec upsample_nearest2d.vec "
     "upsample_nearest3d.vec _upsample_nearest_exact1d.vec _upsample_nearest_exact2d.vec _upsample_nearest_exact3d.vec",
     upsampleToNearest},
    {"upsample_linear1d upsample_bilinear2d upsample_trilinear3d upsample_linear1d.vec upsample_bilinear2d.vec "
     "upsample_trilinear3d.vec _upsample_bilinear2d_aa _upsample_bilinear2d_aa.vec",
     upsample<Filter::Linear>},
    {"upsample_bicubic2d upsample_bicubic2d.vec _upsample_bicubic2d_aa _upsample_bicubic2d_aa.vec",
     upsample<Filter::Cubic>},
    {"grid_sampler grid_sampler_2d grid_sampler_3d", gridSample},
    {"affine_grid_generator", affineGridOf},
};

}  // namespace

KernelRows resizingKernels() { return kResizing; }

}  // namespace graphmatch::compute::aten
