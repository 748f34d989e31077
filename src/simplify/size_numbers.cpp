// Sizes that a graph computes as numbers of the host language.
#include <algorithm>

#include "base/failure.h"
#include "run/interpreter.h"
#include "simplify/passes.h"

namespace graphmatch {
namespace {

/// The number that `node` gives on every run, or None.
Term numberOf(const Node& node, Operators& operators) {
  const Type& type = node.result()->type();
  if (type.scalar.isStatic() && type.kind == Type::Kind::Int) return Term::integer(type.scalar.size());
  if (type.scalar.isStatic() && type.kind == Type::Kind::Bool) return Term::boolean(type.scalar.size() != 0);
  if (!node.operands().empty()) return {};
  const auto evaluate = [&]() -> absl::StatusOr<Term> {
    const compute::Array number = interpret({{&node}, {node.result()}}, {}, operators)[0].asArray();
    if (number.isReal()) return Term::floating(number.real());
    return number.dtype == DType::Bool ? Term::boolean(number.integer() != 0) : Term::integer(number.integer());
  };
  return guarded(evaluate).value_or(Term());
}

Term withLiteral(const Term& term, const Value& old, const Term& literal, Scratch& scratch) {
  if (term.asValue() == &old) return literal;
  std::vector<Term> items;
  for (const Term& item : term.items()) items.push_back(withLiteral(item, old, literal, scratch));
  const bool isSame = std::equal(items.begin(), items.end(), term.items().begin());
  return isSame ? term : scratch.list(items, term.listKind());
}

/// Outputs and the operands of nested graphs stay values.
void passAsLiteral(Value& number, const Term& literal, Workbench& bench) {
  std::vector<Node*> users;
  for (const Use* use : number.uses()) {
    if (use->user()->isCall() && !use->user()->hasSubgraphs()) users.push_back(use->user());
  }
  if (!literal.is(Term::Kind::Float) && !number.type().scalar.isStatic()) {
    bench.graph().setType(&number, {.kind = number.type().kind, .scalar = literal.asInt()});
    bench.noteChange();
  }
  for (Node* user : users) {
    Scratch scratch;
    std::vector<Argument> arguments(user->arguments().begin(), user->arguments().end());
    for (Argument& argument : arguments) argument.term = withLiteral(argument.term, number, literal, scratch);
    bench.graph().setArguments(user, arguments);
  }
  if (number.useCount() == 0) return bench.erase(*number.producer());
  if (!users.empty()) bench.noteChange();
}

}  // namespace

void simplifySizeNumbers(Workbench& bench) {
  ViewMap<Node*> firstByFormula;
  for (Node* node : bench.graph().nodes()) {
    if (node->results().size() != 1 || !node->result()->type().isScalar()) continue;
    if (!bench.operators().effectsOf(*node).pure()) continue;
    const Type& type = node->result()->type();
    if (const Term literal = numberOf(*node, bench.operators()); !literal.isNone()) {
      passAsLiteral(*node->result(), literal, bench);
    } else if (type.kind == Type::Kind::Int && type.scalar.isSymbolic()) {
      Node*& first = firstByFormula[type.scalar.expression()];
      if (!first || !first->attached() || !bench.share(*first, *node)) first = node;
    }
  }
}

}  // namespace graphmatch
