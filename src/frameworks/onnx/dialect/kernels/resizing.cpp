#include <algorithm>
#include <cmath>

#include "frameworks/onnx/dialect/kernels/arguments.h"
#include "frameworks/onnx/dialect/kernels/table.h"

namespace graphmatch::compute::onnx {
namespace {

using Filter = Interpolation::Kind;

enum class Mapping : uint8_t {
  HalfPixel,
  SymmetricHalfPixel,
  HalfPixelOrZero,
  AlignCorners,
  Asymmetric,
  ShiftedHalf,
  Crop
};

/// One axis of a resizing.
struct ResizedAxis {
  size_t axis;
  double size;
  int64_t count = 0;  ///< Of the result.
  double scale = 1;
  double cropStart = 0;
  double cropEnd = 1;

  /// Where the element `index` of the result lies in the operand.
  double sourceOf(int64_t index, Mapping mapping) const {
    const auto place = static_cast<double>(index);
    const double width = scale * size;
    const double centred = (place + 0.5) / scale - 0.5;
    const double fraction = count > 1 ? place / (width - 1) : 0;
    switch (mapping) {
      case Mapping::HalfPixel: return centred;
      case Mapping::SymmetricHalfPixel: return centred + size / 2 * (1 - static_cast<double>(count) / width);
      case Mapping::HalfPixelOrZero: return count > 1 ? centred : 0;
      case Mapping::AlignCorners: return fraction * (size - 1);
      case Mapping::Asymmetric: return place / scale;
      case Mapping::ShiftedHalf: return centred + 0.5;
      case Mapping::Crop: break;
    }
    return (cropStart + (count > 1 ? fraction : 0.5) * (cropEnd - cropStart)) * (size - 1);
  }
};

Filter filterOf(Call& call) {
  return choose<Filter>(call, "mode",
                        {{"nearest", Filter::Nearest},
                         {"linear", Filter::Linear},
                         {"bilinear", Filter::Linear},
                         {"cubic", Filter::Cubic},
                         {"bicubic", Filter::Cubic}});
}

Mapping mappingOf(Call& call) {
  return choose<Mapping>(call, "coordinate_transformation_mode",
                         {{"half_pixel", Mapping::HalfPixel},
                          {"half_pixel_symmetric", Mapping::SymmetricHalfPixel},
                          {"pytorch_half_pixel", Mapping::HalfPixelOrZero},
                          {"align_corners", Mapping::AlignCorners},
                          {"asymmetric", Mapping::Asymmetric},
                          {"", Mapping::Asymmetric},
                          {"tf_half_pixel_for_nn", Mapping::ShiftedHalf},
                          {"tf_crop_and_resize", Mapping::Crop}});
}

void keepAspectRatio(Call& call, std::vector<ResizedAxis>& axes) {
  const auto* pick = choose<const Binary*>(
      call, "keep_aspect_ratio_policy",
      {{"", nullptr}, {"stretch", nullptr}, {"not_larger", &kMinimum}, {"not_smaller", &kMaximum}});
  if (!pick || axes.empty()) return;
  double scale = axes[0].scale;
  for (const ResizedAxis& axis : axes) scale = pick->real(scale, axis.scale);
  for (ResizedAxis& axis : axes) {
    axis.scale = scale;
    axis.count = sizeFromReal(std::round(scale * axis.size));
  }
}

std::vector<ResizedAxis> resizedAxes(Call& call, const Array& x, Mapping mapping) {
  const Axes named = axesOf(call, x);
  const Dims sizes = call.integers("sizes");
  const std::vector<double> crop = call.reals("roi");
  std::vector<double> scales = call.reals("scales");
  if (call.has("height_scale")) scales = {1, 1, call.real("height_scale"), call.real("width_scale")};
  const bool hasCrop = mapping == Mapping::Crop && !crop.empty();
  if (std::max(sizes.size(), scales.size()) != named.size() || sizes.empty() == scales.empty() ||
      (hasCrop && crop.size() != 2 * named.size()))
    fail("expected either scales or sizes, for ", counted(named.size(), "axis", "axes"));
  std::vector<ResizedAxis> axes;
  for (size_t i = 0; i < named.size(); ++i) {
    ResizedAxis& axis = axes.emplace_back(ResizedAxis{named[i], static_cast<double>(x.dims[named[i]])});
    // Runtimes find the size in single precision, where 10 * 0.7 is 7.
    axis.count = sizes.empty() ? sizeFromReal(static_cast<float>(axis.size * scales[i])) : sizes[i];
    axis.scale = sizes.empty() ? scales[i] : static_cast<double>(axis.count) / axis.size;
    if (axis.count == 0 && axis.size == 0) axis.scale = 1;
    if (hasCrop) {
      axis.cropStart = crop[i];
      axis.cropEnd = crop[named.size() + i];
    }
  }
  if (!sizes.empty()) keepAspectRatio(call, axes);
  return axes;
}

Array resizeToNearest(Call& call, const Array& x, const ResizedAxis& axis, const Array& sources) {
  // Runtimes compute the position in single precision, in which a near tie is a tie.
  const Array positions = wide(castTo(sources, DType::F32));
  const std::string_view mode = call.text("nearest_mode", axis.scale < 1 ? "ceil" : "floor");
  Array indices;
  if (mode == "floor") {
    indices = map(kFloor, positions);
  } else if (mode == "ceil") {
    indices = map(kCeil, positions);
  } else if (mode == "round_prefer_floor") {
    indices = map(kCeil, positions - 0.5);
  } else if (mode == "round_prefer_ceil") {
    indices = map(kFloor, positions + 0.5);
  } else {
    failUnknown(cat("the nearest_mode ", quote(mode)));
  }
  return take(x, axis.axis, castTo(clamp(indices, 0, axis.size - 1), DType::I64));
}

Datum resize(Call& call) {
  const Array x = call.tensor(0);
  const Mapping mapping = mappingOf(call);
  Interpolation interpolation{filterOf(call), call.real("cubic_coeff_a", 0), 1, call.flag("exclude_outside")};
  const bool isSmoothed = call.flag("antialias");
  const double outsideValue = call.real("extrapolation_value", 0);
  call.ignore("nearest_mode keep_aspect_ratio_policy");
  if (interpolation.kind != Filter::Nearest) requireReal(x);
  Array y = x;
  Array isOutside = Array::ofBool(false);
  for (const ResizedAxis& axis : resizedAxes(call, x, mapping)) {
    if (axis.scale == 1 && mapping != Mapping::Crop) continue;
    const Array sources = mapReals(wide(Array::iota(axis.count)),
                                   [&](double index) { return axis.sourceOf(sizeFromReal(index), mapping); });
    if (mapping == Mapping::Crop) {
      const Array isCut = compare(sources, Relation::Unequal, clamp(sources, 0, axis.size - 1));
      isOutside = map(kBitOr, isOutside, alongAxis(isCut, axis.axis, x.rank()));
    }
    interpolation.width = isSmoothed ? std::max(1 / axis.scale, 1.0) : 1;
    const auto sharesOf = [&](int64_t index) {
      return interpolation.within(sources.data()[index].real, x.dims[axis.axis]);
    };
    y = interpolation.kind == Filter::Nearest ? resizeToNearest(call, y, axis, sources)
                                              : resample(y, axis.axis, axis.count, sharesOf);
  }
  return fillWhere(castTo(y, x.dtype), isOutside, outsideValue);
}

Datum gridSample(Call& call) {
  const Array x = call.tensor(0);
  const auto border = choose<Border>(
      call, "padding_mode", {{"zeros", Border::Zeros}, {"border", Border::Edge}, {"reflection", Border::Reflection}});
  return castTo(sampleGrid(x, call.tensor(1), filterOf(call), border, call.flag("align_corners")), x.dtype);
}

Datum affineGridOf(Call& call) {
  const Array matrices = call.tensor(0);
  return castTo(affineGrid(matrices, call.integers(1), call.flag("align_corners")), matrices.dtype);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kResizing[] = {
    {"Resize Upsample", resize},
    {"GridSample", gridSample},
    {"AffineGrid", affineGridOf},
};

}  // namespace

KernelRows resizingKernels() { return kResizing; }

}  // namespace graphmatch::compute::onnx
