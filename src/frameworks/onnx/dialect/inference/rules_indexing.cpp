// Operators that select elements by their position or their value.
#include <algorithm>

#include "frameworks/onnx/dialect/inference/rules.h"

namespace graphmatch::onnx::inference {
namespace {

/// The indices that a slice takes along one axis.
struct AxisSlice {
  Size start;
  Size count;
  int64_t step = 1;
};

/// Where a bound of a forward slice falls in a dimension. Exporters write "to the end" as a huge number.
Size boundWithin(const Size& bound, const Size& size) {
  if (!size.number() && bound.isAtLeast(INT32_MAX)) return size;
  if (bound.isAtLeast(0)) return smaller(size, bound);
  return bound.number() ? size - smaller(size, 0 - bound) : Size();
}

AxisSlice sliceOf(const Size& size, const Size& start, const Size& end, int64_t step) {
  if (step > 0) {
    const Size first = boundWithin(start, size);
    const Size last = boundWithin(end, size);
    if (first.isAtLeast(last)) return {first, 0};
    const bool ordered = first.is(0) || last.is(size) || last.isAtLeast(first);
    return {first, ordered ? quotient(last - first + (step - 1), step) : Size(), step};
  }
  if (step == 0 || !size.number() || !start.number() || !end.number() || size.is(0)) return {};
  if (end.isAtLeast(INT32_MAX)) return {};  // Runtimes disagree on whether this means "to the front".
  const int64_t length = numberOf(size);
  const auto absolute = [&](const Size& bound) { return numberOf(bound) + (numberOf(bound) < 0 ? length : 0); };
  if (absolute(start) < 0) return {};
  const int64_t first = std::min(absolute(start), length - 1);
  const int64_t last = std::clamp<int64_t>(absolute(end), -1, length - 1);
  return {first, first <= last ? 0 : quotient(first - last - 1, Size(0) - step) + 1, step};
}

void inferSlice(const Call& call) {
  Sizes shape = call.shape(0);
  call.out().shape = Sizes(shape.size());
  const Sizes starts = need(call.list("starts", 1));
  const Sizes ends = need(call.list("ends", 2));
  const std::vector<int64_t> axes = call.staticList("axes", 3).value_or(allAxes(starts.size()));
  const Sizes steps = call.list("steps", 4).value_or(Sizes(starts.size(), 1));
  need(ends.size() == starts.size() && axes.size() == starts.size() && steps.size() == starts.size());
  std::vector<AxisSlice> slices(shape.size(), AxisSlice{0});
  for (size_t i = 0; i < axes.size(); ++i) {
    const size_t axis = axisIn(axes[i], shape.size());
    slices[axis] = sliceOf(shape[axis], starts[i], ends[i], steps[i].number().value_or(0));
    shape[axis] = slices[axis].count;
  }
  call.out().shape = std::move(shape);
  call.computeValues([&](std::span<const int64_t> at) {
    std::vector<int64_t> source;
    source.reserve(at.size());
    for (size_t i = 0; i < at.size(); ++i) source.push_back(numberOf(slices[i].start + Size(slices[i].step) * at[i]));
    return elementAt(call.in(0), source);
  });
}

void inferGather(const Call& call) {
  const Sizes& data = call.shape(0);
  const Sizes& indices = call.shape(1);
  const size_t axis = axisIn(call.integer("axis", 0), data.size());
  Sizes& shape = call.out().shape.emplace(data);
  const auto gap = shape.erase(shape.begin() + static_cast<ptrdiff_t>(axis));
  shape.insert(gap, indices.begin(), indices.end());
  if (data.size() != 1 || !call.in(0).values) return;
  const Sizes values = call.values(0);
  call.computeValues(
      [&](std::span<const int64_t> at) { return values[axisIn(numberOf(elementAt(call.in(1), at)), values.size())]; });
}

void inferGatherElements(const Call& call) { call.out().shape = call.in(1).shape; }

void inferGatherNd(const Call& call) {
  const Sizes& data = call.shape(0);
  Sizes shape = call.shape(1);
  need(!shape.empty());
  const int64_t consumed = numberOf(shape.back() + call.integer("batch_dims", 0));
  need(consumed >= 0 && consumed <= std::ssize(data));
  shape.pop_back();
  shape.insert(shape.end(), data.begin() + consumed, data.end());
  call.out().shape = std::move(shape);
}

void inferOneHot(const Call& call) {
  Sizes shape = call.shape(0);
  call.out().shape = Sizes(shape.size() + 1);
  const auto axis = static_cast<ptrdiff_t>(axisIn(call.integer("axis", -1), shape.size() + 1));
  shape.insert(shape.begin() + axis, call.number(1));
  call.out().shape = std::move(shape);
}

void inferTopK(const Call& call) {
  Sizes shape = call.shape(0);
  const Sizes k = call.has(1) && !call.in(1).values ? Sizes(1) : need(call.list("k", 1));
  need(k.size() == 1);
  shape[axisIn(call.integer("axis", -1), shape.size())] = k.front();
  for (Facts& result : call.results()) result.shape = shape;
}

/// The data decides how many slices along `axis` are kept, or how many elements if there is no such attribute.
void inferSelection(const Call& call) {
  for (size_t indices = 1; indices < call.results().size(); ++indices) call.out(indices).shape = Sizes(1);
  Sizes shape = call.attribute("axis") ? call.shape(0) : Sizes(1);
  shape[axisIn(call.integer("axis", 0), shape.size())] = Size();
  call.out().shape = std::move(shape);
}

void inferNonZero(const Call& call) {
  call.out().shape = Sizes(2);
  if (const int64_t rank = std::ssize(call.shape(0)); rank > 0) call.out().shape = {rank, Size()};
}

void inferNonMaxSuppression(const Call& call) { call.out().shape = {Size(), 3}; }

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr RuleRow kIndexingRules[] = {
    {"Compress Unique", inferSelection},
    {"Gather", inferGather},
    {"GatherElements", inferGatherElements},
    {"GatherND", inferGatherNd},
    {"NonMaxSuppression", inferNonMaxSuppression},
    {"NonZero", inferNonZero},
    {"OneHot", inferOneHot},
    {"Slice", inferSlice},
    {"TopK", inferTopK},
};

}  // namespace

RuleRows indexingRules() { return kIndexingRules; }

}  // namespace graphmatch::onnx::inference
