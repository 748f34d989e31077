// Operators on tensors with a batch, channels and spatial axes: convolutions, pools, resizing and sampling.
#include <algorithm>
#include <cmath>

#include "frameworks/onnx/dialect/inference/rules.h"

namespace graphmatch::onnx::inference {
namespace {

/// The attributes of a sliding window, one entry for each spatial axis.
struct Window {
  Window(const Call& call, std::span<const Size> weights, size_t count)
      : padding(call.text("auto_pad", "NOTSET")),
        strides(call.integers("strides", std::vector<int64_t>(count, 1))),
        dilations(call.integers("dilations", std::vector<int64_t>(count, 1))),
        pads(call.integers("pads", std::vector<int64_t>(2 * count, 0))),
        kernel(call.listAttribute("kernel_shape").value_or(Sizes(weights.begin(), weights.end()))) {
    need(strides.size() == count && dilations.size() == count && pads.size() == 2 * count && kernel.size() == count);
    need(padding == "NOTSET" || std::all_of(pads.begin(), pads.end(), [](int64_t pad) { return pad == 0; }));
  }

  bool isSame() const { return padding.starts_with("SAME"); }
  Size reach(size_t axis) const { return (kernel[axis] - 1) * dilations[axis] + 1; }
  Size totalPad(size_t axis) const { return Size(pads[axis]) + pads[axis + kernel.size()]; }

  /// The number of whole windows along an axis.
  Size positions(const Size& size, size_t axis) const {
    if (isSame()) return quotient(size + strides[axis] - 1, strides[axis]);
    const Size room = size + totalPad(axis) - reach(axis);
    return room.number().value_or(0) < 0 ? Size() : quotient(room + strides[axis], strides[axis]);
  }

