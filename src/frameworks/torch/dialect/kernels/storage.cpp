#include "frameworks/torch/dialect/kernels/storage.h"

#include <algorithm>

#include "analysis/operators.h"
#include "frameworks/torch/dialect/geometry.h"
#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/promotion.h"

namespace graphmatch::compute::aten {
namespace {

using graphmatch::aten::Geometry;

std::optional<Axes> orderOfMemoryFormat(Call& call, const Array& x) {
  const std::string_view format = call.text("memory_format", "preserve_format");
  if (format == "preserve_format") return std::nullopt;
  if (format == "contiguous_format") return axesBetween(0, x.rank());
  requireRank(x, format == "channels_last" ? 4 : 5);
  Axes order = otherAxes({1}, x.rank());
  order.push_back(1);
  return order;
}

/// The type that a model would record for an elementwise result, where it records no strides.
Type elementwiseTypeOf(Call& call, const Array& result) {
  std::vector<Geometry> operands;
  for (const Value* operand : call.node().operands()) {
    const Datum datum = call.machine().valueOf(*operand);
    const Array& x = datum.array;
    if (datum.kind == Datum::Kind::Tensor)
      operands.push_back({{x.dims.begin(), x.dims.end()}, {x.strides.begin(), x.strides.end()}});
  }
  Type type;
  setStrides(type, elementwise(operands, Sizes(result.dims.begin(), result.dims.end())));
  return type;
}

Array laidOut(Call& call, const Array& x, size_t index) {
  if (const std::optional<Axes> order = orderOfMemoryFormat(call, x)) return packedInOrder(x, *order);
  const Type& recorded = call.node().result(index)->type();
  const auto hasHint = [](const Dim& stride) { return stride.hint().has_value(); };
  const bool isRecorded = recorded.strides && recorded.strides->size() == x.rank() &&
                          std::all_of(recorded.strides->begin(), recorded.strides->end(), hasHint);
  if (isRecorded) return packedLike(x, recorded);
  const bool followsOperands = call.signature()->pointwise || call.signature()->find("memory_format");
  return followsOperands ? packedLike(packed(x), elementwiseTypeOf(call, x)) : packed(x);
}

bool hasOverlap(const Array& x) {
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (x.dims[axis] > 1 && x.strides[axis] == 0) return x.count() > 0;
  }
  return false;
}

/// Whether the strides of an image grow from its channels over its spatial axes to its batch, with or without gaps.
bool looksChannelsLast(const Array& x) {
  if ((x.rank() != 4 && x.rank() != 5) || x.count() == 0 || x.strides[1] == 0) return false;
  int64_t reach = x.strides[1] * x.dims[1];
  for (size_t axis = x.rank() - 1; axis > 1; --axis) {
    if (x.strides[axis] < reach) return false;
    reach = x.strides[axis] * x.dims[axis];
  }
  return x.strides[0] >= reach && reach != x.strides[1];
}

}  // namespace

Datum withOwnStorage(Call& call, Datum results) {
  const bool mayBeView = !call.machine().operators().effectsOf(call.node()).aliased.empty();
  const bool choosesStrides = call.signature()->op.starts_with("aten.empty_strided");
  const std::span<Datum> items =
      results.kind == Datum::Kind::Several ? std::span(results.items) : std::span(&results, 1);
  call.ignore("memory_format");
  if (choosesStrides) return results;
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].kind != Datum::Kind::Tensor || !call.wants(i)) continue;
    Array& x = items[i].array;
    const bool isShared = x.buffer.use_count() > 1;
    if (isShared && mayBeView) continue;
    x = laidOut(call, isShared || x.capacity() != x.count() ? copyOf(x) : x, i);
  }
  return results;
}

Datum writeBack(Call& call, const Array& result) {
  const Array self = call.tensor(0);
  const bool isSameView =
      result.buffer == self.buffer && result.offset == self.offset && result.strides == self.strides;
  if (call.signature()->reshapes || (isSameView && result.dims == self.dims && result.dtype == self.dtype))
    return result;
  if (graphmatch::aten::familyOf(result.dtype) > graphmatch::aten::familyOf(self.dtype))
    fail("a result of ", nameOf(result.dtype), " cannot be written to ", self.spell());
  if (hasOverlap(self)) failUnknown("a write to elements that share one place");
  requireDims(result, self.dims);
  assign(self, castTo(result, self.dtype));
  return self;
}

bool isInMemoryFormat(Call& call, const Array& x) {
  const std::optional<Axes> order = orderOfMemoryFormat(call, x);
  return !order || permute(x, *order).isRowMajor();
}

bool resemblesMemoryFormat(Call& call, const Array& x) {
  const std::optional<Axes> order = orderOfMemoryFormat(call, x);
  return !order || looksChannelsLast(x) != std::is_sorted(order->begin(), order->end());
}

void requireRecordedLayout(Call& call, const Array& x) {
  const Value* operand = call.term(0).asValue();
  if (!operand) return;
  const Type& type = operand->type();
  const auto differs = [](const Dim& recorded, int64_t actual) {
    return recorded.isStatic() && recorded.size() != actual;
  };
  bool isOtherwise = type.strides && differs(type.storageOffset, x.offset);
  for (size_t axis = 0; type.strides && axis < std::min(type.strides->size(), x.rank()); ++axis)
    isOtherwise = isOtherwise || (x.dims[axis] > 1 && differs((*type.strides)[axis], x.strides[axis]));
  if (isOtherwise) failUnknown(cat("the storage around ", quote(operand->name())));
}

}  // namespace graphmatch::compute::aten
