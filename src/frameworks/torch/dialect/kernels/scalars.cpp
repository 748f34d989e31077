// Python's numbers in a graph: sizes, arithmetic on them, and assertions.
#include <cmath>

#include "frameworks/torch/dialect/kernels/arguments.h"
#include "frameworks/torch/dialect/kernels/storage.h"
#include "frameworks/torch/dialect/kernels/table.h"

namespace graphmatch::compute::aten {
namespace {

Datum integerNumber(int64_t number) { return Datum::number(Array::ofInteger(number)); }

Datum item(Call& call) {
  const Array x = call.tensor(0);
  if (x.isReal()) return Datum::number(Array::ofReal(x.real()));
  return x.dtype == DType::Bool ? Datum::number(Array::ofBool(x.integer() != 0)) : integerNumber(x.integer());
}

Datum strideOf(Call& call) {
  const Array x = call.tensor(0);
  requireRecordedLayout(call, x);
  return integerNumber(x.strides[axisIn(call.integer("dim"), x.rank())]);
}

Datum storageOffsetOf(Call& call) {
  requireRecordedLayout(call, call.tensor(0));
  return integerNumber(call.tensor(0).offset);
}

Array numberAt(Call& call, int position) {
  const Datum operand = call.datum(position);
  if (operand.kind != Datum::Kind::Number) failUnknown("this function of anything but numbers");
  return operand.array;
}

/// The two operands in one dtype. Bools stay bools only if `keepsBools`.
Arrays numberPair(Call& call, bool keepsBools = false) {
  const Array a = numberAt(call, 0);
  const Array b = numberAt(call, 1);
  if (keepsBools && a.dtype == b.dtype) return {a, b};
  const DType dtype = a.isReal() || b.isReal() ? DType::F64 : DType::I64;
  return {castTo(a, dtype), castTo(b, dtype)};
}

/// Python's integers do not wrap.
template <const Binary& Function>
Datum pythonArithmetic(Call& call) {
  const Arrays x = numberPair(call);
  Array exact = map(Function, x[0], x[1]);
  const double rough = Function.real(x[0].real(), x[1].real());
  if (!exact.isReal() && std::abs(rough) > 0x1p63) failUnknown("integers beyond 64 bits");
  const bool becomesFloat = &Function == &kPower && x[1].real() < 0;
  return Datum::number(becomesFloat ? Array::ofReal(rough) : exact);
}

template <const Binary& Function>
Datum pythonBits(Call& call) {
  const Arrays x = numberPair(call, true);
  return Datum::number(map(Function, x[0], x[1]));
}

Datum trueDivide(Call& call) {
  const Arrays x = numberPair(call);
  if (x[1].real() == 0) fail("a number is divided by zero");
  return Datum::number(wide(x[0]) / wide(x[1]));
}

template <Relation Kind>
Datum pythonComparison(Call& call) {
  const Arrays x = numberPair(call);
  return Datum::number(compare(x[0], Kind, x[1]));
}

template <const Unary& Function>
Datum sameKind(Call& call) {
  return Datum::number(map(Function, accumulable(numberAt(call, 0))));
}

template <const Unary& Function>
Datum toInteger(Call& call) {
  return Datum::number(castTo(sameKind<Function>(call).array, DType::I64));
}

Datum assertTrue(Call& call) {
  const std::string_view message = call.text("assert_msg", "it has no message");
  if (!call.flag(0)) fail("an assertion of the model fails: ", printable(message));
  return {};
}

Datum assertInRange(Call& call) {
  const double lowest = call.real("min", nameOfCall(call).ends_with("for_size") ? 0 : -kInfinity);
  const double highest = call.real("max", kInfinity);
  if (call.real(0) < lowest || call.real(0) > highest)
    fail(call.integer(0), " lies outside the range that the model asserts");
  return {};
}

/// Strides and devices are not among the numbers.
Datum assertMetadata(Call& call) {
  call.ignore("stride");
  const Array x = call.tensor(0);
  if (call.has("size")) requireDims(x, call.integers("size"));
  if (dtypeOr(call, x.dtype) != x.dtype) fail("the model asserts ", call.text("dtype"), ", and has ", x.spell());
  return {};
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kScalars[] = {
    {"item _local_scalar_dense", item},
    {"sym_size.int", [](Call& call) { return integerNumber(call.tensor(0).size(call.integer("dim"))); }},
    {"sym_numel", [](Call& call) { return integerNumber(call.tensor(0).count()); }},
    {"sym_stride.int", strideOf},
    {"sym_storage_offset", storageOffsetOf},
    {"sym_is_contiguous",
     [](Call& call) { return Datum::number(Array::ofBool(isInMemoryFormat(call, call.tensor(0)))); }},
    {"_assert_scalar _assert_async _assert_async.msg", assertTrue},
    {"sym_constrain_range sym_constrain_range_for_size", assertInRange},
    {"_assert_tensor_metadata", assertMetadata},

    {"_operator.add", pythonArithmetic<kAdd>},
    {"_operator.sub", pythonArithmetic<kSubtract>},
    {"_operator.mul", pythonArithmetic<kMultiply>},
    {"_operator.floordiv", pythonArithmetic<kFloorDivide>},
    {"_operator.mod", pythonArithmetic<kFloorRemainder>},
    {"_operator.pow", pythonArithmetic<kPower>},
    {"torch.sym_min", pythonArithmetic<kMinimum>},
    {"torch.sym_max", pythonArithmetic<kMaximum>},
    {"_operator.truediv", trueDivide},
    {"_operator.and_", pythonBits<kBitAnd>},
    {"_operator.or_", pythonBits<kBitOr>},
    {"_operator.eq", pythonComparison<Relation::Equal>},
    {"_operator.ne", pythonComparison<Relation::Unequal>},
    {"_operator.lt", pythonComparison<Relation::Less>},
    {"_operator.le", pythonComparison<Relation::LessOrEqual>},
    {"_operator.gt", pythonComparison<Relation::Greater>},
    {"_operator.ge", pythonComparison<Relation::GreaterOrEqual>},
    {"_operator.neg", sameKind<kNegate>},
    {"_operator.abs", sameKind<kAbs>},
    {"_operator.pos", [](Call& call) { return Datum::number(accumulable(numberAt(call, 0))); }},
    {"math.floor", toInteger<kFloor>},
    {"math.ceil", toInteger<kCeil>},
    {"math.trunc torch.sym_int", toInteger<kTruncate>},
    {"torch.sym_float", [](Call& call) { return Datum::number(wide(numberAt(call, 0))); }},
    {"torch.sym_sqrt torch._sym_sqrt math.sqrt",
     [](Call& call) { return Datum::number(map(kSqrt, wide(numberAt(call, 0)))); }},
    {"torch.sym_not _operator.not_", [](Call& call) { return Datum::number(logicalNot(numberAt(call, 0))); }},
    {"torch.sym_ite",
     [](Call& call) { return Datum::number(where(numberAt(call, 0), numberAt(call, 1), numberAt(call, 2))); }},
};

}  // namespace

KernelRows scalarKernels() { return kScalars; }

}  // namespace graphmatch::compute::aten
