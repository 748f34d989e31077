// Convolutions, pools, products, reductions and other layers.

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "frameworks/onnx/dialect/call.h"

namespace graphmatch::onnx_inference {
namespace {

/// The attributes of a sliding window, one entry for each spatial axis.
struct Window {
  Window(const Call& call, std::span<const Size> weights, size_t count)
      : padding(call.text("auto_pad", "NOTSET")),
        strides(call.integers("strides", std::vector<int64_t>(count, 1))),
        dilations(call.integers("dilations", std::vector<int64_t>(count, 1))),
        pads(call.integers("pads", std::vector<int64_t>(2 * count, 0))),
        kernel(call.list("kernel_shape", SIZE_MAX).value_or(Sizes(weights.begin(), weights.end()))) {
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

/// The shape of an input with a batch, channels and at least one spatial axis; failing that, the rank of `other`.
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
  for (Facts& result : call.results()) result.shape = Sizes(need(call.list("kernel_shape", SIZE_MAX)).size() + 2);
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

template <size_t rightInput>
void inferMatMul(const Call& call) {
  const Sizes& a = call.shape(0);
  const Sizes& b = call.shape(rightInput);
  need(!a.empty() && !b.empty());
  const auto batchOf = [](const Sizes& shape) {
    return Sizes(shape.begin(), shape.end() - (shape.size() > 1 ? 2 : 1));
  };
  Sizes shape = broadcastShapes(batchOf(a), batchOf(b));
  if (a.size() > 1) shape.push_back(a[a.size() - 2]);
  if (b.size() > 1) shape.push_back(b.back());
  call.out().shape = std::move(shape);
}

void inferGemm(const Call& call) {
  call.out().shape = Sizes(2);
  const Sizes a = call.in(0).shape.value_or(Sizes(2));
  const Sizes b = call.in(1).shape.value_or(Sizes(2));
  need(a.size() == 2 && b.size() == 2);
  const Size& rows = call.integer("transA", 0) != 0 ? a[1] : a[0];
  const Size& columns = call.integer("transB", 0) != 0 ? b[0] : b[1];
  call.out().shape = {rows, columns};
}

/// The result that an equation implies: the ellipsis, and then the letters that occur once, in order.
std::string impliedResultOf(std::string equation) {
  std::sort(equation.begin(), equation.end());
  std::string result = equation.find('*') == std::string::npos ? "" : "*";
  for (const char label : equation) {
    if (label != ',' && label != '*' && std::count(equation.begin(), equation.end(), label) == 1) result += label;
  }
  return result;
}

void inferEinsum(const Call& call) {
  constexpr size_t kLongestEquation = 1024;
  std::string equation(call.text("equation", ""));
  std::erase(equation, ' ');
  for (size_t at = equation.find("..."); at != std::string::npos; at = equation.find("...", at)) {
    need(equation.size() <= kLongestEquation);
    equation.replace(at, 3, "*");
  }
  need(equation.size() <= kLongestEquation);
  if (equation.find("->") == std::string::npos) equation += "->" + impliedResultOf(equation);
  const size_t arrow = equation.find("->");
  std::map<char, Sizes> meanings;  // An ellipsis stands for several sizes, a letter for one.
  size_t input = 0;
  for (const std::string_view labels : split(std::string_view(equation).substr(0, arrow), ',')) {
    std::span<const Size> rest = call.shape(input++);
    const size_t ellipsis = rest.size() + 1 - labels.size();
    for (const char label : labels) {
      const size_t count = label == '*' ? ellipsis : 1;
      need(count <= rest.size());
      meanings[label] =
          broadcastShapes(meanings[label], Sizes(rest.begin(), rest.begin() + static_cast<ptrdiff_t>(count)));
      rest = rest.subspan(count);
    }
  }
  Sizes shape;
  for (const char label : equation.substr(arrow + 2))
    shape.insert(shape.end(), meanings[label].begin(), meanings[label].end());
  call.out().shape = std::move(shape);
}

void reduceOver(const Call& call, const std::vector<int64_t>& axes) {
  const Sizes& from = call.shape(0);
  const bool keep = call.integer("keepdims", 1) != 0;
  std::vector<bool> reduced(from.size(), axes.empty());
  for (const int64_t axis : axes) reduced[axisIn(axis, from.size())] = true;
  Sizes& shape = call.out().shape.emplace();
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (keep || !reduced[axis]) shape.push_back(reduced[axis] ? 1 : from[axis]);
  }
}

void inferReduce(const Call& call) {
  if (call.integer("keepdims", 1) != 0) call.out().shape = Sizes(call.shape(0).size());
  const std::vector<int64_t> axes = call.staticList("axes", 1).value_or(std::vector<int64_t>());
  if (axes.empty() && call.integer("noop_with_empty_axes", 0) != 0) {
    call.out().shape = call.in(0).shape;
    return;
  }
  reduceOver(call, axes);
  if (call.node().op() != "ReduceProd" || call.shape(0).size() != 1) return;
  call.computeValues([&](std::span<const int64_t> /*at*/) { return productOf(call.values(0)); });
}

void inferArgReduce(const Call& call) { reduceOver(call, {call.integer("axis", 0)}); }

void inferBatchNormalization(const Call& call) {
  for (Facts& statistics : call.results()) statistics.shape = call.in(3).shape;
  inferSameShape(call);
}

void inferLoss(const Call& call) {
  call.out().shape = call.text("reduction", "mean") == "none" ? call.in(1).shape : Sizes();
  call.out(1).shape = call.in(0).shape;
}

void inferDeterminant(const Call& call) {
  const Sizes& matrices = call.shape(0);
  need(matrices.size() >= 2);
  call.out().shape = Sizes(matrices.begin(), matrices.end() - 2);
}

void inferRecurrent(const Call& call) {
  const Sizes x = call.in(0).shape.value_or(Sizes(3));
  need(x.size() == 3);
  const Size directions = call.text("direction", "forward") == "bidirectional" ? 2 : 1;
  const Size hidden = call.attribute("hidden_size") ? call.integer("hidden_size") : Size();
  const bool batchFirst = call.integer("layout", 0) != 0;
  for (Facts& state : call.results())
    state.shape = batchFirst ? Sizes{x[0], directions, hidden} : Sizes{directions, x[1], hidden};
  call.out().shape = batchFirst ? Sizes{x[0], x[1], directions, hidden} : Sizes{x[0], directions, x[1], hidden};
}

}  // namespace

void addLayerRules(Rules& rules) {
  for (const std::string_view op : {"ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax",
                                    "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum", "ReduceSumSquare"}) {
    rules[op] = inferReduce;
  }
  rules.insert({
      {"AffineGrid", inferAffineGrid},
      {"ArgMax", inferArgReduce},
      {"ArgMin", inferArgReduce},
      {"AveragePool", inferPool},
      {"BatchNormalization", inferBatchNormalization},
      {"Col2Im", inferColumnsToImage},
      {"Conv", inferConv<1>},
      {"ConvInteger", inferConv<1>},
      {"ConvTranspose", inferConvTranspose},
      {"DeformConv", inferConv<1>},
      {"Det", inferDeterminant},
      {"Einsum", inferEinsum},
      {"Gemm", inferGemm},
      {"GlobalAveragePool", inferGlobalPool},
      {"GlobalLpPool", inferGlobalPool},
      {"GlobalMaxPool", inferGlobalPool},
      {"GridSample", inferGridSample},
      {"GRU", inferRecurrent},
      {"LpPool", inferPool},
      {"LSTM", inferRecurrent},
      {"MatMul", inferMatMul<1>},
      {"MatMulInteger", inferMatMul<1>},
      {"MaxPool", inferPool},
      {"MaxUnpool", inferUnpool},
      {"NegativeLogLikelihoodLoss", inferLoss},
      {"QLinearConv", inferConv<3>},
      {"QLinearMatMul", inferMatMul<3>},
      {"Resize", inferResize},
      {"RNN", inferRecurrent},
      {"RoiAlign", inferRoiAlign},
      {"SoftmaxCrossEntropyLoss", inferLoss},
      {"Upsample", inferResize},
      {"com.microsoft.DynamicQuantizeMatMul", inferMatMul<1>},
      {"com.microsoft.FusedConv", inferConv<1>},
      {"com.microsoft.FusedGemm", inferGemm},
      {"com.microsoft.MatMulIntegerToFloat", inferMatMul<1>},
  });
}

}  // namespace graphmatch::onnx_inference
