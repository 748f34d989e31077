// Operators that rearrange, join, split, repeat or pad elements.

#include <algorithm>
#include <functional>

#include "frameworks/onnx/dialect/inference/rules.h"

namespace graphmatch::onnx::inference {
namespace {

/// The result has the first input's elements, in their order.
void reshapeTo(const Call& call, Sizes shape) {
  call.out().shape = std::move(shape);
  const std::optional<Sizes>& values = call.in(0).values;
  if (!values || !productOf(need(call.out().shape)).is(std::ssize(*values))) return;
  size_t next = 0;
  call.computeValues([&](std::span<const int64_t> /*at*/) { return (*values)[next++]; });
}

/// The size that a -1 stands for: the product of `from` over that of `to`. Equal factors cancel first, which keeps
/// symbolic sizes simple.
Size remainingSize(Sizes from, const Sizes& to) {
  Size divisor = 1;
  for (const Size& size : to) {
    const auto same = std::find_if(from.begin(), from.end(), [&](const Size& other) { return other.is(size); });
    if (same == from.end() || size.is(0)) {
      divisor = divisor * size;
    } else {
      from.erase(same);
    }
  }
  return quotient(productOf(from), divisor);
}

void inferReshape(const Call& call) {
  Sizes shape = need(call.list("shape", 1));
  const bool zeroCopies = call.integer("allowzero", 0) == 0;
  const std::optional<Sizes>& from = call.in(0).shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (zeroCopies && shape[axis].is(0)) shape[axis] = from && axis < from->size() ? (*from)[axis] : Size();
  }
  // If only one size is -1 or unknown, the number of elements gives it.
  const auto isOpen = [](const Size& size) { return !size.isAtLeast(0); };
  const auto openCount = std::count_if(shape.begin(), shape.end(), isOpen);
  Sizes given = shape;
  std::erase_if(given, isOpen);
  const Size remaining = openCount == 1 && from ? remainingSize(*from, given) : Size();
  std::replace_if(shape.begin(), shape.end(), isOpen, remaining);
  reshapeTo(call, std::move(shape));
}

void inferFlatten(const Call& call) {
  call.out().shape = Sizes(2);
  const std::span<const Size> shape = call.shape(0);
  const int64_t axis = call.integer("axis", 1);
  const size_t cut = axis == std::ssize(shape) ? shape.size() : axisIn(axis, shape.size());
  reshapeTo(call, {productOf(shape.first(cut)), productOf(shape.subspan(cut))});
}

void inferSqueeze(const Call& call) {
  const Sizes& from = call.shape(0);
  const std::optional<std::vector<int64_t>> axes = call.staticList("axes", 1);
  need(!axes || !axes->empty());
  std::vector<bool> dropped(from.size());
  for (const int64_t axis : axes.value_or(allAxes(from.size()))) {
    const size_t at = axisIn(axis, from.size());
    dropped[at] = axes || numberOf(from[at]) == 1;
  }
  Sizes shape;
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (!dropped[axis]) shape.push_back(from[axis]);
  }
  reshapeTo(call, std::move(shape));
}

void inferUnsqueeze(const Call& call) {
  const Sizes& from = call.shape(0);
  const size_t rank = from.size() + need(call.list("axes", 1)).size();
  call.out().shape = Sizes(rank);
  std::vector<bool> added(rank);
  const std::vector<int64_t> axes = need(call.staticList("axes", 1));
  for (const int64_t axis : axes) added[axisIn(axis, rank)] = true;
  need(std::count(added.begin(), added.end(), false) == std::ssize(from));
  Sizes shape;
  auto next = from.begin();
  for (const bool isNew : added) shape.push_back(isNew ? Size(1) : *next++);
  reshapeTo(call, std::move(shape));
}

void inferTranspose(const Call& call) {
  if (const size_t rank = call.integers("perm", {}).size(); rank > 0) call.out().shape = Sizes(rank);
  const Sizes& from = call.shape(0);
  const std::vector<int64_t> axes = allAxes(from.size());
  const std::vector<int64_t> order = call.integers("perm", {axes.rbegin(), axes.rend()});
  need(std::is_permutation(order.begin(), order.end(), axes.begin(), axes.end()));
  Sizes& shape = call.out().shape.emplace();
  for (const int64_t axis : order) shape.push_back(from[static_cast<size_t>(axis)]);
  call.computeValues([&](std::span<const int64_t> at) {
    std::vector<int64_t> source(at.size());
    for (size_t i = 0; i < at.size(); ++i) source[static_cast<size_t>(order[i])] = at[i];
    return elementAt(call.in(0), source);
  });
}

/// Of two sizes that must be equal, whether `candidate` is the better one to pass on.
bool isMoreTelling(const Size& candidate, const Size& current) {
  if (current.number()) return false;
  return candidate.number() || !current.isKnown() || current.mentionsMadeUpSymbol();
}

