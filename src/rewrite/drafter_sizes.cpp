// The part of Drafter that has the graph compute the sizes which are not static.
#include <algorithm>
#include <optional>
#include <string>

#include "base/failure.h"
#include "ir/ordered_nodes.h"
#include "rewrite/drafter.h"

namespace graphmatch {

Value* Drafter::build(std::string_view op, std::span<const Argument> arguments) {
  std::vector<GivenArgument> given;
  for (const Argument& argument : arguments) given.push_back({argument.name, argument.term});
  const ValueSpec result;
  // The name of the matched node is left for the call that takes its place.
  const bool needsName = semantics_.traits().nodeNames != NodeNames::OfResult;
  const std::string_view name = needsName ? graph_.model().freshName(op) : "";
  return orFail(call(op, given, {&result, 1}, name))->result();
}

Term Drafter::list(std::span<const int64_t> numbers) {
  std::vector<Term> items;
  for (const int64_t number : numbers) items.push_back(Term::integer(number));
  return evaluator_.scratch().list(items);
}

/// The first input of the match that has `size`.
SizeSource Drafter::sourceOf(const Term& size) const {
  if (!isOpenSize(size)) return {nullptr, orFail(evaluator_.toInteger(size))};
  if (size.text().empty()) fail("a size that is unknown cannot be an argument");
  for (const Node* node : splice_.matched) {
    for (Value* operand : node->operands()) {
      const std::optional<Shape>& shape = operand->type().shape;
      if (!shape || isAmongOrdered(operand->producer(), splice_.matched)) continue;
      const auto found = std::find(shape->begin(), shape->end(), Dim::symbolic(std::string(size.text())));
      if (found != shape->end()) return {operand, found - shape->begin()};
    }
  }
  fail("the size ", quote(size.text()), " is not static, and no input of the match has it");
}

/// `size` as a number: an input of the match that is this size, or else a new call that asks for it.
Term Drafter::draftNumber(const Term& size) {
  if (!isOpenSize(size)) return size;
  for (const Node* node : splice_.matched) {
    for (Value* operand : node->operands()) {
      const Type& type = operand->type();
      const bool isThatSize =
          type.kind == Type::Kind::Int && type.scalar.isSymbolic() && type.scalar.expression() == size.text();
      if (isThatSize && !isAmongOrdered(operand->producer(), splice_.matched)) return Term::value(operand);
    }
  }
  const auto [holder, axis] = sourceOf(size);
  const CallForm form = semantics_.sizeOf(holder, axis).value();
  Value* number = build(form.op, form.arguments);
  graph_.setType(number, {.kind = Type::Kind::Int, .scalar = holder->type().shape.value()[axis]});
  return Term::value(number);
}

/// A size or a list of sizes, as the graph computes it.
Term Drafter::withComputedSizes(const Term& term) {
  const bool isList = term.is(Term::Kind::List);
  const std::span<const Term> sizes = isList ? term.items() : std::span(&term, 1);
  if (semantics_.traits().hasScalarValues) {
    std::vector<Term> numbers;
    for (const Term& size : sizes) numbers.push_back(draftNumber(size));
    return isList ? evaluator_.scratch().list(numbers) : numbers[0];
  }
  std::vector<SizeSource> sources;
  for (const Term& size : sizes) sources.push_back(sourceOf(size));
  Value* computed = semantics_.draftSizes(sources, !isList, *this);
  if (!computed) fail("a size that is not static cannot be an argument");
  return Term::value(computed);
}

}  // namespace graphmatch
