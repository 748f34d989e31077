// The part of Sweep that decides whether a structural match meets the conditions of its rule.
#include <algorithm>

#include "base/status.h"
#include "match/sweep.h"

namespace graphmatch {
namespace {

bool sameRests(const std::vector<Slot>& a, const std::vector<Slot>& b, const Node* user, Evaluator& evaluator) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](const Slot& x, const Slot& y) {
    return x.name == y.name && saysTheSame(evaluator, x.term, y.term, {user, y.parameter, y.name});
  });
}

/// Whether `type` has everything that the annotation `wanted` states.
bool hasType(const Type& type, const Type& wanted) {
  if (wanted.kind != Type::Kind::Unknown && wanted.kind != type.kind) return false;
  if (wanted.dtype != DType::Unknown && wanted.dtype != type.dtype) return false;
  const auto fits = [](const Dim& want, const Dim& have) { return !want.isKnown() || want == have; };
  return !wanted.shape || (type.shape && std::equal(wanted.shape->begin(), wanted.shape->end(), type.shape->begin(),
                                                    type.shape->end(), fits));
}

}  // namespace

std::optional<Miss> Sweep::judge(const Node& root) {
  scratch_.clear();
  std::optional<Miss> objection = checkBindings(root);
  if (!objection) objection = checkGuards(root);
  if (!objection) objection = checkEscapes();
  return objection;
}

bool Sweep::mayStay(const Node* node) {
  const std::vector<Node*>& calls = matcher_.match().calls;
  return rule_.pattern.calls[std::find(calls.begin(), calls.end(), node) - calls.begin()].keep;
}

std::optional<Miss> Sweep::checkBindings(const Node& root) {
  const Pattern& pattern = rule_.pattern;
  Match& match = matcher_.match();
  match.outputs.clear();
  for (const int output : pattern.outputs) {
    Value* value = match.slots[output].asValue();
    if (!value || !matcher_.isMatched(value->producer()))
      return Miss{rule_.where, &root, "an output of the pattern is not the result of a matched node"};
    match.outputs.push_back(value);
  }
  for (const int input : pattern.inputs) {
    const Value* inner = nullptr;
    forEachLeaf(match.slots[input], [&](const Term& leaf) {
      if (leaf.asValue() && matcher_.isMatched(leaf.asValue()->producer())) inner = leaf.asValue();
    });
    if (!inner || mayStay(inner->producer())) continue;
    return Miss{rule_.where, &root,
                cat("the input ", pattern.variables[input].name, " would be a result of the match itself")};
  }
  Evaluator evaluator(scratch_, {.facts = &facts_});
  for (int call = 0; call < std::ssize(pattern.calls); ++call) {
    const int rest = pattern.calls[call].rest;
    const int first = match.calls[call] && rest != Pattern::kNone ? match.callWith(rest) : call;
    if (first == call || sameRests(match.rests[first], match.rests[call], match.calls[call], evaluator)) continue;
    return Miss{pattern.calls[call].where, match.calls[call],
                cat("the arguments of ", pattern.variables[rest].name, " differ between the calls")};
  }
  return std::nullopt;
}

std::optional<Miss> Sweep::checkGuards(const Node& root) {
  const Match& match = matcher_.match();
  Evaluator evaluator(scratch_, {&match.slots, match.nodes, &facts_});
  for (const Pattern::Guard& guard : rule_.pattern.guards) {
    const std::vector<int>& signs = guard.onlyIfBound;
    if (!signs.empty() && std::none_of(signs.begin(), signs.end(), [&](int sign) { return match.bound[sign]; }))
      continue;
    if (guard.typed == Pattern::kNone) {
      const absl::StatusOr<bool> holds = evaluator.holds(guard.condition);
      if (holds.ok() && *holds) continue;
      return log_ ? guardMiss(guard.condition, holds.status(), &root, evaluator) : Miss{.refused = true};
    }
    const Term& term = match.slots[guard.typed];
    const Type found = term.asValue() ? term.asValue()->type() : Type();
    const absl::StatusOr<Type> wanted = evaluator.evaluateType(guard.condition);
    if (term.isNone() || (wanted.ok() && hasType(found, *wanted))) continue;
    const std::string expected = wanted.ok() ? wanted->toString() : std::string(guard.condition.text);
    return Miss{guard.condition.where, &root, cat("expected ", expected, ", found ", found.toString()), expected,
                found.toString()};
  }
  return std::nullopt;
}

std::optional<Miss> Sweep::checkEscapes() {
  Match& match = matcher_.match();
  innerUses_.clear();
  for (const Node* node : match.nodes)
    innerUses_.insert(innerUses_.end(), node->operands().begin(), node->operands().end());
  std::sort(innerUses_.begin(), innerUses_.end(), std::less());
  match.escapes.clear();
  for (const Node* node : match.nodes) {
    for (Value* result : node->results()) {
      const auto inner = std::equal_range(innerUses_.begin(), innerUses_.end(), result, std::less<const Value*>());
      if (std::cmp_equal(inner.second - inner.first, result->useCount())) continue;
      if (std::find(match.outputs.begin(), match.outputs.end(), result) != match.outputs.end()) continue;
      match.escapes.push_back(result);
      if (!rule_.replacement || mayStay(node)) continue;
      if (!log_) return Miss{.refused = true};
      const auto isOutside = [&](const Use* use) { return !matcher_.isMatched(use->user()); };
      const Node& user = *(*std::find_if(result->uses().begin(), result->uses().end(), isOutside))->user();
      const auto call = std::find(match.calls.begin(), match.calls.end(), node) - match.calls.begin();
      Miss miss = refusal(rule_.pattern.calls[call].where, node, "");
      miss.expected = "no use outside the match";
      miss.found =
          user.isCall() ? cat("is also used outside the match, by ", quote(user.label())) : "is a graph output";
      miss.cause = cat(quote(result->name()), ' ', miss.found, "; mark the call 'keep' to leave it in place");
      return miss;
    }
  }
  return std::nullopt;
}

}  // namespace graphmatch