  std::string_view padding;
  std::vector<int64_t> strides;
  std::vector<int64_t> dilations;
  std::vector<int64_t> pads;
  Sizes kernel;
};

/// The shape of `input`, which must have a spatial axis. If its rank is unknown, it is that of the input `other`.
Sizes imageShape(const Call& call, size_t input, size_t other) {
  Sizes shape = call.in(input).shape ? call.shape(input) : Sizes(call.shape(other).size());
  need(shape.size() > 2);
  return shape;
}

template <size_t weightInput>
void inferConv(const Call& call) {
  Sizes shape = imageShape(call, 0, weightInput);
  const Sizes weights = imageShape(call, weightInput, 0);
  call.out().shape = Sizes(shape.size());
  const Window window(call, std::span(weights).subspan(2), shape.size() - 2);
  shape[1] = weights[0];
  for (size_t axis = 2; axis < shape.size(); ++axis) shape[axis] = window.positions(shape[axis], axis - 2);
  call.out().shape = std::move(shape);
}

void inferConvTranspose(const Call& call) {
  Sizes shape = imageShape(call, 0, 1);
  const Sizes weights = imageShape(call, 1, 0);
  call.out().shape = Sizes(shape.size());
  const size_t count = shape.size() - 2;
  const Window window(call, std::span(weights).subspan(2), count);
  const std::vector<int64_t> extra = call.integers("output_padding", std::vector<int64_t>(count, 0));
  const std::vector<int64_t> stated = call.integers("output_shape", {});
  need(extra.size() == count && (stated.empty() || stated.size() == count));
  shape[1] = weights[1] * call.integer("group", 1);
  for (size_t axis = 0; axis < count; ++axis) {
    Size& size = shape[axis + 2];
    const Size same = size * window.strides[axis];
    const Size full = same - window.strides[axis] + window.reach(axis) + extra[axis];
    if (!stated.empty()) {
      size = stated[axis];
    } else if (window.isSame()) {
      size = full.isAtLeast(same) && extra[axis] == 0 ? same : Size();
    } else {
      size = full - window.totalPad(axis);
    }
  }
  call.out().shape = std::move(shape);
}

// Rounding up adds a partial window. Before opset 22, runtimes disagree about one that starts in the padding.
Size pooledSize(const Call& call, const Window& window, const Size& size, size_t axis) {
  constexpr int64_t kOpsetThatSettlesIt = 22;
  if (window.isSame() && window.dilations[axis] != 1) return {};
  Size whole = window.positions(size, axis);
  if (call.integer("ceil_mode", 0) == 0 || window.strides[axis] == 1) return whole;
  const Size nextStart = whole * window.strides[axis];
  if ((nextStart - window.strides[axis] + window.reach(axis)).is(size + window.totalPad(axis))) return whole;
  if (window.padding != "NOTSET" || !nextStart.number()) return {};
  if (!nextStart.isAtLeast(size + window.pads[axis])) return whole + 1;
  return call.opset() >= kOpsetThatSettlesIt ? whole : Size();
}

void inferPool(const Call& call) {
  for (Facts& result : call.results()) result.shape = Sizes(need(call.listAttribute("kernel_shape")).size() + 2);
  Sizes shape = imageShape(call, 0, 0);
  const Window window(call, {}, shape.size() - 2);
  for (size_t axis = 2; axis < shape.size(); ++axis) shape[axis] = pooledSize(call, window, shape[axis], axis - 2);
  for (Facts& result : call.results()) result.shape = shape;
}

void inferUnpool(const Call& call) {
  Sizes shape = imageShape(call, 0, 1);
  call.out().shape = Sizes(shape.size());
  const Window window(call, {}, shape.size() - 2);
  for (size_t axis = 0; axis + 2 < shape.size(); ++axis)
    shape[axis + 2] = (shape[axis + 2] - 1) * window.strides[axis] + window.reach(axis) - window.totalPad(axis);
  call.out().shape = call.has(2) ? call.values(2) : shape;
}

void inferColumnsToImage(const Call& call) {
  const Sizes columns = call.in(0).shape.value_or(Sizes(3));
  need(columns.size() == 3);
  Sizes shape = call.values(1);
  shape.insert(shape.begin(), {columns[0], quotient(columns[1], productOf(call.values(2)))});
  call.out().shape = std::move(shape);
}

void inferGlobalPool(const Call& call) {
  Sizes shape = imageShape(call, 0, 0);
  std::fill(shape.begin() + 2, shape.end(), 1);
  call.out().shape = std::move(shape);
}

/// Runtimes multiply in single or in double precision. Only where the two agree is the size certain.
Size scaledSize(const Size& size, double scale) {
  constexpr double kLargestExactFloat = 0x1p24;
  if (!(scale > 0 && scale < kLargestExactFloat)) return {};
  if (scale == std::floor(scale)) return size * static_cast<int64_t>(scale);
  const double exact = static_cast<double>(size.number().value_or(0)) * scale;
  const bool certain =
      size.number() && exact < kLargestExactFloat && std::floor(exact) == std::floor(static_cast<float>(exact));
  return certain ? Size(static_cast<int64_t>(exact)) : Size();
}

std::vector<double> scalesOf(const Call& call) {
  std::vector<double> scales;
  if (const Term* attribute = call.attribute("scales")) {
    for (const Term& item : attribute->items()) scales.push_back(item.asFloat());
    return scales;
  }
  const Tensor* tensor = call.in(call.inputCount() > 2 ? 2 : 1).constant;
  need(tensor && tensor->elementCount() <= kMostValues);
  return tensor->toDoubles().value_or(scales);
}

void inferResize(const Call& call) {
  Sizes shape = call.shape(0);
  call.out().shape = Sizes(shape.size());
  const std::vector<int64_t> axes = call.integers("axes", {});
  const size_t count = axes.empty() ? shape.size() : axes.size();
  const Sizes sizes = call.has(3) ? call.values(3) : Sizes();
  const std::vector<double> scales = sizes.empty() ? scalesOf(call) : std::vector<double>();
  need(sizes.size() + scales.size() == count && call.text("keep_aspect_ratio_policy", "stretch") == "stretch");
  need(scales.empty() || call.text("coordinate_transformation_mode", "") != "tf_crop_and_resize");
  for (size_t i = 0; i < count; ++i) {
    Size& size = shape[axes.empty() ? i : axisIn(axes[i], shape.size())];
    size = scales.empty() ? sizes[i] : scaledSize(size, scales[i]);
  }
  call.out().shape = std::move(shape);
}

void inferGridSample(const Call& call) {
  const Sizes image = imageShape(call, 0, 1);
  Sizes shape = imageShape(call, 1, 0);
  shape.pop_back();
  shape.insert(shape.begin() + 1, image[1]);
  call.out().shape = std::move(shape);
}

void inferAffineGrid(const Call& call) {
  Sizes shape = call.values(1);
  need(shape.size() > 2);
  shape.erase(shape.begin() + 1);
  shape.emplace_back(std::ssize(shape) - 1);
  call.out().shape = std::move(shape);
}

void inferRoiAlign(const Call& call) {
  call.out().shape = Sizes(4);
  need(!call.shape(1).empty());
  call.out().shape = {call.shape(1)[0], imageShape(call, 0, 0)[1], call.integer("output_height", 1),
                      call.integer("output_width", 1)};
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr RuleRow kImageRules[] = {
    {"AffineGrid", inferAffineGrid},       {"AveragePool LpPool MaxPool", inferPool},
    {"Col2Im", inferColumnsToImage},       {"Conv ConvInteger DeformConv com.microsoft.FusedConv", inferConv<1>},
    {"ConvTranspose", inferConvTranspose}, {"GlobalAveragePool GlobalLpPool GlobalMaxPool", inferGlobalPool},
    {"GridSample", inferGridSample},       {"MaxUnpool", inferUnpool},
    {"QLinearConv", inferConv<3>},         {"Resize Upsample", inferResize},
    {"RoiAlign", inferRoiAlign},
};

}  // namespace

RuleRows imageRules() { return kImageRules; }

}  // namespace graphmatch::onnx::inference
