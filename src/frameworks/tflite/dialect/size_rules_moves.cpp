// The sizes that operators give which only move elements, or make them.
#include <algorithm>

#include "base/failure.h"
#include "frameworks/tflite/dialect/strided_slice.h"
#include "frameworks/tflite/dialect/typed_call.h"

namespace graphmatch::tflite {
namespace {

Sizes inserted(Sizes sizes, size_t axis, const Size& size) {
  sizes.insert(sizes.begin() + static_cast<ptrdiff_t>(axis), size);
  return sizes;
}

Sizes without(Sizes sizes, size_t axis) {
  sizes.erase(sizes.begin() + static_cast<ptrdiff_t>(axis));
  return sizes;
}

Sizes contentOfLength(const TypedCall& call, std::string_view name, size_t length) {
  Sizes content = call.content(name);
  if (content.size() != length) fail(name, " must be ", counted(length, "number"), ", not ", content.size());
  return content;
}

/// The kernel turns to the option unless the operand is a vector.
std::vector<Sizes> reshaping(const TypedCall& call) {
  Sizes sizes;
  if (call.has("shape") && call.sizes("shape").size() == 1) {
    sizes = call.content("shape");
  } else {
    const compute::Dims stated = call.numbers("new_shape");
    if (stated != compute::Dims{0}) sizes.assign(stated.begin(), stated.end());
  }
  const bool hasRank = call.operand("input").type().shape.has_value();
  const Size count = hasRank ? productOf(call.sizes("input")) : Size();
  const auto open = std::find_if(sizes.begin(), sizes.end(), [](const Size& size) { return size.is(-1); });
  if (open != sizes.end()) {
    *open = 1;
    *open = quotient(count, productOf(sizes));
  }
  unify(count, productOf(sizes));
  return {sizes};
}

std::vector<Sizes> expanding(const TypedCall& call) {
  const Sizes x = call.sizes("input");
  return {inserted(x, call.axis("axis", x.size() + 1), 1)};
}

std::vector<Sizes> squeezing(const TypedCall& call) {
  const Sizes x = call.sizes("input");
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
  const Sizes x = call.sizes("input", order.size());
  Sizes sizes;
  for (const size_t axis : compute::axesIn(order, x.size())) sizes.push_back(x[axis]);
  return {sizes};
}

/// The sizes that all operands have, but for the sum along `summed`.
Sizes commonSizes(const TypedCall& call, std::optional<int64_t> summed) {
  if (call.node().operands().empty()) fail("it has no operands");
  Sizes common = TypedCall::sizesOf(*call.node().operands()[0]);
  for (const Value* operand : call.node().operands().subspan(1)) {
    const Sizes sizes = TypedCall::sizesOf(*operand);
    if (sizes.size() != common.size()) fail("its operands differ in rank");
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      const bool isSummed = summed && compute::axisIn(*summed, sizes.size()) == axis;
      common[axis] = isSummed ? common[axis] + sizes[axis] : unify(common[axis], sizes[axis]);
    }
  }
  return common;
}

std::vector<Sizes> adding(const TypedCall& call) { return {commonSizes(call, std::nullopt)}; }
std::vector<Sizes> joining(const TypedCall& call) { return {commonSizes(call, call.number("axis"))}; }

std::vector<Sizes> packing(const TypedCall& call) {
  const Sizes each = commonSizes(call, std::nullopt);
  return {inserted(each, call.axis("axis", each.size() + 1), std::ssize(call.node().operands()))};
}

std::vector<Sizes> unpacking(const TypedCall& call) {
  const Sizes x = call.sizes("input");
  const size_t axis = call.axis("axis", x.size());
  unify(x[axis], std::ssize(call.node().results()));
  return {without(x, axis)};
}

std::vector<Sizes> splitting(const TypedCall& call) {
  Sizes x = call.sizes("input");
  Size& size = x[call.axis("axis", x.size())];
  const int64_t count = std::ssize(call.node().results());
  if (size.number() && !size.isMultipleOf(count)) fail("a size of ", numberOf(size), " has no ", count, " equal parts");
  size = quotient(size, count);
  return {x};
}

std::vector<Sizes> splittingBySizes(const TypedCall& call) {
  const Sizes x = call.sizes("input");
  const size_t axis = call.axis("axis", x.size());
  const Sizes parts = contentOfLength(call, "size_splits", call.node().results().size());
  Size rest = x[axis];
  for (const Size& part : parts) rest = part.is(-1) ? rest : rest - part;
  std::vector<Sizes> results(parts.size(), x);
  for (size_t i = 0; i < parts.size(); ++i) results[i][axis] = parts[i].is(-1) ? rest : parts[i];
  return results;
}

std::vector<Sizes> slicing(const TypedCall& call) {
  const Sizes x = call.sizes("input");
  const Sizes begin = contentOfLength(call, "begin", x.size());
  Sizes sizes = contentOfLength(call, "size", x.size());
  for (size_t axis = 0; axis < x.size(); ++axis) {
    if (sizes[axis].is(-1)) sizes[axis] = x[axis] - begin[axis];
  }
  return {sizes};
}

Size lengthOfStretch(const Size& size, const SliceStep& step, const Size& begin, const Size& end, int64_t stride) {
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

std::vector<Sizes> slicingWithStrides(const TypedCall& call) {
  if (call.number("offset") != 0) failAsUnknown();
  const Sizes x = call.sizes("input");
  const compute::Dims strides = call.numbers("strides");
  const Sizes begin = contentOfLength(call, "begin", strides.size());
  const Sizes end = contentOfLength(call, "end", strides.size());
  Sizes sizes;
  size_t axis = 0;
  const auto option = [&](std::string_view name) { return call.number(name); };
  for (const SliceStep& step : stepsOfStridedSlice(x.size(), strides.size(), option)) {
    const size_t at = step.position;
    if (step.kind == SliceStep::Kind::NewAxis) {
      sizes.emplace_back(1);
      continue;
    }
    if (step.kind == SliceStep::Kind::Whole) sizes.push_back(x[axis]);
    if (step.kind == SliceStep::Kind::Stretch)
      sizes.push_back(lengthOfStretch(x[axis], step, begin[at], end[at], strides[at]));
    ++axis;
  }
  return {sizes};
}

std::vector<Sizes> gathering(const TypedCall& call) {
  const Sizes x = call.sizes("input");
  const Sizes indices = call.sizes("indices");
  const size_t axis = call.axis("axis", x.size());
  const int64_t stated = call.number("batch_dims");
  const int64_t batchAxes = stated < 0 ? stated + std::ssize(indices) : stated;
  if (batchAxes < 0 || batchAxes > std::ssize(indices)) fail("batch_dims cannot be ", stated);
  Sizes sizes = without(x, axis);
  sizes.insert(sizes.begin() + static_cast<ptrdiff_t>(axis), indices.begin() + batchAxes, indices.end());
  return {sizes};
}

std::vector<Sizes> gatheringByCoordinates(const TypedCall& call) {
  const Sizes x = call.sizes("input");
  Sizes sizes = call.sizes("indices");
  if (sizes.empty() || numberOf(sizes.back()) > std::ssize(x)) fail("the indices do not fit the input");
  const int64_t indexed = numberOf(sizes.back());
  sizes.pop_back();
  sizes.insert(sizes.end(), x.begin() + indexed, x.end());
  return {sizes};
}

std::vector<Sizes> padding(const TypedCall& call) {
  Sizes x = call.sizes("input");
  const Sizes pads = contentOfLength(call, "paddings", 2 * x.size());
  for (size_t axis = 0; axis < x.size(); ++axis) x[axis] = x[axis] + pads[2 * axis] + pads[2 * axis + 1];
  return {x};
}

std::vector<Sizes> tiling(const TypedCall& call) {
  Sizes x = call.sizes("input");
  const Sizes times = contentOfLength(call, "multiples", x.size());
  for (size_t axis = 0; axis < x.size(); ++axis) x[axis] = x[axis] * times[axis];
  return {x};
}

std::vector<Sizes> movingBlocks(const TypedCall& call) {
  const Sizes x = call.sizes("input", 4);
  const Size block = call.number("block_size");
  if (!block.isAtLeast(1)) fail("block_size must be positive");
  if (call.node().op() == "DEPTH_TO_SPACE") return {{x[0], x[1] * block, x[2] * block, quotient(x[3], block * block)}};
  return {{x[0], quotient(x[1], block), quotient(x[2], block), x[3] * block * block}};
}

std::vector<Sizes> movingBatches(const TypedCall& call) {
  const bool isToBatch = call.node().op() == "SPACE_TO_BATCH_ND";
  Sizes x = call.sizes("input");
  if (x.size() < 3) fail("it takes an image or a sequence");
  const Sizes blocks = contentOfLength(call, "block_shape", x.size() - 2);
  const Sizes margins = contentOfLength(call, isToBatch ? "paddings" : "crops", 2 * blocks.size());
  for (size_t i = 0; i < blocks.size(); ++i) {
    const Size margin = margins[2 * i] + margins[2 * i + 1];
    x[i + 1] = isToBatch ? quotient(x[i + 1] + margin, blocks[i]) : x[i + 1] * blocks[i] - margin;
  }
  x[0] = isToBatch ? x[0] * productOf(blocks) : quotient(x[0], productOf(blocks));
  return {x};
}

std::vector<Sizes> oneHot(const TypedCall& call) {
  const Sizes indices = call.sizes("indices");
  return {inserted(indices, call.axis("axis", indices.size() + 1), contentOfLength(call, "depth", 1)[0])};
}

std::vector<Sizes> counting(const TypedCall& call) {
  const Size length = contentOfLength(call, "limit", 1)[0] - contentOfLength(call, "start", 1)[0];
  const int64_t step = call.number("delta");
  if (step < 1 || !length.isAtLeast(0)) return {{Size()}};
  return {{quotient(length + (step - 1), step)}};
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr SizeRuleRow kMoves[] = {
    {"RESHAPE", reshaping},
    {"EXPAND_DIMS", expanding},
    {"SQUEEZE", squeezing},
    {"TRANSPOSE", transposing},
    {"ADD_N", adding},
    {"CONCATENATION", joining},
    {"PACK", packing},
    {"UNPACK", unpacking},
    {"SPLIT", splitting},
    {"SPLIT_V", splittingBySizes},
    {"SLICE", slicing},
    {"STRIDED_SLICE", slicingWithStrides},
    {"GATHER", gathering},
    {"GATHER_ND", gatheringByCoordinates},
    {"MIRROR_PAD PAD PADV2", padding},
    {"TILE", tiling},
    {"DEPTH_TO_SPACE SPACE_TO_DEPTH", movingBlocks},
    {"BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND", movingBatches},
    {"ONE_HOT", oneHot},
    {"RANGE", counting},
    {"SELECT", [](const TypedCall& call) { return std::vector<Sizes>{call.sizes("x")}; }},
    {"FILL", [](const TypedCall& call) { return std::vector<Sizes>{call.content("dims")}; }},
    {"BROADCAST_TO RANDOM_STANDARD_NORMAL RANDOM_UNIFORM SCATTER_ND",
     [](const TypedCall& call) { return std::vector<Sizes>{call.content("shape")}; }},
    {"SHAPE", [](const TypedCall& call) { return std::vector<Sizes>{Sizes{std::ssize(call.sizes("input"))}}; }},
    {"RANK", [](const TypedCall& /*call*/) { return std::vector<Sizes>{Sizes()}; }},
};

}  // namespace

std::span<const SizeRuleRow> sizeRulesOfMoves() { return kMoves; }

}  // namespace graphmatch::tflite
