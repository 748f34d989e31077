#include <algorithm>

#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/storage.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

/// A view of `x` that the call's arguments describe.
using View = Array (*)(Call&, const Array& x);

template <View Look>
Datum viewOfSelf(Call& call) {
  return Look(call, call.tensor(0));
}

/// A copy of the first operand, with `src` written through the view.
template <View Look>
Datum scatteredInto(Call& call) {
  Array result = copyOf(call.tensor(0));
  const Array target = Look(call, result);
  requireDims(call.tensor("src"), target.dims);
  assign(target, castTo(call.tensor("src"), result.dtype));
  return result;
}

/// The sizes that the second argument lists, or has if it is a tensor.
Dims wantedDims(Call& call) { return nameOfCall(call).ends_with("_as") ? call.tensor(1).dims : call.integers(1); }

Array withoutCopy(Call& call, const Array& x) {
  if (std::optional<Array> view = viewAs(x, wantedDims(call))) return *std::move(view);
  fail("cannot view ", x.spell(), " with the strides ", spellDims(x.strides), " as ", spellDims(wantedDims(call)));
}

Array reshaped(Call& call, const Array& x) { return reshape(x, wantedDims(call)); }

Array flattened(Call& call, const Array& x) {
  const size_t first = dimOf(call, x, "start_dim");
  const size_t last = dimOf(call, x, "end_dim");
  if (first > last) fail("the start_dim lies after the end_dim");
  return flatten(atLeastVector(x), first, last + 1);
}

Array unflattened(Call& call, const Array& x) { return unflatten(x, dimOf(call, x), call.integers("sizes")); }

Array expanded(Call& call, const Array& x) {
  call.ignore("implicit");
  Dims dims = wantedDims(call);
  for (size_t back = 1; back <= std::min(dims.size(), x.rank()); ++back) {
    if (dims[dims.size() - back] == -1) dims[dims.size() - back] = x.dims[x.rank() - back];
  }
  return broadcastTo(x, dims);
}

Array squeezed(Call& call, const Array& x) {
  Axes axes = call.has("dim") ? dimsOf(call, x) : axesBetween(0, x.rank());
  std::erase_if(axes, [&](size_t axis) { return x.dims[axis] != 1; });
  return squeeze(x, axes);
}

Array unsqueezed(Call& call, const Array& x) { return unsqueeze(x, axisIn(call.integer("dim"), x.rank() + 1)); }
Array permuted(Call& call, const Array& x) { return permute(x, axesIn(call.integers("dims"), x.rank())); }
Array lastTwoSwapped(Call& /*call*/, const Array& x) { return swapAxes(x, -2, -1); }

Array swapped(Call& call, const Array& x) {
  const auto a = static_cast<int64_t>(dimOf(call, x, 1));
  const auto b = static_cast<int64_t>(dimOf(call, x, 2));
  return a == b ? x : swapAxes(x, a, b);
}

Array reversedAxes(Call& /*call*/, const Array& x) {
  Axes order = axesBetween(0, x.rank());
  std::reverse(order.begin(), order.end());
  return permute(x, order);
}

Array moved(Call& call, const Array& x) {
  const Axes sources = dimsOf(call, x, "source");
  const Axes places = dimsOf(call, x, "destination");
  if (sources.size() != places.size()) fail("the sources and the destinations differ in number");
  const Axes otherSources = otherAxes(sources, x.rank());
  const Axes otherPlaces = otherAxes(places, x.rank());
  Axes order(x.rank());
  for (size_t i = 0; i < sources.size(); ++i) order[places[i]] = sources[i];
  for (size_t i = 0; i < otherSources.size(); ++i) order[otherPlaces[i]] = otherSources[i];
  return permute(x, order);
}

Array sliced(Call& call, const Array& x) {
  if (call.integer("step") <= 0) fail("the step of a slice must be positive");
  const Stretch stretch = stretchOf(call.integer("start", 0), call.integer("end", INT64_MAX), call.integer("step"),
                                    x.size(call.integer("dim")));
  return slice(x, dimOf(call, x), stretch);
}

Array narrowed(Call& call, const Array& x) {
  const int64_t start = call.integer("start");
  return slice(x, dimOf(call, x), {start < 0 ? start + x.size(call.integer("dim")) : start, call.integer("length")});
}

Array selected(Call& call, const Array& x) { return select(x, dimOf(call, x), call.integer("index")); }

Array diagonalOf(Call& call, const Array& x) {
  return diagonal(x, dimOf(call, x, "dim1"), dimOf(call, x, "dim2"), call.integer("offset"));
}

Array strided(Call& call, const Array& x) {
  requireRecordedLayout(call, x);
  return restride(x, call.integers("size"), call.integers("stride"), call.integer("storage_offset", x.offset));
}

