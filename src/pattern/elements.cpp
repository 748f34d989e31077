#include "pattern/elements.h"

#include "base/failure.h"
#include "compute/recipe.h"
#include "compute/recipe_storage.h"
#include "compute/rounding.h"
#include "compute/rows.h"
#include "ir/spelling.h"

namespace graphmatch {

absl::Status notStatic(const Term& size) {
  return size.text().empty() ? invalid("a size is unknown")
                             : invalid("the size ", printable(size.text()), " is symbolic");
}

absl::Status notConstant(const Term& value) {
  return absl::FailedPreconditionError(cat(spell(value), " is not known at rewrite time"));
}

absl::StatusOr<std::vector<Term>> elementsOf(const Tensor& tensor) {
  return guarded([&]() -> absl::StatusOr<std::vector<Term>> {
    // The matcher reads very many small constants, which need none of the machinery for recipes.
    const bool isComputed = compute::Recipe::of(tensor) != nullptr;
    std::vector<Term> elements;
    if (isFloating(tensor.dtype)) {
      for (const double number : isComputed ? compute::exactArray(tensor).reals() : orFail(tensor.toDoubles()))
        elements.push_back(Term::floating(number));
      return elements;
    }
    for (const int64_t number : isComputed ? compute::exactArray(tensor).integers() : orFail(tensor.toInts()))
      elements.push_back(tensor.dtype == DType::Bool ? Term::boolean(number != 0) : Term::integer(number));
    return elements;
  });
}

Tensor tensorOfNumber(const Term& number) {
  if (number.is(Term::Kind::Float)) return compute::exactTensor(compute::Array::ofReal(number.asFloat()), DType::F32);
  return compute::exactTensor(compute::Array::ofInteger(number.asInt()), DType::I64);
}

compute::Array asReals(const compute::Array& numbers) {
  if (numbers.isReal()) return numbers;
  compute::Array reals = wide(numbers);
  forEachCell(numbers, reals, [](const compute::Cell& exact, const compute::Cell& cell) {
    if (cell.real >= 0x1p63 || static_cast<int64_t>(cell.real) != exact.integer)
      fail("the integer ", exact.integer, " is too large to compute with as a float");
  });
  return reals;
}

}  // namespace graphmatch
