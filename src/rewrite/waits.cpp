// Where a graph has control edges, a replacement inherits those of the nodes that it replaces, both ways. It also waits
// for the operands that it no longer reads, if more than data led to them: an assertion, or the branch of a
// conditional.

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "base/status.h"
#include "ir/waiting.h"
#include "rewrite/plan.h"

namespace graphmatch {
namespace {

// Without a limit, the waits of a long chain would be copied anew at each step.
constexpr size_t kMostWaitsHandedOn = 16;

class WaitFinder {
 public:
  WaitFinder(const Plan& plan, GraphFacts& facts) : plan_(plan), facts_(facts) {
    seen_.insert(plan.replacements.begin(), plan.replacements.end());
    for (const Node* draft : plan.drafts) seen_.insert(draft->operands().begin(), draft->operands().end());
  }

  absl::StatusOr<std::vector<Value*>> find() {
    leaving_.assign(plan_.removed.begin(), plan_.removed.end());
    for (size_t i = 0; i < leaving_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
      const Node& node = *leaving_[i];
      for (Value* awaited : awaitedBy(node)) {
        if (isNew(awaited)) waits_.push_back(awaited);
      }
      for (Value* operand : readOperandsOf(node)) {
        if (isNew(operand) && facts_.carriesOrder(operand)) GM_RETURN_IF_ERROR(standInFor(operand));
      }
    }
    return waits_;
  }

 private:
  bool isNew(const Value* value) { return !plan_.removes(value->producer()) && seen_.insert(value).second; }

  /// A pure call that nothing else needs may go too, and then hands on its own waits.
  absl::Status standInFor(Value* dropped) {
    const Node& producer = *dropped->producer();
    const auto isSteered = [&](const Value* value) {
      return facts_.operators().semantics().steers(*value->producer());
    };
    if (isSteered(dropped))
      return invalid("it would no longer read ", quote(dropped->name()), ", which decides whether it runs");
    const bool isOnlyForThis = dropped->constant() || (dropped->useCount() == 1 && producer.results().size() == 1);
    const bool isCheap = waitsOf(producer).size() <= kMostWaitsHandedOn;
    if (isOnlyForThis && isCheap && facts_.operators().effectsOf(producer).pure() &&
        std::ranges::none_of(readOperandsOf(producer), isSteered)) {
      leaving_.push_back(&producer);
    } else {
      waits_.push_back(dropped);
    }
    return absl::OkStatus();
  }

  const Plan& plan_;
  GraphFacts& facts_;
  absl::flat_hash_set<const Value*> seen_;  // Values that were dealt with, or that the replacement still reads.
  std::vector<const Node*> leaving_;
  std::vector<Value*> waits_;
};

bool waitsForAll(const Node& node, std::span<Value* const> values) {
  return std::all_of(values.begin(), values.end(), [&](const Value* value) {
    return std::count(node.operands().begin(), node.operands().end(), value) > 0;
  });
}

/// A call that gives `replacement`, and so can wait: a constant for a new weight, and else a copy.
absl::StatusOr<Node*> draftCarrier(Plan& plan, const Value& old, Value* replacement, const Semantics& semantics) {
  Graph& graph = old.producer()->graph();
  const bool isNewWeight = replacement->isWeight() && !replacement->producer()->attached();
  std::optional<CallForm> call = semantics.copyOf(replacement);
  if (isNewWeight) {
    call = {semantics.traits().constantOperator, {Argument::keyword("value", Term::tensor(*replacement->constant()))}};
  }
  if (!call || call->op == old.producer()->op())
    return invalid(quote(old.name()), " is there to wait for other nodes, and so must stay");
  const ValueSpec result{.type = &replacement->type()};
  Node* carrier = graph.draft({.op = call->op,
                               .arguments = call->arguments,
                               .results = {&result, 1},
                               .origin = &old.producer()->origin(),
                               .rule = plan.rule});
  if (isNewWeight) graph.setStored(carrier->result(), replacement->stored());
  return carrier;
}

void dropUnreadWeights(Plan& plan) {
  absl::flat_hash_set<const Value*> read(plan.replacements.begin(), plan.replacements.end());
  for (const Node* draft : plan.drafts) read.insert(draft->operands().begin(), draft->operands().end());
  std::erase_if(plan.drafts, [&](const Node* draft) { return !draft->isCall() && !read.contains(draft->result()); });
}

absl::Status findAwaited(Plan& plan) {
  const absl::flat_hash_set<const Value*> olds(plan.olds.begin(), plan.olds.end());
  for (const Node* node : plan.removed) {
    for (Value* result : node->results()) {
      const auto stays = [&](const Use* use) { return !plan.removes(use->user()); };
      if (olds.contains(result) || std::none_of(result->uses().begin(), result->uses().end(), stays)) continue;
      if (plan.replacements.size() != 1)
        return invalid("a node waits for ", quote(result->name()), ", and no one replacement can stand for that");
      plan.awaited.push_back(result);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status inheritWaits(Plan& plan, GraphFacts& facts) {
  if (!facts.operators().traits().hasControlEdges) return absl::OkStatus();
  GM_RETURN_IF_ERROR(findAwaited(plan));
  GM_ASSIGN_OR_RETURN(const std::vector<Value*> waits, WaitFinder(plan, facts).find());
  if (waits.empty()) return absl::OkStatus();

  for (size_t i = 0; i < plan.olds.size(); ++i) {
    const Node& producer = *plan.replacements[i]->producer();
    if ((producer.isCall() && !producer.attached()) || waitsForAll(producer, waits)) continue;
    GM_ASSIGN_OR_RETURN(Node * carrier,
                        draftCarrier(plan, *plan.olds[i], plan.replacements[i], facts.operators().semantics()));
    plan.drafts.push_back(carrier);
    plan.replacements[i] = carrier->result();
  }
  dropUnreadWeights(plan);

  // The other drafts wait through these.
  const auto isDrafted = [](const Value* value) {
    return value->producer()->isCall() && !value->producer()->attached();
  };
  for (Node* draft : plan.drafts) {
    if (draft->isCall() && std::none_of(draft->operands().begin(), draft->operands().end(), isDrafted))
      addWaits(*draft, waits);
  }
  return absl::OkStatus();
}

}  // namespace graphmatch
