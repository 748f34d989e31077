#include "frameworks/torch/dialect/kernels/arguments.h"

#include <algorithm>
#include <cmath>

#include "dialect/signature.h"
#include "frameworks/torch/dialect/names.h"
#include "frameworks/torch/dialect/promotion.h"

namespace graphmatch::compute::aten {
namespace {

std::pair<graphmatch::aten::Family, int> standingOf(const Datum& operand) {
  const Array& x = operand.asArray();
  const int tensorTier = x.rank() > 0 ? 2 : 1;
  return {graphmatch::aten::familyOf(x.dtype), operand.kind == Datum::Kind::Number ? 0 : tensorTier};
}

}  // namespace

std::string_view nameOfCall(const Call& call) {
  std::string_view name = graphmatch::aten::atenName(call.signature()->op);
  if (name.ends_with('_') && !name.ends_with("__")) name.remove_suffix(1);
  return name;
}

DType dtypeOr(Call& call, DType absent) {
  return call.has("dtype") ? dtypeNamed(call.text("dtype")).value_or(DType::Unknown) : absent;
}

DType defaultFloatOf(const Call& call) {
  const DType recorded = call.wants(0) ? call.node().result()->type().dtype : DType::Unknown;
  return isFloating(recorded) ? recorded : DType::F32;
}

DType floatFor(const Call& call, DType dtype) { return isFloating(dtype) ? dtype : defaultFloatOf(call); }

DType promotedDtypeOf(const Call& call, const Data& operands) {
  if (operands.empty()) fail("there are no operands");
  const auto isLower = [](const Datum& a, const Datum& b) { return standingOf(a) < standingOf(b); };
  const Datum& highest = *std::max_element(operands.begin(), operands.end(), isLower);
  if (highest.kind == Datum::Kind::Number && highest.asArray().isReal()) return defaultFloatOf(call);
  DType dtype = highest.asArray().dtype;
  for (const Datum& operand : operands) {
    if (standingOf(operand) != standingOf(highest)) continue;
    dtype = graphmatch::aten::commonDtype(dtype, operand.array.dtype);
    if (dtype == DType::Unknown) fail("no dtype holds both ", highest.array.spell(), " and ", operand.array.spell());
  }
  return dtype;
}

Array Promoted::factor(const Array& number) const {
  if (!isFloating(dtype)) return castTo(number, dtype);
  // PyTorch computes half precision in single.
  return wide(castTo(number, dtype == DType::F64 ? DType::F64 : DType::F32));
}

Promoted promote(Call& call, std::initializer_list<Key> keys, Integers integers) {
  Data given;
  for (const Key& key : keys) given.push_back(call.datum(key));
  Promoted promoted{promotedDtypeOf(call, given)};
  if (integers == Integers::BecomeFloats) promoted.dtype = floatFor(call, promoted.dtype);
  for (const Datum& operand : given) {
    const Array x =
        operand.kind == Datum::Kind::Number ? promoted.factor(operand.array) : castTo(operand.array, promoted.dtype);
    promoted.operands.push_back(x.isReal() ? wide(x) : x);
  }
  return promoted;
}

Array fillValueOf(Call& call, Key key, DType dtype) {
  const Datum value = call.datum(key);
  const double number = value.asArray().real();
  // PyTorch lets a small negative number wrap into an unsigned dtype.
  const double lowest = std::min(lowestOf(dtype), -highestOf(dtype));
  const bool isChecked =
      value.kind == Datum::Kind::Number && bitsOf(dtype) < 64 && dtype != DType::Bool && std::isfinite(number);
  if (isChecked && (number < lowest || number > highestOf(dtype))) fail(number, " does not fit ", nameOf(dtype));
  return reshape(castTo(value.array, dtype), {});
}

size_t dimOf(Call& call, const Array& x, Key key) { return axisIn(call.integer(key), std::max<size_t>(x.rank(), 1)); }

Axes dimsOf(Call& call, const Array& x, Key key) {
  const Axes axes = axesIn(call.integers(key), std::max<size_t>(x.rank(), 1));
  return x.rank() == 0 ? Axes() : axes;
}

Array forwardIndices(Call& call, Key key) {
  Array indices = call.tensor(key);
  requireNotNegative(indices);
  return indices;
}

Array atLeastVector(const Array& x) { return withTrailingAxes(x, 1); }
Array rankedLike(const Array& result, const Array& x) { return x.rank() == 0 ? reshape(result, {}) : result; }

}  // namespace graphmatch::compute::aten
