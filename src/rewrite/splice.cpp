#include "rewrite/splice.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include "base/status.h"
#include "ir/waiting.h"
#include "rewrite/commit.h"
#include "rewrite/plan.h"
#include "rewrite/small_value_set.h"
#include "rewrite/verifier.h"

namespace graphmatch {
namespace {

template <typename Range, typename Item>
bool has(const Range& range, const Item& item) {
  return std::find(range.begin(), range.end(), item) != range.end();
}

/// Drops the pairs that repeat an earlier one, or replace a value by itself.
void dropIdlePairs(Plan& plan) {
  size_t kept = 0;
  SmallValueSet keptOlds;
  for (size_t i = 0; i < plan.olds.size(); ++i) {
    if (plan.olds[i] == plan.replacements[i] || keptOlds.contains(plan.olds[i])) continue;
    keptOlds.insert(plan.olds[i]);
    plan.olds[kept] = plan.olds[i];
    plan.replacements[kept] = plan.replacements[i];
    ++kept;
  }
  plan.olds.resize(kept);
  plan.replacements.resize(kept);
}

/// Drops the drafts that lead nowhere.
void dropDeadDrafts(Plan& plan, Operators& operators) {
  if (plan.drafts.size() == 1 && !plan.replacements.empty() && plan.replacements[0]->producer() == plan.drafts[0])
    return;
  absl::flat_hash_set<const Node*> needed;
  for (const Value* replacement : plan.replacements) needed.insert(replacement->producer());
  for (auto draft = plan.drafts.rbegin(); draft != plan.drafts.rend(); ++draft) {
    if (!needed.contains(*draft) && operators.effectsOf(**draft).pure()) continue;
    needed.insert(*draft);
    for (const Value* operand : (*draft)->operands()) needed.insert(operand->producer());
  }
  std::erase_if(plan.drafts, [&](const Node* draft) { return !needed.contains(draft); });
}

/// A graph output keeps its name. Where its replacement has a public name of its own, a copy carries the old one.
absl::Status pinOutputs(Plan& plan, const Semantics& semantics) {
  Graph& graph = plan.matched[0]->graph();
  SmallValueSet newOutputs;
  for (size_t i = 0; i < plan.olds.size(); ++i) {
    const Value* old = plan.olds[i];
    Value* replacement = plan.replacements[i];
    if (!isGraphOutput(old)) continue;
    const bool isNamed = replacement->role() != Role::Result || newOutputs.contains(replacement) ||
                         (replacement->producer()->attached() && isGraphOutput(replacement));
    if (!isNamed) {
      newOutputs.insert(replacement);
      continue;
    }
    const std::optional<CallForm> copy = semantics.copyOf(replacement);
    const bool isAlreadyCopy =
        copy && old->producer()->op() == copy->op && has(old->producer()->operands(), replacement);
    if (!copy || isAlreadyCopy) return invalid("the graph output ", quote(old->name()), " must keep its name");
    const ValueSpec result{.type = &replacement->type()};
    plan.drafts.push_back(graph.draft({.op = copy->op,
                                       .arguments = copy->arguments,
                                       .results = {&result, 1},
                                       .origin = &old->producer()->origin(),
                                       .rule = plan.rule}));
    plan.replacements[i] = plan.drafts.back()->result();
  }
  return absl::OkStatus();
}

/// For each result of the matched nodes, how many of its uses would survive the splice, apart from waits.
class SurvivingUses {
 public:
  SurvivingUses(const std::vector<Node*>& matched, bool mayBeAwaited) : matched_(matched) {
    for (const Node* node : matched) {
      firstResults_.push_back(counts_.size());
      for (const Value* result : node->results())
        counts_.push_back(static_cast<int64_t>(result->useCount() - (mayBeAwaited ? countWaitingCalls(*result) : 0)));
    }
  }

  /// All values that no matched node gives share one dummy count.
  int64_t& operator[](const Value* value) {
    const auto node = std::lower_bound(matched_.begin(), matched_.end(), value->producer(), precedes);
    if (node == matched_.end() || *node != value->producer()) {
      ignored_ = 0;
      return ignored_;
    }
    return counts_[firstResults_[node - matched_.begin()] + value->index()];
  }

 private:
  const std::vector<Node*>& matched_;
  absl::InlinedVector<size_t, 16> firstResults_;
  absl::InlinedVector<int64_t, 16> counts_;
  int64_t ignored_ = 0;
};

/// A matched node goes unless something that stays, or a draft, still reads one of its results.
void findRemoved(Plan& plan, const DialectTraits& traits) {
  SurvivingUses uses(plan.matched, traits.hasControlEdges);
  const auto keep = [&](const Value* value) { uses[value] = INT64_MAX; };
  for (const Value* old : plan.olds) uses[old] = 0;
  for (const Node* draft : plan.drafts) std::for_each(draft->operands().begin(), draft->operands().end(), keep);
  std::for_each(plan.replacements.begin(), plan.replacements.end(), keep);
  plan.removed.reserve(plan.matched.size());
  for (auto node = plan.matched.rbegin(); node != plan.matched.rend(); ++node) {
    const auto needed = [&](const Value* result) { return uses[result] > 0; };
    if (std::any_of((*node)->results().begin(), (*node)->results().end(), needed)) continue;
    plan.removed.push_back(*node);
    for (const Value* operand : readOperandsOf(**node)) --uses[operand];
  }
  std::reverse(plan.removed.begin(), plan.removed.end());
}

/// Works out what committing `plan` would do, and whether that is safe. It changes only drafts.
absl::Status validate(Plan& plan, GraphFacts& facts) {
  GM_CHECK(!plan.matched.empty() && plan.olds.size() == plan.replacements.size());
  Operators& operators = facts.operators();
  dropIdlePairs(plan);
  if (!plan.isOutline) dropDeadDrafts(plan, operators);
  GM_RETURN_IF_ERROR(reconcileTypes(plan, operators));
  GM_RETURN_IF_ERROR(pinOutputs(plan, operators.semantics()));
  findRemoved(plan, operators.traits());
  const auto isUsed = [](const Value* old) { return old->useCount() > 0; };
  if (plan.removed.empty() && std::none_of(plan.olds.begin(), plan.olds.end(), isUsed))
    return invalid("it would change nothing");
  GM_RETURN_IF_ERROR(inheritWaits(plan, facts));
  GM_RETURN_IF_ERROR(choosePosition(plan));
  GM_RETURN_IF_ERROR(checkOrder(plan, facts));
  GM_RETURN_IF_ERROR(checkAliases(plan, facts));
  return checkSubstitution(plan, facts);
}

}  // namespace

absl::Status checkSplice(Splice&& splice, GraphFacts& facts) {
  Plan plan{std::move(splice)};
  return validate(plan, facts);
}

absl::StatusOr<Change> applySplice(Splice&& splice, GraphFacts& facts, Verifier* verifier) {
  Plan plan{std::move(splice)};
  GM_RETURN_IF_ERROR(validate(plan, facts));
  if (verifier) GM_RETURN_IF_ERROR(verifier->check(plan, facts));
  Change change = commit(plan, facts);
  for (const Node* draft : plan.drafts) {
    if (draft->body() && !plan.inlines) facts.operators().semantics().warnOfMerged(*draft);
  }
  return change;
}

}  // namespace graphmatch
