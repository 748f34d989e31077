#include "compute/elementwise.h"

#include <algorithm>
#include <compare>

#include "base/failure.h"
#include "compute/functions.h"
#include "compute/rounding.h"
#include "compute/rows.h"
#include "compute/views.h"

namespace graphmatch::compute {
namespace {

[[noreturn]] void failForDtype(DType dtype) { failUnknown(cat("this operator for ", nameOf(dtype))); }

bool holds(Relation relation, std::partial_ordering order) {
  switch (relation) {
    case Relation::Equal: return std::is_eq(order);
    case Relation::Unequal: return std::is_neq(order);
    case Relation::Less: return std::is_lt(order);
    case Relation::LessOrEqual: return std::is_lteq(order);
    case Relation::Greater: return std::is_gt(order);
    case Relation::GreaterOrEqual: return std::is_gteq(order);
  }
  return false;
}

}  // namespace

Binary::OnCells Binary::onCellsOf(DType dtype) const {
  if (isFloating(dtype) ? !real : !integer) failForDtype(dtype);
  if (isFloating(dtype)) return [](const Binary& f, Cell a, Cell b) { return Cell{.real = f.real(a.real, b.real)}; };
  if (dtype == DType::U64 && unsigned64) {
    return [](const Binary& f, Cell a, Cell b) {
      return Cell{.integer = static_cast<int64_t>(f.unsigned64(a.integer, b.integer))};
    };
  }
  return [](const Binary& f, Cell a, Cell b) { return Cell{.integer = f.integer(a.integer, b.integer)}; };
}

Array mapReals(const Array& x, absl::FunctionRef<double(double)> function) {
  requireReal(x);
  Array result = Array::zeros(x.dtype, x.dims);
  forEachCell(result, x, [&](Cell& out, const Cell& in) { out.real = function(in.real); });
  roundInPlace(result);
  return result;
}

Array map(const Unary& function, const Array& x) {
  if (x.isReal() ? !function.real : !function.integer) failForDtype(x.dtype);
  if (x.isReal()) return mapReals(x, function.real);
  Array result = Array::zeros(x.dtype, x.dims);
  forEachCell(result, x, [&](Cell& out, const Cell& in) {
    // A u64 from 2^63 on looks negative. That is harmless only to a function of bits, which takes no floats.
    if (x.dtype == DType::U64 && in.integer < 0 && function.real) failUnknown("this operator for a u64 above 2^63");
    out.integer = function.integer(in.integer);
  });
  roundInPlace(result);
  return result;
}

Array map(const Binary& function, const Array& a, const Array& b) {
  requireSameDtype(a, b);
  const Binary::OnCells apply = function.onCellsOf(a.dtype);
  Array result = Array::zeros(a.dtype, broadcastDims(a.dims, b.dims));
  forEachCell(result, broadcastTo(a, result.dims), broadcastTo(b, result.dims),
              [&](Cell& out, const Cell& x, const Cell& y) { out = apply(function, x, y); });
  roundInPlace(result);
  return result;
}

Array compare(const Array& a, Relation relation, const Array& b) {
  requireSameDtype(a, b);
  const bool isReal = a.isReal();
  const bool isU64 = a.dtype == DType::U64;
  const auto orderOf = [&](const Cell& x, const Cell& y) -> std::partial_ordering {
    if (isReal) return x.real <=> y.real;
    return isU64 ? static_cast<uint64_t>(x.integer) <=> static_cast<uint64_t>(y.integer) : x.integer <=> y.integer;
  };
  Array result = Array::zeros(DType::Bool, broadcastDims(a.dims, b.dims));
  forEachCell(result, broadcastTo(a, result.dims), broadcastTo(b, result.dims),
              [&](Cell& out, const Cell& x, const Cell& y) { out.integer = holds(relation, orderOf(x, y)) ? 1 : 0; });
  return result;
}

Array compare(const Array& a, Relation relation, double b) { return compare(a, relation, scalarOf(b, a.dtype)); }

Array isNan(const Array& x) { return compare(x, Relation::Unequal, x); }
Array isInfinite(const Array& x) { return compare(map(kAbs, wide(x)), Relation::Equal, kInfinity); }
Array logicalNot(const Array& x) { return compare(x, Relation::Equal, 0); }

Array where(const Array& condition, const Array& a, const Array& b) {
  requireSameDtype(a, b);
  Array result = Array::zeros(a.dtype, broadcastDims(broadcastDims(a.dims, b.dims), condition.dims));
  const Array flags = broadcastTo(castTo(condition, DType::Bool), result.dims);
  const Array chosen = broadcastTo(a, result.dims);
  const Array others = broadcastTo(b, result.dims);
  forEachRow({&result, &flags, &chosen, &others}, [](const Row& row) {
    for (int64_t i = 0; i < row.length; ++i) row.at(0, i) = row.at(row.at(1, i).integer != 0 ? 2 : 3, i);
  });
  return result;
}

Array fillWhere(const Array& x, const Array& condition, double number) {
  return where(condition, scalarOf(number, x.dtype), x);
}

Array clamp(const Array& x, double low, double high) {
  if (x.isReal()) return mapReals(x, [=](double number) { return std::min(std::max(number, low), high); });
  return map(kMinimum, map(kMaximum, x, scalarOf(low, x.dtype)), scalarOf(high, x.dtype));
}

Array operator+(const Array& a, const Array& b) { return map(kAdd, a, b); }
Array operator-(const Array& a, const Array& b) { return map(kSubtract, a, b); }
Array operator*(const Array& a, const Array& b) { return map(kMultiply, a, b); }
Array operator/(const Array& a, const Array& b) { return map(kDivide, a, b); }
Array operator+(const Array& a, double b) { return a + scalarOf(b, a.dtype); }
Array operator-(const Array& a, double b) { return a - scalarOf(b, a.dtype); }
Array operator*(const Array& a, double b) { return a * scalarOf(b, a.dtype); }
Array operator/(const Array& a, double b) { return a / scalarOf(b, a.dtype); }
Array operator-(const Array& x) { return map(kNegate, x); }

}  // namespace graphmatch::compute