void inferConcat(const Call& call) {
  for (size_t i = 0; i < call.inputCount() && !call.out().shape; ++i) {
    if (call.in(i).shape) call.out().shape = Sizes(call.shape(i).size());
  }
  Sizes shape = call.shape(0);
  const size_t axis = axisIn(call.integer("axis"), shape.size());
  for (size_t i = 1; i < call.inputCount(); ++i) {
    const Sizes& part = call.shape(i);
    need(part.size() == shape.size());
    for (size_t d = 0; d < shape.size(); ++d) {
      if (d == axis) {
        shape[d] = shape[d] + part[d];
      } else if (isMoreTelling(part[d], shape[d])) {
        shape[d] = part[d];
      }
    }
  }
  call.out().shape = std::move(shape);
  call.computeValues([&](std::span<const int64_t> at) {
    std::vector<int64_t> source(at.begin(), at.end());
    size_t input = 0;
    while (source[axis] >= numberOf(call.shape(input)[axis])) {
      source[axis] -= numberOf(call.shape(input)[axis]);
      ++input;
    }
    return elementAt(call.in(input), source);
  });
}

void inferSplit(const Call& call) {
  Sizes shape = call.shape(0);
  const size_t axis = axisIn(call.integer("axis", 0), shape.size());
  const Size whole = shape[axis];
  shape[axis] = Size();
  for (Facts& result : call.results()) result.shape = shape;
  const int64_t count = std::ssize(call.results());
  need(count > 0);
  const bool even = !call.attribute("num_outputs");
  Sizes equal(call.results().size(), quotient(even ? whole : whole + (count - 1), count));
  if (!even) equal.back() = whole - equal.front() * (count - 1);
  const Sizes parts = call.list("split", 1).value_or(equal);
  need(parts.size() == call.results().size());
  for (size_t i = 0; i < parts.size(); ++i) {
    shape[axis] = parts[i];
    call.out(i).shape = shape;
  }
}

void inferExpand(const Call& call) {
  call.out().shape = broadcastShapes(call.shape(0), call.values(1));
  call.computeValues([&](std::span<const int64_t> at) { return elementAt(call.in(0), at); });
}

void inferTile(const Call& call) {
  Sizes shape = call.shape(0);
  call.out().shape = Sizes(shape.size());
  const Sizes repeats = call.values(1);
  need(call.inputCount() == 2 && repeats.size() == shape.size());
  std::transform(shape.begin(), shape.end(), repeats.begin(), shape.begin(), std::multiplies<>());
  call.out().shape = std::move(shape);
}

void inferPad(const Call& call) {
  Sizes shape = call.shape(0);
  call.out().shape = Sizes(shape.size());
  const Sizes pads = need(call.list("pads", 1));
  const std::vector<int64_t> axes = call.staticList("axes", 3).value_or(allAxes(shape.size()));
  need(pads.size() == 2 * axes.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    Size& size = shape[axisIn(axes[i], shape.size())];
    size = size + pads[i] + pads[i + axes.size()];
  }
  call.out().shape = std::move(shape);
}

void inferBlockShuffle(const Call& call) {
  call.out().shape = Sizes(4);
  const Sizes& x = call.shape(0);
  const Size block = call.integer("blocksize");
  need(x.size() == 4);
  if (call.node().op() == "DepthToSpace") {
    call.out().shape = {x[0], quotient(x[1], block * block), x[2] * block, x[3] * block};
  } else {
    call.out().shape = {x[0], x[1] * block * block, quotient(x[2], block), quotient(x[3], block)};
  }
}

void inferCenterCropPad(const Call& call) {
  Sizes shape = call.shape(0);
  call.out().shape = Sizes(shape.size());
  const Sizes sizes = call.values(1);
  const std::vector<int64_t> axes = call.integers("axes", allAxes(shape.size()));
  need(axes.size() == sizes.size());
  for (size_t i = 0; i < axes.size(); ++i) shape[axisIn(axes[i], shape.size())] = sizes[i];
  call.out().shape = std::move(shape);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr RuleRow kReshapingRules[] = {
    {"CenterCropPad", inferCenterCropPad},
    {"Concat", inferConcat},
    {"DepthToSpace SpaceToDepth", inferBlockShuffle},
    {"Expand", inferExpand},
    {"Flatten", inferFlatten},
    {"Pad", inferPad},
    {"Reshape", inferReshape},
    {"Split", inferSplit},
    {"Squeeze", inferSqueeze},
    {"Tile", inferTile},
    {"Transpose", inferTranspose},
    {"Unsqueeze", inferUnsqueeze},
};

}  // namespace

RuleRows reshapingRules() { return kReshapingRules; }

}  // namespace graphmatch::onnx::inference
