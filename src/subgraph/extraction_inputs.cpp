#include <algorithm>
#include <iterator>
#include <utility>

#include "base/string_map.h"
#include "ir/waiting.h"
#include "rewrite/outline.h"
#include "subgraph/extraction.h"

namespace graphmatch {
namespace {

/// Finds, in the order of the graph, the outside nodes whose results do not depend on the model's inputs.
class OutsideConstants {
 public:
  explicit OutsideConstants(GraphFacts& facts) : facts_(facts) {}

  void visit(const Node& node) {
    const Effects effects = facts_.operators().effectsOf(node);
    const auto isIntact = [&](const Value* operand) { return isConstant(operand) && !isOverwritten(operand); };
    const std::span<Value* const> operands = readOperandsOf(node);
    if (!effects.random && std::all_of(operands.begin(), operands.end(), isIntact)) {
      nodes_.insert(&node);
    } else {
      for (const Value* target : effects.written) overwritten_.insert(facts_.storageOf(target));
    }
  }

  const NodeSet& nodes() const { return nodes_; }

  bool isConstant(const Value* value) {
    if (value->role() == Role::Result) return nodes_.contains(value->producer()) && !isOverwritten(value);
    return value->role() != Role::Input && value->role() != Role::Literal;
  }

  /// Whether a node visited so far, and not constant itself, has written to it.
  bool isOverwritten(const Value* value) { return overwritten_.contains(facts_.storageOf(value)); }

 private:
  GraphFacts& facts_;
  NodeSet nodes_;
  absl::flat_hash_set<size_t> overwritten_;
};

/// Keeps those `constants` that the members need. The caller provides the `passed` values, with all writes to them.
void keepConstants(Extraction& extraction, const NodeSet& constants, const Extraction::ValueSet& passed) {
  GraphFacts& facts = extraction.facts;
  absl::flat_hash_set<size_t> passedStorages;
  for (const Value* value : passed) {
    if (facts.isWritten(value)) passedStorages.insert(facts.storageOf(value));
  }
  const auto isPassed = [&](const Value* value) { return passedStorages.contains(facts.storageOf(value)); };
  std::vector<const Node*> pending(extraction.region.members.begin(), extraction.region.members.end());
  const auto keep = [&](const Node* node) {
    if (!constants.contains(node)) return;
    const bool isNew = extraction.kept.insert(node).second;
    if (isNew) pending.push_back(node);
  };
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    for (const Value* operand : readOperandsOf(*node)) {
      if (!passed.contains(operand)) keep(operand->producer());
    }
    extraction.dependencies.forEachBefore(*node, Dependencies::Tie::Write, [&](const Node* earlier) {
      const Effects effects = extraction.operators.effectsOf(*earlier);
      if (!std::all_of(effects.written.begin(), effects.written.end(), isPassed)) keep(earlier);
    });
  }
}

bool isComputedNumber(const Value* value) { return isNumber(value) && value->role() == Role::Result; }

bool isArithmeticOnNumbers(const Node& node) {
  return isBookkeeping(node) && std::all_of(node.operands().begin(), node.operands().end(), isNumber);
}

/// For each symbolic size of the inputs, the first axis that has it and that the dialect can measure.
ViewMap<Extraction::DerivedSize> measurableSizes(const Extraction& extraction) {
  const std::vector<Value*>& inputs = extraction.region.inputs;
  ViewMap<Extraction::DerivedSize> sizes;
  for (size_t input = 0; input < inputs.size(); ++input) {
    const std::optional<Shape>& shape = inputs[input]->type().shape;
    if (!shape) continue;
    for (int64_t axis = 0; axis < std::ssize(*shape); ++axis) {
      const Dim& dim = (*shape)[axis];
      if (!dim.isSymbolic() || !extraction.semantics().sizeOf(inputs[input], axis)) continue;
      sizes.emplace(dim.expression(), Extraction::DerivedSize{nullptr, input, axis});
    }
  }
  return sizes;
}

}  // namespace

NodeSet ancestorsUpToCuts(Extraction& extraction, NodeSet ends) {
  // The caller passes a cut as it is after the writes that precede it.
  const auto isBeforeCut = [&](const Node* writer) {
    const Effects effects = extraction.operators.effectsOf(*writer);
    return std::ranges::any_of(extraction.cuts, [&](const Value* cut) {
      const auto isShared = [&](const Value* target) { return extraction.facts.mayAlias(target, cut); };
      return !precedes(cut->producer(), writer) && std::ranges::any_of(effects.written, isShared);
    });
  };
  NodeSet needed = std::move(ends);
  for (const Node* node = extraction.graph.lastNode(); node; node = node->previous()) {
    if (!needed.contains(node)) continue;
    for (const Value* operand : node->operands()) {
      if (!extraction.cuts.contains(operand)) needed.insert(operand->producer());
    }
    extraction.dependencies.forEachHiddenBefore(*node, Dependencies::Tie::Write, [&](const Node* writer) {
      if (!isBeforeCut(writer)) needed.insert(writer);
    });
  }
  return needed;
}

