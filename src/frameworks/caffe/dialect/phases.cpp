#include "frameworks/caffe/dialect/phases.h"

#include <algorithm>

#include "base/failure.h"
#include "graphmatch/base/messages.h"
#include "ir/waiting.h"

namespace graphmatch::caffe {
namespace {

bool isPinned(const Value& value) {
  return std::ranges::any_of(value.uses(), [](const Use* use) { return !use->user()->isCall() && onlyWaits(*use); });
}

/// Another phase may put something else into a pinned blob, so a replacement cannot go around it.
void checkStillReadsPinned(const Substitution& substitution) {
  const auto isStillRead = [&](const Value* value) {
    const auto reads = [&](const Node* draft) { return std::ranges::count(draft->operands(), value) > 0; };
    return std::ranges::count(substitution.replacements, value) > 0 || std::ranges::any_of(substitution.drafts, reads);
  };
  for (const Node* old : substitution.removed) {
    for (const Value* operand : old->operands()) {
      if (substitution.removes(operand->producer()) || isStillRead(operand) || !isPinned(*operand)) continue;
      fail("it would go around ", quote(operand->name()), ", which a layer of another phase uses");
    }
  }
}

}  // namespace

std::string_view phasesOf(const Node& layer) {
  const auto* phases = layer.graph().model().envelope<Phases>();
  if (!phases) return {};
  const auto found = phases->rules.find(layer.origin().metadata.data());
  return found == phases->rules.end() ? std::string_view() : found->second;
}

void checkSamePhases(std::span<Node* const> layers) {
  for (const Node* layer : layers) {
    if (phasesOf(*layer) == phasesOf(*layers[0])) continue;
    fail(quote(layers[0]->label()), " and ", quote(layer->label()), " belong to different phases or stages");
  }
}

void checkKeepsPhases(const Substitution& substitution) {
  std::vector<Node*> layers(substitution.removed.begin(), substitution.removed.end());
  std::ranges::copy_if(substitution.drafts, std::back_inserter(layers), &Node::isCall);
  checkSamePhases(layers);
  checkStillReadsPinned(substitution);
  for (size_t i = 0; i < substitution.olds.size(); ++i) {
    const Node& old = *substitution.olds[i]->producer();
    const Node& heir = *substitution.replacements[i]->producer();
    if (!heir.attached() && heir.isCall()) continue;
    // The readers of the old blob would read another in every phase.
    if (!phasesOf(old).empty())
      fail(quote(old.label()), " belongs to some phases only, so a layer must take its place");
    const bool isItsOperand = std::ranges::count(old.operands(), substitution.replacements[i]) > 0;
    if (heir.isCall() && !phasesOf(heir).empty() && !isItsOperand)
      fail(quote(heir.label()), " belongs to some phases only, so it cannot stand for ", quote(old.label()));
  }
}

}  // namespace graphmatch::caffe
