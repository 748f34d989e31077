#include "compute/datum.h"

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/tensors.h"
#include "ir/spelling.h"

namespace graphmatch::compute {

Datum::Datum() = default;
Datum::Datum(Array tensor) : kind(Kind::Tensor), array(std::move(tensor)) {}
Datum::Datum(const Datum& other) = default;
Datum::Datum(Datum&& other) noexcept = default;
Datum& Datum::operator=(const Datum& other) = default;
Datum& Datum::operator=(Datum&& other) noexcept = default;
Datum::~Datum() = default;

Datum Datum::number(Array scalar) {
  Datum datum(std::move(scalar));
  datum.kind = Kind::Number;
  return datum;
}

Datum Datum::sequence(Data items) {
  // Each reader of a sequence copies its list of items.
  Budget::spendSteps(static_cast<double>(items.size()) * kStepsPerCall / 2);
  Datum datum = several(std::move(items));
  datum.kind = Kind::Sequence;
  return datum;
}

Datum Datum::several(Data results) {
  Datum datum;
  datum.kind = Kind::Several;
  datum.items = std::move(results);
  return datum;
}

Datum Datum::ofLiteral(const Term& literal) {
  switch (literal.kind()) {
    case Term::Kind::None: return {};
    case Term::Kind::Bool: return number(Array::ofBool(literal.asBool()));
    case Term::Kind::Int: return number(Array::ofInteger(literal.asInt()));
    case Term::Kind::Float: return number(Array::ofReal(literal.asFloat()));
    case Term::Kind::Tensor: return arrayOf(*literal.asTensor());
    default: failUnknown(cat(quote(spell(literal)), " as a number or a tensor"));
  }
}

const Array& Datum::asArray() const {
  if (kind != Kind::Tensor && kind != Kind::Number)
    fail("expected a tensor, found ", isNone() ? "nothing" : "a sequence");
  return array;
}

const Data& Datum::asSequence() const {
  if (kind != Kind::Sequence) fail("expected a sequence, found ", isNone() ? "nothing" : array.spell());
  return items;
}

Arrays arraysOf(const Data& data) {
  Arrays arrays;
  arrays.reserve(data.size());
  for (const Datum& datum : data) arrays.push_back(datum.asArray());
  return arrays;
}

}  // namespace graphmatch::compute
