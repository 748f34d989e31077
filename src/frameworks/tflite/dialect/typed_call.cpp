#include "frameworks/tflite/dialect/typed_call.h"

#include "base/failure.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::tflite {

void failAsUnknown() { failWith(absl::FailedPreconditionError("unknown")); }

int64_t numberOf(const Size& size) {
  const std::optional<int64_t> number = size.number();
  if (!number) failAsUnknown();
  return *number;
}

Size unify(const Size& a, const Size& b) {
  if (a.number() && b.number() && !a.is(b)) fail("the sizes ", numberOf(a), " and ", numberOf(b), " differ");
  return b.number() || !a.isKnown() || a.mentionsMadeUpSymbol() ? b : a;
}

const Term& TypedCall::term(std::string_view name) const {
  const Term* found = operators_.argumentOf(node_, name);
  if (!found) failAsUnknown();
  return *found;
}

bool TypedCall::has(std::string_view name) const {
  const Term* found = operators_.argumentOf(node_, name);
  return found && !found->isNone();
}

const Value& TypedCall::operand(std::string_view name) const {
  const Value* value = term(name).asValue();
  if (!value) failAsUnknown();
  return *value;
}

Sizes TypedCall::sizesOf(const Value& value) {
  const std::optional<Shape>& shape = value.type().shape;
  if (!shape) failAsUnknown();
  Sizes sizes;
  for (const Dim& dim : *shape) sizes.push_back(Size::parse(dim, {}));
  return sizes;
}

Sizes TypedCall::sizes(std::string_view name, size_t rank) const {
  Sizes found = sizes(name);
  if (found.size() != rank) fail(name, " must have ", counted(rank, "axis", "axes"), ", not ", found.size());
  return found;
}

Sizes TypedCall::contentOf(const Value& value) const {
  if (const auto known = contents_.find(&value); known != contents_.end()) return known->second;
  const int64_t count = numberOf(productOf(sizesOf(value)));
  if (count > 2 * int64_t{limits::kRank} || !isInteger(value.type().dtype) || value.type().quantisation)
    failAsUnknown();
  if (!value.constant()) return Sizes(count);
  const absl::StatusOr<std::vector<int64_t>> numbers = value.constant()->toInts();
  return numbers.ok() ? Sizes(numbers->begin(), numbers->end()) : Sizes(count);
}

compute::Dims TypedCall::numbers(std::string_view name) const {
  const Term& given = term(name);
  compute::Dims numbers;
  if (given.asValue()) {
    for (const Size& size : contentOf(*given.asValue())) numbers.push_back(numberOf(size));
  } else if (!given.isNone()) {
    forEachLeaf(given, [&](const Term& leaf) { numbers.push_back(leaf.asInt()); });
  }
  return numbers;
}

int64_t TypedCall::number(std::string_view name) const {
  const compute::Dims all = numbers(name);
  if (all.size() != 1) fail(name, " must be one number");
  return all[0];
}

}  // namespace graphmatch::tflite
