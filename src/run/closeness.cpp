#include "run/closeness.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "compute/functions.h"
#include "compute/rounding.h"
#include "compute/rows.h"

namespace graphmatch {
namespace {

using compute::Array;
using compute::Cell;
using compute::Datum;

// The other side may round this many times worse than the expected one.
constexpr double kNoiseFactor = 4;

// One wild element, such as in a row that a mask hides, must not excuse all others. Relative to the tolerance.
constexpr double kMostSharedNoise = 25;

constexpr int64_t kElementsPerTie = 100;

constexpr int kElementDigits = 7;
constexpr int kErrorDigits = 3;

/// NaN equals NaN, and is infinitely far from all else.
double distanceBetween(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b) : compute::kInfinity;
}

/// The median magnitude in a sample of the finite elements that are not 0. A mean would follow the huge numbers of a
/// mask.
double medianSize(const Array& x) {
  constexpr int64_t kSampleSize = 1 << 14;
  const int64_t step = (x.count() / kSampleSize) | 1;
  std::vector<double> sizes;
  int64_t index = 0;
  forEachCell(x, [&](const Cell& cell) {
    if (cell.real == 0 || !std::isfinite(cell.real)) return;
    if (index % step == 0) sizes.push_back(std::abs(cell.real));
    ++index;
  });
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + (std::ssize(sizes) - 1) / 2;
  std::nth_element(sizes.begin(), middle, sizes.end());
  return *middle;
}

std::string spellElement(const Cell& cell, const Array& of) {
  return of.isReal() ? formatDouble(cell.real, kElementDigits) : cat(cell.integer);
}

/// Gathers the verdicts on the elements of two arrays, in row-major order.
class ElementVerdicts {
 public:
  explicit ElementVerdicts(const Array& expected) : expected_(expected) {}

  void add(const Cell& expected, const Cell& actual, double error, bool agrees) {
    closeness_.largestError = std::max(closeness_.largestError, error);
    if (expected_.isReal() && std::isfinite(expected.real))
      closeness_.largestSize = std::max(closeness_.largestSize, std::abs(expected.real));
    const bool isNumber = !expected_.isReal() || !std::isnan(expected.real);
    closeness_.sawNumbers = closeness_.sawNumbers || isNumber;
    closeness_.differsAtNumber = closeness_.differsAtNumber || (isNumber && !agrees);
    if (!agrees) {
      if (wrongCount_ == 0 || error > worst_.error) worst_ = {index_, error, expected, actual};
      ++wrongCount_;
    }
    ++index_;
  }

  Closeness result() {
    if (wrongCount_ == 0) return closeness_;
    compute::Dims place = compute::rowMajorStrides(expected_.dims);
    for (size_t axis = 0; axis < place.size(); ++axis) place[axis] = worst_.index / place[axis] % expected_.dims[axis];
    closeness_.difference =
        cat(wrongCount_, " of ", counted(index_, "element"), wrongCount_ == 1 ? " differs" : " differ", ", by up to ",
            formatDouble(worst_.error, kErrorDigits), ": at ", compute::spellDims(place), ", ",
            spellElement(worst_.expected, expected_), " became ", spellElement(worst_.actual, expected_));
    return closeness_;
  }

 private:
  struct Element {
    int64_t index = 0;
    double error = 0;
    Cell expected{};
    Cell actual{};
  };