void findInputs(Extraction& extraction) {
  OutsideConstants constants(extraction.facts);
  const auto isPassed = [&](const Value* value) {
    const bool isOfOtherPart = extraction.selection.isPart && value->role() == Role::Result;
    return isOfOtherPart || extraction.cuts.contains(value) || !constants.isConstant(value);
  };
  Extraction::ValueSet passed;
  std::vector<Value*> candidates = std::exchange(extraction.region.inputs, {});
  for (const Node* node : extraction.graph.nodes()) {
    if (!extraction.kept.contains(node)) {
      constants.visit(*node);
      continue;
    }
    for (Value* operand : readOperandsOf(*node)) {
      if (extraction.keeps(operand)) continue;
      if (operand->isWeight() && constants.isOverwritten(operand)) extraction.staleWeight = operand;
      if (!isPassed(operand)) continue;
      passed.insert(operand);
      candidates.push_back(operand);
    }
  }
  // The inputs that the starts gave stay in front.
  Extraction::ValueSet unlisted = passed;
  for (Value* candidate : candidates) {
    if (!unlisted.contains(candidate)) continue;
    unlisted.erase(candidate);
    extraction.region.inputs.push_back(candidate);
  }
  if (!extraction.selection.isPart) keepConstants(extraction, constants.nodes(), passed);
}

void deriveSizes(Extraction& extraction) {
  std::vector<Value*>& inputs = extraction.region.inputs;
  std::vector<Value*> numbers;
  const auto mayBeSpared = [&](const Value* value) {
    return isComputedNumber(value) && !extraction.cuts.contains(value);
  };
  std::copy_if(inputs.begin(), inputs.end(), std::back_inserter(numbers), mayBeSpared);
  Extraction::ValueSet seen(inputs.begin(), inputs.end());
  std::erase_if(inputs, mayBeSpared);
  const ViewMap<Extraction::DerivedSize> sizes = measurableSizes(extraction);
  for (size_t i = 0; i < numbers.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
    Value* number = numbers[i];
    const Node& producer = *number->producer();
    const bool mayBeSize = isComputedNumber(number) && number->type().kind == Type::Kind::Int;
    const auto size = sizes.find(number->type().scalar.expression());
    if (mayBeSize && size != sizes.end()) {
      extraction.derivedSizes.push_back({number, size->second.input, size->second.axis});
    } else if (isArithmeticOnNumbers(producer)) {
      extraction.kept.insert(&producer);
      for (Value* operand : producer.operands()) {
        if (extraction.keeps(operand) || seen.contains(operand)) continue;
        seen.insert(operand);
        numbers.push_back(operand);
      }
    } else {
      inputs.push_back(number);
    }
  }
}

void keepInitialisers(Extraction& extraction) {
  const auto usesState = [&](const Node* node) { return extraction.operators.effectsOf(*node).stateful; };
  if (std::none_of(extraction.kept.begin(), extraction.kept.end(), usesState)) return;
  for (const Node* node : extraction.graph.nodes()) {
    if (node->operands().empty() && node->results().empty() && usesState(node)) extraction.kept.insert(node);
  }
}

void keepAssertions(Extraction& extraction) {
  NodeSet computable;
  const auto isAtHand = [&](const Value* value) {
    return extraction.keeps(value) || computable.contains(value->producer());
  };
  for (const Node* node : extraction.graph.nodes()) {
    if (isBookkeeping(*node) && std::all_of(node->operands().begin(), node->operands().end(), isAtHand)) {
      computable.insert(node);
    }
  }
  // Backwards, so that an assertion keeps the arithmetic that leads to it.
  for (const Node* node = extraction.graph.lastNode(); node; node = node->previous()) {
    if (!computable.contains(node)) continue;
    const bool isAssertion = presentResults(*node).empty();
    if (!isAssertion && !extraction.kept.contains(node)) continue;
    extraction.kept.insert(node);
    for (const Value* operand : node->operands()) extraction.kept.insert(operand->producer());
  }
}

}  // namespace graphmatch
