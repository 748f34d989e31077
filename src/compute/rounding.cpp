#include "compute/rounding.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "base/failure.h"
#include "compute/rows.h"
#include "ir/elements.h"

namespace graphmatch::compute {
namespace {

thread_local bool keepsDoubles = false;

/// A float of at most 8 bits, as a table.
struct TinyFloat {
  std::vector<double> magnitudes;  ///< The finite ones, which ascend with their codes.
  std::vector<double> numbers;     ///< By code.
};

double decodeTiny(DType dtype, int code) {
  const auto byte = static_cast<char>(code);
  return loadReal(dtype, &byte, 0);
}

const TinyFloat& tinyFloatOf(DType dtype) {
  thread_local std::map<DType, TinyFloat> tables;
  TinyFloat& table = tables[dtype];
  if (!table.numbers.empty()) return table;
  for (int code = 0; code < 1 << bitsOf(dtype); ++code) table.numbers.push_back(decodeTiny(dtype, code));
  const auto isOther = [](double number) { return !std::isfinite(number) || std::signbit(number); };
  table.magnitudes.assign(table.numbers.begin(), std::find_if(table.numbers.begin(), table.numbers.end(), isOther));
  return table;
}

/// The position of the magnitude nearest to `size`, or the number of magnitudes if it overflows.
size_t nearestMagnitude(const std::vector<double>& magnitudes, double size) {
  const size_t above = std::lower_bound(magnitudes.begin(), magnitudes.end(), size) - magnitudes.begin();
  if (above == 0) return 0;
  const double low = magnitudes[above - 1];
  const double high = above < magnitudes.size() ? magnitudes[above] : 2 * low - magnitudes[above - 2];
  if (size - low == high - size) return above % 2 == 0 ? above : above - 1;
  return size - low < high - size ? above - 1 : above;
}

bool isUnsigned(DType dtype) { return nameOf(dtype).starts_with('u'); }

void wrapIntegers(const Array& fresh) {
  const int unused = 64 - bitsOf(fresh.dtype);
  const bool hasSign = !isUnsigned(fresh.dtype);
  forEachCell(fresh, [&](Cell& cell) {
    const uint64_t high = static_cast<uint64_t>(cell.integer) << unused;
    cell.integer = hasSign ? static_cast<int64_t>(high) >> unused : static_cast<int64_t>(high >> unused);
  });
}

int64_t wholePartOf(double number, DType dtype) {
  if (dtype == DType::U64 && number >= 0 && number < 0x1p64) return static_cast<int64_t>(static_cast<uint64_t>(number));
  if (number >= -0x1p63 && number < 0x1p63) return static_cast<int64_t>(number);
  // No framework defines it. This is what x86 gives, and models compute such numbers only to discard them.
  return dtype == DType::I32 ? INT32_MIN : INT64_MIN;
}

void convertCells(const Array& to, const Array& from) {
  const DType dtype = to.dtype;
  if (to.isReal() == from.isReal()) {
    forEachCell(to, from, [](Cell& out, const Cell& in) { out = in; });
  } else if (dtype == DType::Bool) {
    forEachCell(to, from, [](Cell& out, const Cell& in) { out.integer = in.real != 0 ? 1 : 0; });
  } else if (from.isReal()) {
    forEachCell(to, from, [&](Cell& out, const Cell& in) { out.integer = wholePartOf(in.real, dtype); });
  } else if (from.dtype == DType::U64) {
    forEachCell(to, from,
                [](Cell& out, const Cell& in) { out.real = static_cast<double>(static_cast<uint64_t>(in.integer)); });
  } else {
    forEachCell(to, from, [](Cell& out, const Cell& in) { out.real = static_cast<double>(in.integer); });
  }
}

}  // namespace

uint8_t nearestCodeOf(DType dtype, double number) {
  const TinyFloat& table = tinyFloatOf(dtype);
  const auto codeWhere = [&](auto test) {
    return static_cast<size_t>(std::find_if(table.numbers.begin(), table.numbers.end(), test) - table.numbers.begin());
  };
  const size_t missing = table.numbers.size();
  const size_t negative = std::signbit(number) && dtype != DType::F8E8M0 ? missing / 2 : 0;
  if (!std::isnan(number)) {
    const size_t code = nearestMagnitude(table.magnitudes, std::abs(number));
    // Some formats use the code of a negative zero for NaN.
    if (code < table.magnitudes.size()) return std::isnan(table.numbers[code + negative]) ? code : code + negative;
    const size_t infinity = codeWhere([](double other) { return std::isinf(other); });
    if (infinity != missing) return infinity + negative;
  }
  const size_t nan = codeWhere([](double other) { return std::isnan(other); });
  return nan != missing ? nan : table.magnitudes.size() - 1 + negative;
}

void roundInPlace(const Array& fresh) {
  const DType dtype = fresh.dtype;
  if (dtype == DType::Bool) {
    forEachCell(fresh, [](Cell& cell) { cell.integer = cell.integer != 0 ? 1 : 0; });
  } else if (bitsOf(dtype) == 64) {
    return;
  } else if (!fresh.isReal()) {
    wrapIntegers(fresh);
  } else if (bitsOf(dtype) <= 8) {
    forEachCell(fresh, [&](Cell& cell) { cell.real = decodeTiny(dtype, nearestCodeOf(dtype, cell.real)); });
  } else if (dtype == DType::F32 && !keepsDoubles) {
    forEachCell(fresh, [](Cell& cell) { cell.real = static_cast<float>(cell.real); });
  } else if (!keepsDoubles) {
    forEachCell(fresh, [&](Cell& cell) { cell.real = roundedTo(dtype, cell.real); });
  }
}

Array castTo(const Array& x, DType dtype) {
  if (x.dtype == dtype || dtype == (x.isReal() ? DType::F64 : DType::I64)) {
    Array same = x;
    same.dtype = dtype;
    return same;
  }
  Array result = Array::zeros(dtype, x.dims);
  convertCells(result, x);
  roundInPlace(result);
  return result;
}

double highestOf(DType dtype) {
  switch (dtype) {
    case DType::Bool: return 1;
    case DType::F16: return 0x1.ffcp15;
    case DType::BF16: return 0x1.fep127;
    case DType::F32: return std::numeric_limits<float>::max();
    case DType::F64: return std::numeric_limits<double>::max();
    default: break;
  }
  if (isFloating(dtype)) return tinyFloatOf(dtype).magnitudes.back();
  const double end = std::ldexp(1.0, isUnsigned(dtype) ? bitsOf(dtype) : bitsOf(dtype) - 1);
  return std::floor(std::nextafter(end, 0.0));
}

double lowestOf(DType dtype) {
  if (dtype == DType::Bool || isUnsigned(dtype)) return 0;
  return isFloating(dtype) ? -highestOf(dtype) : -std::ldexp(1.0, bitsOf(dtype) - 1);
}

WithoutRounding::WithoutRounding() : outer_(std::exchange(keepsDoubles, true)) {}
WithoutRounding::~WithoutRounding() { keepsDoubles = outer_; }

}  // namespace graphmatch::compute
