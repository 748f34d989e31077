#include <algorithm>

#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

Arrays promotedParts(Call& call) {
  const Data operands = call.data("tensors");
  const DType dtype = promotedDtypeOf(call, operands);
  Arrays parts;
  for (const Datum& operand : operands) parts.push_back(castTo(operand.array, dtype));
  return parts;
}

Datum concatenate(Call& call) {
  Arrays parts = promotedParts(call);
  const Array first = parts[0];
  const int64_t axis = call.integer("dim");
  // An empty vector joins anything.
  std::erase_if(parts, [](const Array& part) { return part.dims == Dims{0}; });
  return parts.empty() ? first : concat(parts, axis);
}

Datum repeat(Call& call) {
  Array x = call.tensor(0);
  Dims times = call.integers(1);
  while (nameOfCall(call) == "tile" && times.size() < x.rank()) times.insert(times.begin(), 1);
  while (x.rank() < times.size()) x = unsqueeze(x, 0);
  return tile(x, times);
}

/// Each position of `counts`, that many times.
Array repeatedPositions(const Array& counts) {
  requireNotNegative(counts);
  const Dims numbers = counts.integers();
  int64_t total = 0;
  for (const int64_t count : numbers) total = addSizes(total, count);
  Array positions = Array::zeros(DType::I64, {total});
  Cell* next = positions.data();
  for (int64_t i = 0; i < std::ssize(numbers); ++i) next = std::fill_n(next, numbers[i], Cell{.integer = i});
  return positions;
}

Datum repeatInterleave(Call& call) {
  call.ignore("output_size");
  const Array counts = call.tensor("repeats");
  if (!call.has("self")) return castTo(repeatedPositions(counts), counts.dtype);
  const Array x = call.has("dim") ? call.tensor("self") : reshape(call.tensor("self"), {-1});
  const size_t axis = axisIn(call.integer("dim", 0), x.rank());
  return take(x, axis, repeatedPositions(broadcastTo(counts, {x.dims[axis]})));
}

Datum roll(Call& call) {
  const Array given = call.tensor(0);
  const Dims shifts = call.integers("shifts");
  Dims axes = call.integers("dims");
  Array x = axes.empty() ? reshape(given, {given.count()}) : given;
  if (axes.empty()) axes = {0};
  if (shifts.size() != axes.size()) fail("the shifts and the dims differ in number");
  for (size_t i = 0; i < axes.size() && given.count() > 0; ++i) {
    const Array size = Array::ofInteger(x.size(axes[i]));
    const Array sources =
        map(kFloorRemainder, Array::iota(size.integer()) - Array::ofInteger(shifts[i] % size.integer()), size);
    x = take(x, axisIn(axes[i], x.rank()), sources);
  }
  return reshape(x, given.dims);
}

/// The list holds a pair for each axis, from the last one back.
Array padFromBack(Call& call, Padding padding) {
  const Array x = call.tensor(0);
  const Dims pairs = call.integers(1);
  if (pairs.size() % 2 != 0 || pairs.size() > 2 * x.rank())
    fail("the padding ", spellDims(pairs), " does not fit ", x.spell());
  Dims before(x.rank());
  Dims after(x.rank());
  for (size_t i = 0; i < pairs.size() / 2; ++i) {
    before[x.rank() - 1 - i] = pairs[2 * i];
    after[x.rank() - 1 - i] = pairs[2 * i + 1];
    if (padding == Padding::Wrap && std::min(pairs[2 * i], pairs[2 * i + 1]) < 0)
      failUnknown("negative circular padding");
  }
  return pad(x, before, after, padding, call.has("value") ? fillValueOf(call, "value", x.dtype) : Array::ofInteger(0));
}

template <Padding Kind>
Datum padWith(Call& call) {
  return padFromBack(call, Kind);
}

Datum padByMode(Call& call) {
  return padFromBack(call, choose<Padding>(call, "mode",
                                           {{"constant", Padding::Constant},
                                            {"reflect", Padding::Reflect},
                                            {"replicate", Padding::Edge},
                                            {"circular", Padding::Wrap}}));
}

template <Array (*Shuffle)(const Array&, int64_t, bool)>
Datum shufflePixels(Call& call) {
  const Array x = call.tensor(0);
  const size_t channels = axisIn(-3, x.rank());
  const Array y = Shuffle(flatten(x, 0, channels), call.integer(1), true);
  return reshape(y, joinDims(dimsBetween(x.dims, 0, channels), dimsBetween(y.dims, 1, 4)));
}

Datum shuffleChannels(Call& call) {
  const Array x = call.tensor(0);
  return reshape(swapAxes(unflatten(x, 1, {call.integer("groups"), -1}), 1, 2), x.dims);
}

/// Between neighbours along an axis, `n` times over.
Datum differences(Call& call) {
  Data parts = {call.datum("prepend"), call.datum("self"), call.datum("append")};
  std::erase_if(parts, std::mem_fn(&Datum::isNone));
  const int64_t times = call.integer("n");
  const size_t axis = dimOf(call, call.tensor(0));
  if (times == 0) return call.tensor(0);
  const DType dtype = promotedDtypeOf(call, parts);
  for (Datum& part : parts) part = castTo(part.array, dtype);
  Array x = concat(arraysOf(parts), static_cast<int64_t>(axis));
  for (int64_t done = 0; done < times && x.dims[axis] > 0; ++done) {
    const int64_t count = x.dims[axis] - 1;
    x = map(dtype == DType::Bool ? kBitXor : kSubtract, slice(x, axis, {1, count}), slice(x, axis, {0, count}));
  }
  return x;
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kJoining[] = {
    {"cat concat concatenate", concatenate},
    {"stack", [](Call& call) -> Datum { return stack(promotedParts(call), call.integer("dim")); }},
    {"repeat tile", repeat},
    {"repeat_interleave.Tensor repeat_interleave.self_Tensor repeat_interleave.self_int", repeatInterleave},
    {"flip", [](Call& call) -> Datum { return flip(call.tensor(0), dimsOf(call, call.tensor(0), "dims")); }},
    {"roll", roll},
    {"diff", differences},
    {"pad", padByMode},
    {"constant_pad_nd", padWith<Padding::Constant>},
    {"reflection_pad1d reflection_pad2d reflection_pad3d", padWith<Padding::Reflect>},
    {"replication_pad1d replication_pad2d replication_pad3d", padWith<Padding::Edge>},
    {"triu", [](Call& call) -> Datum { return triangle(call.tensor(0), true, call.integer("diagonal")); }},
    {"tril", [](Call& call) -> Datum { return triangle(call.tensor(0), false, call.integer("diagonal")); }},
    {"pixel_shuffle", shufflePixels<depthToSpace>},
    {"pixel_unshuffle", shufflePixels<spaceToDepth>},
    {"channel_shuffle", shuffleChannels},
};

}  // namespace

KernelRows joiningKernels() { return kJoining; }

}  // namespace graphmatch::compute::aten
