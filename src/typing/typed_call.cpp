#include "typing/typed_call.h"

#include "base/failure.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::typing {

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

std::optional<size_t> TypedCall::positionOf(Key key) const {
  if (key.position < 0) return signature_.find(key.name);
  return key.position < std::ssize(signature_.parameters) ? std::optional<size_t>(key.position) : std::nullopt;
}

std::string_view TypedCall::nameOf(Key key) const {
  const std::optional<size_t> position = positionOf(key);
  return position ? signature_.parameters[*position].name : key.name;
}

Term TypedCall::term(Key key) const {
  const std::optional<size_t> position = positionOf(key);
  if (!position) return {};
  const Argument* given = binding_.given[*position];
  return given ? given->term : signature_.parameters[*position].defaultValue.value_or(Term());
}

std::vector<const Value*> TypedCall::operands(Key key) const {
  std::vector<const Value*> values;
  const auto add = [&](const Term& leaf) {
    if (!leaf.asValue()) failAsUnknown();
    values.push_back(leaf.asValue());
  };
  if (has(key)) {
    forEachLeaf(term(key), add);
  } else {
    for (const Argument* argument : binding_.variadic) add(argument->term);
  }
  return values;
}

const Value& TypedCall::operand(Key key) const {
  const Value* value = term(key).asValue();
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

Sizes TypedCall::sizes(Key key, size_t rank) const {
  Sizes found = sizes(key);
  if (found.size() != rank) fail(nameOf(key), " must have ", counted(rank, "axis", "axes"), ", not ", found.size());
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

Sizes TypedCall::content(Key key, size_t length) const {
  Sizes found = content(key);
  if (found.size() != length) fail(nameOf(key), " must be ", counted(length, "number"), ", not ", found.size());
  return found;
}

compute::Dims TypedCall::numbers(Key key) const {
  const Term given = term(key);
  compute::Dims numbers;
  if (given.asValue()) {
    for (const Size& size : contentOf(*given.asValue())) numbers.push_back(numberOf(size));
  } else if (!given.isNone()) {
    forEachLeaf(given, [&](const Term& leaf) { numbers.push_back(leaf.asInt()); });
  }
  return numbers;
}

int64_t TypedCall::number(Key key) const {
  if (!has(key)) failAsUnknown();
  const compute::Dims all = numbers(key);
  if (all.size() != 1) fail(nameOf(key), " must be one number");
  return all[0];
}

}  // namespace graphmatch::typing
