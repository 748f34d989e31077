#include "compute/move_calls.h"

#include <algorithm>
#include <numeric>

#include "compute/kernels.h"
#include "compute/strided_slice.h"

namespace graphmatch::compute::calls {
namespace {

Dims numbersOfLength(Call& call, Key key, size_t length) {
  Dims numbers = call.integers(key);
  if (numbers.size() != length)
    fail(call.nameOf(key), " must be ", counted(length, "number"), ", not ", numbers.size());
  return numbers;
}

/// Unlike Padding::Reflect, it repeats the element at the edge.
Array mirrored(Array x, const Dims& before, const Dims& after) {
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    const Array front = slice(x, axis, {0, before[axis]});
    const Array back = slice(x, axis, {x.dims[axis] - after[axis], after[axis]});
    x = concat({flip(front, {axis}), x, flip(back, {axis})}, static_cast<int64_t>(axis));
  }
  return x;
}

template <Array (*Move)(const Array&, int64_t, bool)>
Datum movedBlocks(Call& call) {
  const Array x = call.tensor(0);
  requireRank(x, 4);
  return moveAxis(Move(moveAxis(x, 3, 1), call.integer("block_size"), false), 1, 3);
}

/// The axes of [N, H/h, h, W/w, w, C] in the order [h, w, N, H/h, W/w, C], for any number of blocks.
Axes orderOfBatches(size_t blockCount) {
  Axes order;
  for (size_t i = 0; i < blockCount; ++i) order.push_back(2 * i + 2);
  order.push_back(0);
  for (size_t i = 0; i <= blockCount; ++i) order.push_back(2 * i + 1);
  return order;
}

Dims blocksOf(Call& call, const Array& x) {
  if (x.rank() < 3) fail("it takes an image or a sequence");
  Dims blocks = numbersOfLength(call, "block_shape", x.rank() - 2);
  if (*std::min_element(blocks.begin(), blocks.end()) < 1) fail("a block cannot be empty");
  return blocks;
}

}  // namespace

Datum expanded(Call& call) {
  const Array x = call.tensor(0);
  return unsqueeze(x, axisIn(call.integer(1), x.rank() + 1));
}

Datum squeezed(Call& call) {
  const Array x = call.tensor(0);
  const Dims named = call.integers("squeeze_dims");
  if (!named.empty()) return squeeze(x, axesIn(named, x.rank()));
  Dims dims = x.dims;
  std::erase(dims, 1);
  return reshape(x, dims);
}

Datum transposed(Call& call) {
  const Array x = call.tensor(0);
  return permute(x, axesIn(numbersOfLength(call, "perm", x.rank()), x.rank()));
}

Datum reversed(Call& call) {
  const Array x = call.tensor(0);
  return flip(x, axesIn(call.integers("axis"), x.rank()));
}

Datum unpacked(Call& call) {
  const Array x = call.tensor(0);
  return Datum::several(dataOf(unstack(x, axisIn(call.integer("axis"), x.rank()))));
}

Datum parts(Call& call) {
  const bool isEven = !call.has("size_splits");
  const Array x = call.tensor(isEven ? 1 : 0);
  const size_t axis = axisIn(call.integer(isEven ? 0 : 2), x.rank());
  const size_t count = call.node().results().size();
  Dims sizes(count, x.dims[axis] / static_cast<int64_t>(count));
  if (!isEven) sizes = numbersOfLength(call, "size_splits", count);
  if (const auto open = std::find(sizes.begin(), sizes.end(), -1); open != sizes.end()) {
    *open = 0;
    *open = x.dims[axis] - std::accumulate(sizes.begin(), sizes.end(), int64_t{0}, addSizes);
  }
  return Datum::several(dataOf(splitBySizes(x, axis, sizes)));
}

Datum sliced(Call& call) {
  Array x = call.tensor(0);
  const Dims begin = numbersOfLength(call, "begin", x.rank());
  const Dims sizes = numbersOfLength(call, "size", x.rank());
  for (size_t axis = 0; axis < x.rank(); ++axis)
    x = slice(x, axis, {begin[axis], sizes[axis] == -1 ? x.dims[axis] - addSizes(begin[axis], 0) : sizes[axis]});
  return x;
}

Datum slicedWithStrides(Call& call) {
  call.ignore("begin_mask end_mask ellipsis_mask new_axis_mask shrink_axis_mask");
  Array x = call.tensor(0);
  const Dims strides = call.integers("strides");
  const Dims begin = numbersOfLength(call, "begin", strides.size());
  const Dims end = numbersOfLength(call, "end", strides.size());
  const auto option = [&](std::string_view name) { return call.integer(name); };
  size_t axis = 0;
  for (const SliceStep& step : stepsOfStridedSlice(x.rank(), strides.size(), option)) {
    const size_t at = step.position;
    if (step.kind == SliceStep::Kind::Pick) {
      if (strides[at] < 0) failUnknown("a negative stride on an axis that is dropped");
      x = select(x, axis, step.ignoresBegin ? 0 : indexIn(begin[at], x.dims[axis]));
      continue;
    }
    if (step.kind == SliceStep::Kind::NewAxis) x = unsqueeze(x, axis);
    if (step.kind == SliceStep::Kind::Stretch) {
      const int64_t first = strides[at] > 0 ? INT32_MIN : INT32_MAX;
      const int64_t last = strides[at] > 0 ? INT32_MAX : INT32_MIN;
      x = slice(x, axis,
                stretchOf(step.ignoresBegin ? first : begin[at], step.ignoresEnd ? last : end[at], strides[at],
                          x.dims[axis]));
    }
    ++axis;
  }
  return x;
}