Array windows(Call& call, const Array& given) {
  const Array x = atLeastVector(given);
  const size_t axis = dimOf(call, x, "dimension");
  const int64_t size = call.integer("size");
  const int64_t step = call.integer("step");
  if (size < 0 || size > x.dims[axis] || step <= 0)
    fail("cannot unfold ", x.spell(), " by ", size, " at steps of ", step);
  Array view = slice(x, axis, {0, (x.dims[axis] - size) / step + 1, 0});
  view = restride(x, joinDims(view.dims, {size}), joinDims(x.strides, {x.strides[axis]}), x.offset);
  view.strides[axis] = multiplySizes(x.strides[axis], step);
  return given.rank() == 0 ? select(view, 0, 0) : view;
}

Datum splitEvenly(Call& call) {
  const Array x = call.tensor(0);
  return Datum::several(dataOf(splitInChunks(x, dimOf(call, x), call.integer(1))));
}

Datum splitUnevenly(Call& call) {
  const Array x = call.tensor(0);
  return Datum::several(dataOf(splitBySizes(x, dimOf(call, x), call.integers(1))));
}

Datum chunk(Call& call) {
  const Array x = call.tensor(0);
  const int64_t count = call.integer("chunks");
  const int64_t size = x.size(call.integer("dim"));
  if (count <= 0) fail("the number of chunks must be positive");
  if (size == 0) return Datum::several(Data(call.node().results().size(), x));
  return Datum::several(dataOf(splitInChunks(x, dimOf(call, x), divideUp(size, count))));
}

Datum splitAtIndices(Call& call) {
  const Array x = call.tensor(0);
  const int64_t size = x.size(call.integer("dim"));
  Dims ends = call.integers("indices");
  const int64_t sections = call.integer("sections", 0);
  if (sections > std::ssize(call.node().results())) fail("there are more sections than results");
  for (int64_t i = 1; i < sections; ++i) ends.push_back(i * (size / sections) + std::min(i, size % sections));
  ends.push_back(size);
  Data parts;
  for (size_t i = 0; i < ends.size(); ++i)
    parts.emplace_back(slice(x, dimOf(call, x), stretchOf(i == 0 ? 0 : ends[i - 1], ends[i], 1, size)));
  return Datum::several(parts);
}

Datum unbind(Call& call) {
  const Array x = call.tensor(0);
  return Datum::several(dataOf(unstack(x, dimOf(call, x))));
}

Datum broadcastAll(Call& call) {
  Arrays operands = call.tensors(0);
  const bool isGrid = nameOfCall(call) == "meshgrid";
  const bool swapsFirstTwo = choose<bool>(call, "indexing", {{"", false}, {"ij", false}, {"xy", operands.size() > 1}});
  Dims dims;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (isGrid) operands[i] = alongAxis(operands[i], swapsFirstTwo && i < 2 ? 1 - i : i, operands.size());
    dims = broadcastDims(dims, operands[i].dims);
  }
  for (Array& operand : operands) operand = broadcastTo(operand, dims);
  return Datum::several(dataOf(operands));
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kViews[] = {
    {"alias detach lift_fresh lift_fresh_copy clone resolve_conj resolve_neg",
     [](Call& call) { return call.datum(0); }},
    {"view view_as _unsafe_view", viewOfSelf<withoutCopy>},
    {"reshape reshape_as view_copy", viewOfSelf<reshaped>},
    {"flatten.using_ints", viewOfSelf<flattened>},
    {"unflatten.int", viewOfSelf<unflattened>},
    {"expand expand_as broadcast_to expand_copy", viewOfSelf<expanded>},
    {"squeeze squeeze.dim squeeze.dims squeeze_copy.dims", viewOfSelf<squeezed>},
    {"unsqueeze unsqueeze_copy", viewOfSelf<unsqueezed>},
    {"permute permute_copy", viewOfSelf<permuted>},
    {"transpose.int swapaxes", viewOfSelf<swapped>},
    {"t numpy_T", viewOfSelf<reversedAxes>},
    {"mT", viewOfSelf<lastTwoSwapped>},
    {"movedim.int movedim.intlist", viewOfSelf<moved>},
    {"slice.Tensor slice_copy.Tensor", viewOfSelf<sliced>},
    {"narrow", viewOfSelf<narrowed>},
    {"select.int select_copy.int", viewOfSelf<selected>},
    {"diagonal", viewOfSelf<diagonalOf>},
    {"as_strided", viewOfSelf<strided>},
    {"unfold", viewOfSelf<windows>},
    {"slice_scatter", scatteredInto<sliced>},
    {"select_scatter", scatteredInto<selected>},
    {"diagonal_scatter", scatteredInto<diagonalOf>},
    {"split.Tensor", splitEvenly},
    {"split.sizes split_with_sizes split_with_sizes_copy", splitUnevenly},
    {"chunk", chunk},
    {"tensor_split.sections tensor_split.indices", splitAtIndices},
    {"unbind.int", unbind},
    {"broadcast_tensors meshgrid meshgrid.indexing", broadcastAll},
};

}  // namespace

KernelRows viewKernels() { return kViews; }

}  // namespace graphmatch::compute::aten
