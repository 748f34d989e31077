#include "rewrite/splice.h"

#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include "base/log.h"
#include "base/status.h"
#include "ir/waiting.h"
#include "rewrite/plan.h"
#include "rewrite/verifier.h"

namespace graphmatch {
namespace {

template <typename Range, typename Item>
bool has(const Range& range, const Item& item) {
  return std::find(range.begin(), range.end(), item) != range.end();
}

/// A set that allocates nothing for the few values of a usual splice, and stays quick for the many of a large one.
class SmallValueSet {
 public:
  bool contains(const Value* value) const { return has(few_, value) || many_.contains(value); }

  void insert(const Value* value) {
    if (few_.size() < kFew) {
      few_.push_back(value);
    } else {
      many_.insert(value);
    }
  }

 private:
  static constexpr size_t kFew = 8;

  absl::InlinedVector<const Value*, kFew> few_;
  absl::flat_hash_set<const Value*> many_;
};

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

  /// The count of any other value means nothing.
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

/// A new result takes the name of the value that it replaces, preferably that of a graph output; the others get
/// fresh names.
void handOnNames(const Plan& plan) {
  Graph& graph = plan.matched[0]->graph();
  Model& model = graph.model();
  SmallValueSet replacements;
  for (const Value* replacement : plan.replacements) replacements.insert(replacement);
  for (const Node* draft : plan.drafts) {
    for (Value* result : draft->results()) {
      if (draft->isCall() && !replacements.contains(result)) graph.setName(result, model.freshName(result->name()));
    }
  }
  SmallValueSet heirs;
  for (size_t i = 0; i < plan.olds.size(); ++i) {
    Value* old = plan.olds[i];
    Value* replacement = plan.replacements[i];
    const bool isFirstHeir = !replacement->producer()->attached() && !heirs.contains(replacement);
    heirs.insert(replacement);
    if (replacement->role() != Role::Result || (!isFirstHeir && !isGraphOutput(old))) continue;
    const std::string_view name = old->name();
    if (!plan.removes(old->producer())) graph.setName(old, model.freshName(name));
    graph.setName(replacement, name);
  }
}

/// Whether any result of the producer of `value` is used. The search spreads out from `value`, so that it does not pass
/// the same unused results again and again while the readers of very many go one by one.
bool isProducerUsed(const Value& value) {
  const std::span<Value* const> results = value.producer()->results();
  const size_t index = value.index();
  for (size_t distance = 0; distance < results.size(); ++distance) {
    if (distance <= index && results[index - distance]->useCount() > 0) return true;
    if (index + distance < results.size() && results[index + distance]->useCount() > 0) return true;
  }
  return false;
}

/// Whether the producer of `value` is a pure call or a constant that nothing uses.
bool isOrphan(const Value& value, Operators& operators) {
  const Node& producer = *value.producer();
  if (!producer.attached() || isProducerUsed(value)) return false;
  if (producer.isCall()) return operators.effectsOf(producer).pure();
  return value.isWeight() && value.constant();
}

/// Erases what only `change.removed` needed.
void eraseOrphans(Change& change, GraphFacts& facts) {
  for (size_t i = 0; i < change.removed.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    for (const Value* operand : change.removed[i]->operands()) {
      if (!isOrphan(*operand, facts.operators())) continue;
      Node* producer = operand->producer();
      producer->graph().erase(producer);
      change.removed.push_back(producer);
    }
  }
}

void handOnWeightNames(const Plan& plan) {
  for (const auto& [old, heir] : plan.successions) {
    if (old->producer()->attached() || !heir->producer()->attached()) continue;
    Graph& graph = heir->producer()->graph();
    Stored stored = heir->stored();
    stored.key = old->stored().key;
    graph.setStored(heir, stored);
    graph.setName(heir, old->name());
  }
}

/// All at once, since one old value may be the replacement of another.
void redirectUses(const Plan& plan) {
  absl::InlinedVector<std::pair<Use*, Value*>, 8> edits;
  for (size_t i = 0; i < plan.olds.size(); ++i) {
    for (Use* use : plan.olds[i]->uses()) {
      if (!plan.removes(use->user())) edits.emplace_back(use, plan.replacements[i]);
    }
  }
  for (const Value* inner : plan.awaited) {
    for (Use* use : inner->uses()) {
      if (!plan.removes(use->user())) edits.emplace_back(use, plan.replacements[0]);
    }
  }
  for (const auto& [use, value] : edits) use->user()->graph().setOperand(*use, value);
}

Change commit(const Plan& plan, GraphFacts& facts) {
  Graph& graph = plan.matched[0]->graph();
  for (const Node* node : plan.removed) facts.forget(*node);
  for (const Retyping& retyping : plan.retypings) graph.setType(retyping.value, retyping.type);
  handOnNames(plan);
  redirectUses(plan);
  for (Node* draft : plan.drafts) graph.insert(draft, draft->isCall() ? plan.position : nullptr);
  for (Node* node : plan.moved) graph.move(node, plan.position);
  std::for_each(plan.removed.rbegin(), plan.removed.rend(), [&](Node* node) { graph.erase(node); });
  for (const Node* draft : plan.drafts) facts.learn(*draft);
  for (size_t i = 0; i < plan.olds.size(); ++i) facts.learnReplacement(plan.olds[i], plan.replacements[i]);
  Change change{{plan.removed.begin(), plan.removed.end()}, {plan.drafts.begin(), plan.drafts.end()}};
  eraseOrphans(change, facts);
  handOnWeightNames(plan);
  logAt(LogLevel::Debug, plan.rule, ": rewrote ", plan.matched.back()->label());
  return change;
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
