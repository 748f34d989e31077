#include <algorithm>

#include "base/failure.h"
#include "compute/strided_slice.h"
#include "typing/size_rules.h"

namespace graphmatch::typing {
namespace {

Sizes inserted(Sizes sizes, size_t axis, const Size& size) {
  sizes.insert(sizes.begin() + static_cast<ptrdiff_t>(axis), size);
  return sizes;
}

/// A computed size may turn out to be -1, which stands for the rest.
void forgetWhatMayBeOpen(Sizes& sizes) {
  for (Size& size : sizes) {
    if (!size.number() && !size.isAtLeast(0)) size = Size();
  }
}

Sizes without(Sizes sizes, size_t axis) {
  sizes.erase(sizes.begin() + static_cast<ptrdiff_t>(axis));
  return sizes;
}

/// The sizes that all operands have, but for the sum along `summed`.
Sizes commonSizes(const std::vector<const Value*>& operands, std::optional<int64_t> summed) {
  if (operands.empty()) fail("it has no operands");
  Sizes common = TypedCall::sizesOf(*operands[0]);
  for (const Value* operand : std::span(operands).subspan(1)) {
    const Sizes sizes = TypedCall::sizesOf(*operand);
    if (sizes.size() != common.size()) fail("its operands differ in rank");
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      const bool isSummed = summed && compute::axisIn(*summed, sizes.size()) == axis;
      common[axis] = isSummed ? common[axis] + sizes[axis] : unify(common[axis], sizes[axis]);
    }
  }
  return common;
}

Size lengthOfStretch(const Size& size, const compute::SliceStep& step, const Size& begin, const Size& end,
                     int64_t stride) {
  const bool isFromStart = step.ignoresBegin || begin.is(0);
  if (stride == 1 && isFromStart && step.ignoresEnd) return size;
  if (stride == 1 && isFromStart && end.isAtLeast(0)) return smaller(size, end);
  if (!size.number() || (!step.ignoresBegin && !begin.number()) || (!step.ignoresEnd && !end.number())) return {};
  const int64_t first = stride > 0 ? INT32_MIN : INT32_MAX;
  const int64_t last = stride > 0 ? INT32_MAX : INT32_MIN;
  return compute::stretchOf(step.ignoresBegin ? first : numberOf(begin), step.ignoresEnd ? last : numberOf(end), stride,
                            numberOf(size))
      .count;
}

}  // namespace

Sizes reshaped(const Value& input, Sizes sizes) {
  forgetWhatMayBeOpen(sizes);
  const Size count = input.type().shape ? productOf(TypedCall::sizesOf(input)) : Size();
  const auto open = std::find_if(sizes.begin(), sizes.end(), [](const Size& size) { return size.is(-1); });
  if (open != sizes.end()) {
    *open = 1;
    *open = quotient(count, productOf(sizes));
  }
  unify(count, productOf(sizes));
  return sizes;
}

std::vector<Sizes> expanding(const TypedCall& call) {
  const Sizes x = call.sizes(0);
  return {inserted(x, call.axis(1, x.size() + 1), 1)};
}

std::vector<Sizes> squeezing(const TypedCall& call) {
  const Sizes x = call.sizes(0);
  std::vector<bool> goes(x.size());
  const compute::Dims named = call.numbers("squeeze_dims");
  for (const int64_t axis : named) goes[compute::axisIn(axis, x.size())] = true;
  Sizes sizes;
  for (size_t axis = 0; axis < x.size(); ++axis) {
    if (goes[axis]) unify(x[axis], 1);
    if (named.empty() ? numberOf(x[axis]) != 1 : !goes[axis]) sizes.push_back(x[axis]);
  }
  return {sizes};
}

std::vector<Sizes> transposing(const TypedCall& call) {
  const compute::Dims order = call.numbers("perm");
  const Sizes x = call.sizes(0, order.size());
  Sizes sizes;
  for (const size_t axis : compute::axesIn(order, x.size())) sizes.push_back(x[axis]);
  return {sizes};
}

std::vector<Sizes> adding(const TypedCall& call) { return {commonSizes(call.operands(0), std::nullopt)}; }

std::vector<Sizes> joining(const TypedCall& call) {
  return {commonSizes(call.operands("values"), call.number("axis"))};
}

std::vector<Sizes> packing(const TypedCall& call) {
  const Sizes each = commonSizes(call.operands(0), std::nullopt);
  return {inserted(each, call.axis("axis", each.size() + 1), std::ssize(call.operands(0)))};
}

std::vector<Sizes> unpacking(const TypedCall& call) {
  const Sizes x = call.sizes(0);
  const size_t axis = call.axis("axis", x.size());
  unify(x[axis], std::ssize(call.node().results()));
  return {without(x, axis)};
}

std::vector<Sizes> splitting(const TypedCall& call) {
  Sizes x = call.sizes(1);
  Size& size = x[call.axis(0, x.size())];
  const int64_t count = std::ssize(call.node().results());
  if (size.number() && !size.isMultipleOf(count)) fail("a size of ", numberOf(size), " has no ", count, " equal parts");
  size = quotient(size, count);
  return {x};
}

std::vector<Sizes> splittingBySizes(const TypedCall& call) {
  const Sizes x = call.sizes(0);
  const size_t axis = call.axis(2, x.size());
  Sizes parts = call.content("size_splits", call.node().results().size());
  forgetWhatMayBeOpen(parts);
  Size rest = x[axis];
  for (const Size& part : parts) rest = part.is(-1) ? rest : rest - part;
  std::vector<Sizes> results(parts.size(), x);
  for (size_t i = 0; i < parts.size(); ++i) results[i][axis] = parts[i].is(-1) ? rest : parts[i];
  return results;
}

