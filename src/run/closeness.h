#pragma once

#include <optional>
#include <string>

#include "compute/datum.h"

// Whether two results are the same but for rounding.
namespace graphmatch {

/// The relative difference that rounding in `dtype`, and a constant that was typed with a few digits, can explain.
double toleranceFor(DType dtype);

struct Closeness {
  double largestError = 0;
  std::string difference;        ///< Empty if the two agree.
  bool sawNumbers = false;       ///< Whether any expected element was not NaN.
  bool differsAtNumber = false;  ///< Whether they disagree elsewhere than at an expected NaN.
  double largestSize = 0;        ///< Of the expected floats that are finite.

  /// Takes in how close a part is. `place` goes before its difference.
  void include(const Closeness& part, std::string_view place);
};

/// Integers must be equal. A float may be off by `tolerance` times the sum of its size and the median size, and by
/// default the tolerance is that of its dtype.
///
/// `unrounded` may be null. It is what the expected side gives without any rounding, so its distance from `expected` is
/// that side's own error, of which the other side may have a few times as much. Each float may be off by `slack` more.
Closeness compareResults(const compute::Datum& expected, const compute::Datum& actual, std::optional<double> tolerance,
                         const compute::Datum* unrounded = nullptr, double slack = 0);

/// Whether two arrays of 8-bit integers are equal but for a step in at most one element of 100. That happens when both
/// are quantised from floats that differ by rounding, since a few of those lie at a tie.
bool differOnlyAtTies(const compute::Array& expected, const compute::Array& actual);

}  // namespace graphmatch
