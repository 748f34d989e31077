#include "rewrite/commit.h"

#include <algorithm>
#include <span>
#include <utility>

#include <absl/container/inlined_vector.h>

#include "base/log.h"
#include "ir/waiting.h"
#include "rewrite/small_value_set.h"

namespace graphmatch {
namespace {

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

}  // namespace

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

}  // namespace graphmatch
