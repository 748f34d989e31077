#include "pattern/elements.h"

#include "base/status.h"
#include "ir/spelling.h"
#include "pattern/tensor_math.h"

namespace graphmatch {

absl::Status notStatic(const Term& size) {
  return size.text().empty() ? invalid("a size is unknown")
                             : invalid("the size ", printable(size.text()), " is symbolic");
}

absl::Status notConstant(const Term& value) {
  return absl::FailedPreconditionError(cat(spell(value), " is not known at rewrite time"));
}

absl::StatusOr<std::vector<Term>> elementsOf(const Tensor& tensor) {
  std::vector<Term> elements;
  if (isFloating(tensor.dtype)) {
    GM_ASSIGN_OR_RETURN(const std::vector<double> numbers, numbersOf(tensor));
    for (const double number : numbers) elements.push_back(Term::floating(number));
  } else {
    GM_ASSIGN_OR_RETURN(const std::vector<int64_t> numbers, tensor.toInts());
    for (const int64_t number : numbers) {
      elements.push_back(tensor.dtype == DType::Bool ? Term::boolean(number != 0) : Term::integer(number));
    }
  }
  return elements;
}

}  // namespace graphmatch
