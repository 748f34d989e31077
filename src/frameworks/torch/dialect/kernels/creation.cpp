#include <algorithm>

#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/storage.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

/// The dtype of a tensor that is made from `number`.
DType dtypeOfNumber(Call& call, const Array& number) { return number.isReal() ? defaultFloatOf(call) : number.dtype; }

/// A new tensor takes what its arguments leave open from `self`, if there is one. What `empty` holds is undefined.
Datum filledTensor(Call& call) {
  const MaybeArray like = call.optionalTensor("self");
  const char* valueName = call.has("value") ? "value" : "fill_value";
  const DType implied = call.has(valueName) ? dtypeOfNumber(call, call.tensor(valueName)) : defaultFloatOf(call);
  const DType dtype = dtypeOr(call, like ? like->dtype : implied);
  const Dims dims = call.has("size") || !like ? call.integers("size") : like->dims;
  if (call.has(valueName)) return filled(fillValueOf(call, valueName, dtype), dims);
  return filled(scalarOf(nameOfCall(call).find("ones") == std::string_view::npos ? 0 : 1, dtype), dims);
}

Datum emptyStrided(Call& call) {
  const Dims dims = call.integers("size");
  const Dims strides = call.integers("stride");
  int64_t reach = 1;
  for (size_t axis = 0; axis < std::min(dims.size(), strides.size()); ++axis)
    reach = addSizes(reach, multiplySizes(std::max<int64_t>(dims[axis], 1) - 1, strides[axis]));
  return restride(Array::zeros(dtypeOr(call, defaultFloatOf(call)), {reach}), dims, strides, 0);
}

Datum scalarTensor(Call& call) { return castTo(call.tensor("s"), dtypeOr(call, defaultFloatOf(call))); }

Datum arange(Call& call) {
  const Array numbers = range(call.optionalTensor("start").value_or(Array::ofInteger(0)), call.tensor("end"),
                              call.optionalTensor("step").value_or(Array::ofInteger(1)));
  const DType dtype = dtypeOr(call, dtypeOfNumber(call, numbers));
  if (numbers.isReal() && !isFloating(dtype)) failUnknown("a range of integers between floats");
  return castTo(numbers, dtype);
}

Datum linspace(Call& call) {
  const int64_t count = call.integer("steps");
  const double start = call.real("start");
  const double step = count > 1 ? (call.real("end") - start) / static_cast<double>(count - 1) : 0;
  call.ignore("end");
  const DType dtype = dtypeOr(call, defaultFloatOf(call));
  if (!isFloating(dtype)) failUnknown("how linspace rounds to integers");
  return castTo(progression(Array::ofReal(start), Array::ofReal(step), count), dtype);
}

Datum eye(Call& call) {
  const int64_t rows = call.integer("n");
  return castTo(compare(diagonalNumbers(rows, call.integer("m", rows)), Relation::Equal, 0),
                dtypeOr(call, defaultFloatOf(call)));
}

/// The operand itself if nothing has to change.
Datum converted(Call& call) {
  const Array x = call.tensor(0);
  const DType dtype = dtypeOr(call, call.optionalTensor("other").value_or(x).dtype);
  const bool mustCopy = call.flag("copy");
  return dtype == x.dtype && !mustCopy && resemblesMemoryFormat(call, x) ? x : copyOf(castTo(x, dtype));
}

Datum contiguous(Call& call) {
  const Array x = call.tensor(0);
  return isInMemoryFormat(call, x) ? x : copyOf(x);
}

Datum copyInto(Call& call) {
  const Array self = call.tensor(0);
  return broadcastTo(castTo(call.tensor("src"), self.dtype), self.dims);
}

/// It keeps the storage, and what it adds to that is undefined.
Datum resize(Call& call) {
  const Array x = call.tensor(0);
  const Dims dims = call.integers("size");
  if (dims == x.dims) return x;
  const int64_t room = x.capacity() - x.offset;
  if (countOf(dims) <= room) return restride(x, dims, rowMajorStrides(dims), x.offset);
  const Array kept = restride(x, {std::max<int64_t>(room, 0)}, {1}, x.offset);
  return reshape(pad(kept, {0}, {countOf(dims) - kept.count()}, Padding::Constant, Array::ofInteger(0)), dims);
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kCreation[] = {
    {"zeros ones full empty.memory_format zeros_like ones_like full_like empty_like "
     "new_zeros new_ones new_full new_empty zero fill.Scalar fill.Tensor",
     filledTensor},
    {"empty_strided", emptyStrided},
    {"scalar_tensor", scalarTensor},
    {"arange arange.start arange.start_step", arange},
    {"linspace", linspace},
    {"eye eye.m", eye},
    {"to.dtype to.device to.dtype_layout to.other _to_copy type_as", converted},
    {"contiguous", contiguous},
    {"copy", copyInto},
    {"resize_", resize},
};

}  // namespace

KernelRows creationKernels() { return kCreation; }

}  // namespace graphmatch::compute::aten
