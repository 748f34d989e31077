#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <span>

#include "compute/datum.h"
#include "run/symbol_values.h"

namespace graphmatch {

/// Where random numbers lie.
struct Spread {
  double mean = 0;
  double deviation = 1;

  /// Of integers wider than a byte, which are mostly indices. Narrower ones take their whole range.
  int64_t leastInteger = 0;
  int64_t mostInteger = 1;

  double shareOfTrue = 0.5;

  /// If there are any, half of the elements are one of these. Random floats alone are never 0, nor tied.
  std::span<const double> landmarks;
};

/// Seeded inputs, which are the same on every machine.
class RandomInputs {
 public:
  explicit RandomInputs(uint64_t seed) : generator_(seed) {}

  compute::Array array(DType dtype, const compute::Dims& dims, const Spread& spread);

  /// Whether `type` says enough to make up a value.
  static bool canMake(const Type& type);

  /// A tensor, laid out as `type` records, or a number. Throws Failure unless `canMake(type)`.
  compute::Datum datum(const Type& type, SymbolValues& symbols, const Spread& spread);

 private:
  double bell();
  double uniform();
  std::optional<double> landmark(const Spread& spread);

  std::mt19937_64 generator_;
};

}  // namespace graphmatch
