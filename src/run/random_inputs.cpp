#include "run/random_inputs.h"

#include <algorithm>

#include "base/failure.h"
#include "compute/rounding.h"
#include "compute/rows.h"
#include "compute/views.h"

namespace graphmatch {

/// The sum of three uniform numbers has a deviation of 1, and unlike the standard distributions a fixed algorithm.
double RandomInputs::bell() {
  constexpr int kBits = 21;
  constexpr uint64_t kMask = (uint64_t{1} << kBits) - 1;
  const uint64_t bits = generator_();
  const uint64_t total = (bits & kMask) + (bits >> kBits & kMask) + (bits >> 2 * kBits & kMask);
  return 2 * static_cast<double>(total) / kMask - 3;
}

double RandomInputs::uniform() { return static_cast<double>(generator_()) * 0x1p-64; }

std::optional<double> RandomInputs::landmark(const Spread& spread) {
  if (spread.landmarks.empty() || generator_() % 2 == 0) return std::nullopt;
  return spread.landmarks[generator_() % spread.landmarks.size()];
}

compute::Array RandomInputs::array(DType dtype, const compute::Dims& dims, const Spread& spread) {
  compute::Array numbers = compute::Array::zeros(dtype, dims);
  if (numbers.isReal()) {
    forEachCell(numbers, [&](compute::Cell& cell) {
      const std::optional<double> special = landmark(spread);
      cell.real = special ? *special : spread.mean + spread.deviation * bell();
    });
    roundInPlace(numbers);
    return numbers;
  }
  if (dtype == DType::Bool) {
    forEachCell(numbers, [&](compute::Cell& cell) { cell.integer = uniform() < spread.shareOfTrue ? 1 : 0; });
    return numbers;
  }
  const bool isNarrow = bitsOf(dtype) <= 8;
  const auto lowest = static_cast<int64_t>(compute::lowestOf(dtype));
  const int64_t least = isNarrow ? lowest : std::max(spread.leastInteger, lowest);
  const int64_t most = isNarrow ? static_cast<int64_t>(compute::highestOf(dtype)) : spread.mostInteger;
  forEachCell(numbers, [&](compute::Cell& cell) {
    const std::optional<double> special = landmark(spread);
    cell.integer = special ? std::clamp(static_cast<int64_t>(*special), least, most)
                           : least + static_cast<int64_t>(generator_() % (most - least + 1));
  });
  return numbers;
}

bool RandomInputs::canMake(const Type& type) {
  return type.isScalar() || (type.isTensor() && type.shape && type.dtype != DType::Unknown);
}

compute::Datum RandomInputs::datum(const Type& type, SymbolValues& symbols, const Spread& spread) {
  if (!canMake(type))
    failWith(absl::FailedPreconditionError(cat("its type is only known as ", printable(type.toString()))));
  if (type.isTensor()) return packedLike(array(type.dtype, symbols.choose(type.shape.value_or(Shape())), spread), type);
  if (type.kind == Type::Kind::Int)
    return compute::Datum::number(compute::Array::ofInteger(symbols.choose(type.scalar)));
  return compute::Datum::number(array(type.kind == Type::Kind::Bool ? DType::Bool : DType::F64, {}, spread));
}

}  // namespace graphmatch