std::vector<Sizes> slicing(const TypedCall& call) {
  const Sizes x = call.sizes(0);
  const Sizes begin = call.content("begin", x.size());
  Sizes sizes = call.content("size", x.size());
  forgetWhatMayBeOpen(sizes);
  for (size_t axis = 0; axis < x.size(); ++axis) {
    if (sizes[axis].is(-1)) sizes[axis] = x[axis] - begin[axis];
  }
  return {sizes};
}

std::vector<Sizes> slicingWithStrides(const TypedCall& call) {
  if (call.number("offset", 0) != 0) failAsUnknown();
  const Sizes x = call.sizes(0);
  const compute::Dims strides = call.numbers("strides");
  const Sizes begin = call.content("begin", strides.size());
  const Sizes end = call.content("end", strides.size());
  Sizes sizes;
  size_t axis = 0;
  const auto option = [&](std::string_view name) { return call.number(name); };
  for (const compute::SliceStep& step : compute::stepsOfStridedSlice(x.size(), strides.size(), option)) {
    const size_t at = step.position;
    if (step.kind == compute::SliceStep::Kind::NewAxis) {
      sizes.emplace_back(1);
      continue;
    }
    if (step.kind == compute::SliceStep::Kind::Whole) sizes.push_back(x[axis]);
    if (step.kind == compute::SliceStep::Kind::Stretch)
      sizes.push_back(lengthOfStretch(x[axis], step, begin[at], end[at], strides[at]));
    ++axis;
  }
  return {sizes};
}

std::vector<Sizes> gathering(const TypedCall& call) {
  const Sizes x = call.sizes(0);
  const Sizes indices = call.sizes("indices");
  const size_t axis = compute::axisIn(call.number("axis", 0), x.size());
  const int64_t stated = call.number("batch_dims", 0);
  const int64_t batchAxes = stated < 0 ? stated + std::ssize(indices) : stated;
  if (batchAxes < 0 || batchAxes > std::ssize(indices)) fail("batch_dims cannot be ", stated);
  Sizes sizes = without(x, axis);
  sizes.insert(sizes.begin() + static_cast<ptrdiff_t>(axis), indices.begin() + batchAxes, indices.end());
  return {sizes};
}

std::vector<Sizes> gatheringByCoordinates(const TypedCall& call) {
  const Sizes x = call.sizes(0);
  Sizes sizes = call.sizes("indices");
  if (sizes.empty() || numberOf(sizes.back()) > std::ssize(x)) fail("the indices do not fit the input");
  const int64_t indexed = numberOf(sizes.back());
  sizes.pop_back();
  sizes.insert(sizes.end(), x.begin() + indexed, x.end());
  return {sizes};
}

std::vector<Sizes> padding(const TypedCall& call) {
  Sizes x = call.sizes(0);
  const Sizes pads = call.content("paddings", 2 * x.size());
  for (size_t axis = 0; axis < x.size(); ++axis) x[axis] = x[axis] + pads[2 * axis] + pads[2 * axis + 1];
  return {x};
}

std::vector<Sizes> tiling(const TypedCall& call) {
  Sizes x = call.sizes(0);
  const Sizes times = call.content("multiples", x.size());
  for (size_t axis = 0; axis < x.size(); ++axis) x[axis] = x[axis] * times[axis];
  return {x};
}

std::vector<Sizes> movingBlocks(const TypedCall& call, bool isToSpace) {
  if (call.has("data_format") && call.text("data_format") != "NHWC") failAsUnknown();
  const Sizes x = call.sizes(0, 4);
  const Size block = call.number("block_size");
  if (!block.isAtLeast(1)) fail("block_size must be positive");
  if (isToSpace) return {{x[0], x[1] * block, x[2] * block, quotient(x[3], block * block)}};
  return {{x[0], quotient(x[1], block), quotient(x[2], block), x[3] * block * block}};
}

std::vector<Sizes> movingBatches(const TypedCall& call) {
  const bool isToBatch = call.has("paddings");
  Sizes x = call.sizes(0);
  const Sizes blocks = call.content("block_shape");
  if (blocks.size() >= x.size()) fail("it has more blocks than axes");
  const Sizes margins = call.content(isToBatch ? "paddings" : "crops", 2 * blocks.size());
  for (size_t i = 0; i < blocks.size(); ++i) {
    const Size margin = margins[2 * i] + margins[2 * i + 1];
    x[i + 1] = isToBatch ? quotient(x[i + 1] + margin, blocks[i]) : x[i + 1] * blocks[i] - margin;
  }
  x[0] = isToBatch ? x[0] * productOf(blocks) : quotient(x[0], productOf(blocks));
  return {x};
}

std::vector<Sizes> oneHot(const TypedCall& call) {
  const Sizes indices = call.sizes("indices");
  return {inserted(indices, call.axis("axis", indices.size() + 1), call.content("depth", 1)[0])};
}

std::vector<Sizes> counting(const TypedCall& call) {
  if (!isInteger(call.operand("start").type().dtype)) return {{Size()}};
  const Size length = call.content("limit", 1)[0] - call.content("start", 1)[0];
  const int64_t step = call.number("delta");
  if (step < 1 || !length.isAtLeast(0)) return {{Size()}};
  return {{quotient(length + (step - 1), step)}};
}

}  // namespace graphmatch::typing