  const Array& expected_;
  Closeness closeness_;
  Element worst_;
  int64_t index_ = 0;
  int64_t wrongCount_ = 0;
};

Closeness compareIntegers(const Array& expected, const Array& actual) {
  ElementVerdicts verdicts(expected);
  forEachCell(expected, actual, [&](const Cell& a, const Cell& b) {
    const uint64_t distance = static_cast<uint64_t>(std::max(a.integer, b.integer)) - std::min(a.integer, b.integer);
    verdicts.add(a, b, static_cast<double>(distance), distance == 0);
  });
  return verdicts.result();
}

Closeness compareFloats(const Array& expected, const Array& actual, double tolerance, const Array& unrounded,
                        double slack) {
  const double median = medianSize(expected);
  double sharedNoise = 0;
  forEachCell(expected, unrounded, [&](const Cell& rounded, const Cell& exact) {
    const double noise = distanceBetween(rounded.real, exact.real);
    if (noise <= kMostSharedNoise * tolerance * median) sharedNoise = std::max(sharedNoise, noise);
  });
  ElementVerdicts verdicts(expected);
  forEachCell(expected, actual, unrounded, [&](const Cell& a, const Cell& b, const Cell& exact) {
    const double ownNoise = distanceBetween(a.real, exact.real);
    const double noise = std::isfinite(ownNoise) ? std::max(ownNoise, sharedNoise) : sharedNoise;
    const auto isNear = [&](double reference) {
      const double size = std::isfinite(reference) ? std::abs(reference) : 0;
      return distanceBetween(reference, b.real) <= tolerance * (size + median) + kNoiseFactor * noise + slack;
    };
    verdicts.add(a, b, distanceBetween(a.real, b.real), isNear(a.real) || isNear(exact.real));
  });
  return verdicts.result();
}

std::string spellForm(const Datum& datum) {
  if (datum.kind == Datum::Kind::Sequence) return cat("a sequence of ", counted(datum.items.size(), "item"));
  return datum.isNone() ? "None" : datum.array.spell();
}

}  // namespace

void Closeness::include(const Closeness& part, std::string_view place) {
  const bool tellsMore = difference.empty() || (part.differsAtNumber && !differsAtNumber);
  if (tellsMore && !part.difference.empty()) difference = cat(place, part.difference);
  largestError = std::max(largestError, part.largestError);
  largestSize = std::max(largestSize, part.largestSize);
  sawNumbers = sawNumbers || part.sawNumbers;
  differsAtNumber = differsAtNumber || part.differsAtNumber;
}

double toleranceFor(DType dtype) {
  switch (dtype) {
    case DType::F64: return 1e-6;
    case DType::F32: return 1e-4;
    case DType::F16: return 5e-3;
    case DType::BF16: return 4e-2;
    default: return 0;
  }
}

Closeness compareResults(const Datum& expected, const Datum& actual, std::optional<double> tolerance,
                         const Datum* unrounded, double slack) {
  if (spellForm(expected) != spellForm(actual))
    return {compute::kInfinity, cat(spellForm(expected), " became ", spellForm(actual)), true, true};
  if (!unrounded || spellForm(*unrounded) != spellForm(expected)) unrounded = &expected;
  Closeness all;
  for (size_t i = 0; i < expected.items.size(); ++i) {
    const Closeness item = compareResults(expected.items[i], actual.items[i], tolerance, &unrounded->items[i], slack);
    all.include(item, cat("in item ", i, ", "));
  }
  if (!expected.array.buffer) return all;
  if (!expected.array.isReal()) return compareIntegers(expected.array, actual.array);
  return compareFloats(expected.array, actual.array, tolerance.value_or(toleranceFor(expected.array.dtype)),
                       unrounded->array, slack);
}

bool differOnlyAtTies(const Array& expected, const Array& actual) {
  if (expected.dtype != DType::U8 && expected.dtype != DType::I8) return false;
  if (!expected.buffer || !actual.buffer || actual.dtype != expected.dtype || actual.dims != expected.dims)
    return false;
  int64_t steps = 0;
  int64_t largest = 0;
  forEachCell(expected, actual, [&](const Cell& a, const Cell& b) {
    steps += std::abs(a.integer - b.integer);
    largest = std::max(largest, std::abs(a.integer - b.integer));
  });
  return largest <= 1 && steps * kElementsPerTie <= expected.count();
}

}  // namespace graphmatch
