#include "match/conditions.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "ir/waiting.h"
#include "match/literals.h"

namespace graphmatch {
namespace {

bool sameRests(const std::vector<PairedArgument>& first, const std::vector<PairedArgument>& later, const Node* user,
               Evaluator& evaluator) {
  const auto same = [&](const PairedArgument& a, const PairedArgument& b) {
    return a.name == b.name && saysTheSame(evaluator, a.term, b.term, {user, b.parameter, b.name});
  };
  return std::equal(first.begin(), first.end(), later.begin(), later.end(), same);
}

/// Whether `type` has everything that the annotation `wanted` states.
bool hasType(const Type& type, const Type& wanted) {
  if (wanted.kind != Type::Kind::Unknown && wanted.kind != type.kind) return false;
  if (wanted.dtype != DType::Unknown && wanted.dtype != type.dtype) return false;
  if (wanted.quantisation && !wanted.isQuantisedLike(type)) return false;
  if (!wanted.shape) return true;
  if (!type.shape) return false;
  const auto fits = [](const Dim& want, const Dim& have) { return !want.isKnown() || want == have; };
  return std::equal(wanted.shape->begin(), wanted.shape->end(), type.shape->begin(), type.shape->end(), fits);
}

bool fitsAnnotation(const Term& term, const Expr& annotation, Evaluator& evaluator) {
  if (term.isNone()) return true;
  const absl::StatusOr<Type> wanted = evaluator.evaluateType(annotation);
  if (!wanted.ok()) return false;
  return term.asValue() ? hasType(term.asValue()->type(), *wanted) : hasType(Type(), *wanted);
}

/// The guard of a fragment applies only where the fragment takes part in the match.
bool applies(const Pattern::Guard& guard, const Match& match) {
  const auto isBound = [&](int variable) { return match.bound[variable]; };
  return guard.onlyIfBound.empty() || std::any_of(guard.onlyIfBound.begin(), guard.onlyIfBound.end(), isBound);
}

}  // namespace

std::optional<Objection> Conditions::judge(Match& match) {
  scratch_.clear();
  if (const auto objection = findOutputs(match)) return objection;
  if (const auto objection = checkInputs(match)) return objection;
  if (const auto objection = checkRests(match)) return objection;
  if (const auto objection = checkGuards(match)) return objection;
  return findEscapes(match);
}

std::optional<Objection> Conditions::findOutputs(Match& match) const {
  match.outputs.clear();
  for (const int output : rule_.pattern.outputs) {
    Value* value = match.slots[output].asValue();
    if (!value || !match.contains(value->producer())) return Objection{Objection::Kind::OuterOutput};
    match.outputs.push_back(value);
  }
  return std::nullopt;
}

std::optional<Objection> Conditions::checkInputs(const Match& match) const {
  for (const int input : rule_.pattern.inputs) {
    bool wouldGo = false;
    forEachLeaf(match.slots[input], [&](const Term& leaf) {
      const Node* producer = leaf.asValue() ? leaf.asValue()->producer() : nullptr;
      if (producer && match.contains(producer) && !match.callOf(producer).keep) wouldGo = true;
    });
    if (wouldGo) return Objection{Objection::Kind::InnerInput, input};
  }
  return std::nullopt;
}

std::optional<Objection> Conditions::checkRests(const Match& match) {
  Evaluator evaluator(scratch_, {.facts = &facts_});
  for (int call = 0; call < std::ssize(match.calls); ++call) {
    const int rest = rule_.pattern.calls[call].rest;
    if (!match.calls[call] || rest == Pattern::kNone) continue;
    const int first = match.callWith(rest);
    if (first != call && !sameRests(match.rests[first], match.rests[call], match.calls[call], evaluator))
      return Objection{Objection::Kind::UnequalRests, call};
  }
  return std::nullopt;
}

std::optional<Objection> Conditions::checkGuards(const Match& match) {
  Evaluator evaluator(scratch_, {&match.slots, match.nodes, &facts_});
  for (int index = 0; index < std::ssize(rule_.pattern.guards); ++index) {
    const Pattern::Guard& guard = rule_.pattern.guards[index];
    if (!applies(guard, match)) continue;
    if (guard.typed == Pattern::kNone) {
      if (!evaluator.holds(guard.condition).value_or(false)) return Objection{Objection::Kind::FailedGuard, index};
    } else if (!fitsAnnotation(match.slots[guard.typed], guard.condition, evaluator)) {
      return Objection{Objection::Kind::WrongType, index};
    }
  }
  return std::nullopt;
}

/// Calls that only wait for an inner value can wait for the replacement instead.
static bool isOnlyAwaitedOutside(const Value& value, const Match& match) {
  return std::all_of(value.uses().begin(), value.uses().end(),
                     [&](const Use* use) { return match.contains(use->user()) || isWaitOfCall(*use); });
}

/// It counts the uses inside the match, since a result may have any number of them outside.
std::optional<Objection> Conditions::findEscapes(Match& match) {
  innerUses_.clear();
  for (const Node* node : match.nodes)
    innerUses_.insert(innerUses_.end(), node->operands().begin(), node->operands().end());
  const std::less<const Value*> byAddress;
  std::sort(innerUses_.begin(), innerUses_.end(), byAddress);

  match.escapes.clear();
  for (const Node* node : match.nodes) {
    for (Value* result : node->results()) {
      const auto [begin, end] = std::equal_range(innerUses_.begin(), innerUses_.end(), result, byAddress);
      if (std::cmp_equal(end - begin, result->useCount())) continue;
      if (std::find(match.outputs.begin(), match.outputs.end(), result) != match.outputs.end()) continue;
      if (rule_.replacement && isOnlyAwaitedOutside(*result, match)) continue;
      if (rule_.replacement && !match.callOf(node).keep)
        return Objection{.kind = Objection::Kind::Escape, .value = result};
      match.escapes.push_back(result);
    }
  }
  return std::nullopt;
}

}  // namespace graphmatch