Datum gathered(Call& call) {
  const Array x = call.tensor(0);
  const Array indices = call.tensor("indices");
  requireNotNegative(indices);
  return take(x, axisIn(call.integer("axis", 0), x.rank()), indices);
}

Datum gatheredByCoordinates(Call& call) {
  const Array x = call.tensor(0);
  const Array indices = call.tensor("indices");
  requireNotNegative(indices);
  const Arrays coordinates = unstack(indices, axisIn(-1, indices.rank()));
  if (coordinates.size() > x.rank()) fail("the indices do not fit ", x.spell());
  return gather(x, pickedAlong(x, axesBetween(0, coordinates.size()), coordinates, 0));
}

Datum padded(Call& call) {
  const Array x = call.tensor(0);
  const Dims pairs = numbersOfLength(call, "paddings", 2 * x.rank());
  Dims before;
  Dims after;
  for (size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i] < 0) fail("a padding cannot be ", pairs[i]);
    (i % 2 == 0 ? before : after).push_back(pairs[i]);
  }
  if (call.text("mode") == "SYMMETRIC") return mirrored(x, before, after);
  const auto padding = choose<Padding>(call, "mode", {{"", Padding::Constant}, {"REFLECT", Padding::Reflect}});
  return pad(x, before, after, padding, call.optionalTensor("constant_values").value_or(scalarOf(0, x.dtype)));
}

Datum spaceToBatch(Call& call) {
  Array x = call.tensor(0);
  const Dims blocks = blocksOf(call, x);
  const Dims pairs = numbersOfLength(call, "paddings", 2 * blocks.size());
  Dims before(x.rank());
  Dims after(x.rank());
  for (size_t i = 0; i < blocks.size(); ++i) {
    before[i + 1] = pairs[2 * i];
    after[i + 1] = pairs[2 * i + 1];
  }
  x = pad(x, before, after, Padding::Constant, scalarOf(0, x.dtype));
  Dims parted = {x.dims[0]};
  Dims dims = x.dims;
  for (size_t i = 0; i < blocks.size(); ++i) {
    dims[0] = multiplySizes(dims[0], blocks[i]);
    dims[i + 1] /= blocks[i];
    parted.insert(parted.end(), {dims[i + 1], blocks[i]});
  }
  parted.push_back(x.dims.back());
  return reshape(permute(reshape(x, parted), orderOfBatches(blocks.size())), dims);
}

Datum batchToSpace(Call& call) {
  Array x = call.tensor(0);
  const Dims blocks = blocksOf(call, x);
  const Dims crops = numbersOfLength(call, "crops", 2 * blocks.size());
  Dims dims = x.dims;
  for (size_t i = 0; i < blocks.size(); ++i) {
    dims[0] /= blocks[i];
    dims[i + 1] = multiplySizes(dims[i + 1], blocks[i]);
  }
  Dims parted = blocks;
  parted.push_back(dims[0]);
  parted.insert(parted.end(), x.dims.begin() + 1, x.dims.end());
  const Axes order = orderOfBatches(blocks.size());
  Axes inverse(order.size());
  for (size_t i = 0; i < order.size(); ++i) inverse[order[i]] = i;
  x = reshape(permute(reshape(x, parted), inverse), dims);
  for (size_t i = 0; i < blocks.size(); ++i)
    x = slice(x, i + 1, {crops[2 * i], dims[i + 1] - addSizes(crops[2 * i], crops[2 * i + 1])});
  return x;
}

Datum oneHot(Call& call) {
  const Array indices = castTo(call.tensor("indices"), DType::I64);
  const size_t axis = axisIn(call.integer("axis"), indices.rank() + 1);
  const Array classes = alongAxis(Array::iota(call.integer("depth")), axis, indices.rank() + 1);
  return where(compare(unsqueeze(indices, axis), Relation::Equal, classes), call.tensor("on_value"),
               call.tensor("off_value"));
}

// For floats, the frameworks add up the steps one by one, which rounds differently from `range`.
Datum counting(Call& call) {
  const Array start = call.tensor("start");
  if (start.isReal()) failUnknown("a range of floats");
  return castTo(range(start, call.tensor("limit"), call.tensor("delta")), start.dtype);
}

Datum shapeOfOperand(Call& call) {
  call.ignore("out_type");
  return castTo(Array::ofIntegers(call.tensor(0).dims), call.dtypeOfResult());
}

Datum joined(Call& call) { return concat(call.tensors("values"), call.integer("axis")); }
Datum stacked(Call& call) { return stack(call.tensors("values"), call.integer("axis")); }
Datum tiled(Call& call) { return tile(call.tensor(0), call.integers("multiples")); }
Datum broadcast(Call& call) { return broadcastTo(call.tensor(0), call.integers("shape")); }
Datum filledWith(Call& call) { return filled(call.tensor("value"), call.integers("dims")); }
Datum zerosLike(Call& call) { return Array::zeros(call.tensor(0).dtype, call.tensor(0).dims); }
Datum rankOfOperand(Call& call) { return scalarOf(static_cast<double>(call.tensor(0).rank()), DType::I32); }
Datum channelsToBlocks(Call& call) { return movedBlocks<depthToSpace>(call); }
Datum blocksToChannels(Call& call) { return movedBlocks<spaceToDepth>(call); }

}  // namespace graphmatch::compute::calls
