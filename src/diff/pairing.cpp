#include "diff/pairing.h"

#include <algorithm>

#include "analysis/equality.h"
#include "base/text.h"

namespace graphmatch {
namespace {

std::vector<const Value*> capturedBy(const Node& owner) {
  std::vector<const Value*> captured;
  for (const Argument& argument : owner.arguments()) {
    if (argument.passing == Passing::Captured) captured.push_back(argument.term.asValue());
  }
  return captured;
}

std::vector<const Value*> inputsThatAreNoWeights(const Graph& graph) {
  std::vector<const Value*> inputs;
  std::ranges::copy_if(graph.inputs(), std::back_inserter(inputs), std::not_fn(&Value::isWeight));
  return inputs;
}

/// The inputs of a nested graph that stand for the `count` values that its owner captures.
std::vector<const Value*> lastInputsOf(const Graph& nested, size_t count) {
  const std::vector<const Value*> inputs = inputsThatAreNoWeights(nested);
  return {inputs.end() - static_cast<ptrdiff_t>(std::min(count, inputs.size())), inputs.end()};
}

/// Hands out the nodes that have a key, in order, and each once.
template <typename Key>
class Queues {
 public:
  void add(const Key& key, const Node* node) { queues_[key].nodes.push_back(node); }

  const Node* take(const Key& key, absl::FunctionRef<bool(const Node*)> isFree) {
    const auto found = queues_.find(key);
    if (found == queues_.end()) return nullptr;
    auto& [nodes, next] = found->second;
    while (next < nodes.size() && !isFree(nodes[next])) ++next;
    return next < nodes.size() ? nodes[next] : nullptr;
  }

 private:
  struct Queue {
    std::vector<const Node*> nodes;
    size_t next = 0;
  };

  absl::flat_hash_map<Key, Queue> queues_;
};

size_t hashOfText(std::string_view text) { return StringHash()(text); }

}  // namespace

std::vector<const Value*> passedInputsOf(const Graph& graph) {
  std::vector<const Value*> inputs = inputsThatAreNoWeights(graph);
  const size_t captured = graph.owner() ? capturedBy(*graph.owner()).size() : 0;
  inputs.resize(inputs.size() - std::min(captured, inputs.size()));
  return inputs;
}

Pairing::Pairing(Operators& first, Operators& second, Clue clue) : first_(first), second_(second), clue_(clue) {
  pairGraphs(first.model().graph(), second.model().graph());
  for (const Graph* function : first.model().functions()) {
    const Graph* namesake = second.functionNamed(function->name());
    if (namesake && !twinOf(namesake)) pairGraphs(*function, *namesake);
  }
}

const Node* Pairing::twinOf(const Node* node) const {
  const auto found = twins_.find(node);
  return found == twins_.end() ? nullptr : found->second;
}

const Value* Pairing::twinOf(const Value* value) const {
  const Node* twin = twinOf(value->producer());
  return twin && value->index() < twin->results().size() ? twin->result(value->index()) : nullptr;
}

const Graph* Pairing::twinOf(const Graph* graph) const {
  const Node* end = twinOf(graph->returnNode());
  return end ? &end->graph() : nullptr;
}

std::vector<Pairing::ValuePair> Pairing::capturesOf(const Node& first, const Node& second) const {
  std::vector<ValuePair> pairs;
  if (!first.hasSubgraphs()) return pairs;
  const std::vector<const Value*> ofFirst = capturedBy(first);
  const std::vector<const Value*> ofSecond = capturedBy(second);
  for (const Graph* nested : first.subgraphs()) {
    if (!twinOf(nested)) continue;
    const std::vector<const Value*> inputs = lastInputsOf(*nested, ofFirst.size());
    const std::vector<const Value*> others = lastInputsOf(*twinOf(nested), ofSecond.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      const auto other = std::ranges::find(others, twinOf(inputs[i]));
      if (other != others.end() && ofFirst[i] && ofSecond[other - others.begin()])
        pairs.emplace_back(ofFirst[i], ofSecond[other - others.begin()]);
    }
  }
  return pairs;
}

bool Pairing::link(const Node* first, const Node* second) {
  if (!second || twinOf(first) || twinOf(second) || first->kind() != second->kind()) return false;
  if (first->isCall() && first->op() != second->op()) return false;
  if (first->kind() == Node::Kind::Placeholder && first->result()->isWeight() != second->result()->isWeight())
    return false;
  twins_[first] = second;
  twins_[second] = first;
  return true;
}

/// Pairs the producers of what the twins of `pending` read, and so on upstream, as far as the operators agree.
void Pairing::spreadUpstream(std::vector<NodePair> pending) {
  const auto offer = [&](const Value* first, const Value* second) {
    if (link(first->producer(), second->producer())) pending.emplace_back(first->producer(), second->producer());
  };
  while (!pending.empty()) {
    const auto [first, second] = pending.back();
    pending.pop_back();
    for (const ArgumentPair& argument : argumentsOf(*first, *second)) {
      forEachLeafPair(argument.first, argument.second, [&](const Term& a, const Term& b) {
        if (a.asValue() && b.asValue()) offer(a.asValue(), b.asValue());
        if (a.asGraph() && b.asGraph()) pairGraphs(*a.asGraph(), *b.asGraph());
      });
    }
    for (const auto& [a, b] : capturesOf(*first, *second)) offer(a, b);
  }
}

void Pairing::pairGraphs(const Graph& first, const Graph& second) {
  graphs_.emplace_back(&first, &second);
  link(first.returnNode(), second.returnNode());
  pairInputs(first, second);
  if (clue_ == Clue::Names) pairByName(first, second);
  spreadUpstream({{first.returnNode(), second.returnNode()}});
  pairWeights(first, second);
  pairByOperands(first, true);
  pairByOperands(first, false);
}

/// A caller passes the inputs of a model by name, and those of any other graph by position.
void Pairing::pairInputs(const Graph& first, const Graph& second) {
  std::vector<const Value*> firsts = passedInputsOf(first);
  std::vector<const Value*> seconds = passedInputsOf(second);
  if (&first == &first.model().graph()) {
    ViewMap<const Node*> byName;
    for (const Value* input : seconds) byName.emplace(input->name(), input->producer());
    for (const Value* input : firsts) link(input->producer(), byName[input->name()]);
    const auto isPaired = [&](const Value* input) { return twinOf(input) != nullptr; };
    std::erase_if(firsts, isPaired);
    std::erase_if(seconds, isPaired);
  }
  for (size_t i = 0; i < std::min(firsts.size(), seconds.size()); ++i)
    link(firsts[i]->producer(), seconds[i]->producer());
}

void Pairing::pairByName(const Graph& first, const Graph& second) {
  const auto keyOf = [](const Node* call) { return std::pair(hashOfText(call->label()), hashOfText(call->op())); };
  Queues<std::pair<size_t, size_t>> namesakes;
  for (const Node* call : second.nodes()) namesakes.add(keyOf(call), call);
  std::vector<NodePair> found;
  for (const Node* call : first.nodes()) {
    const Node* namesake = namesakes.take(keyOf(call), [&](const Node* other) { return !twinOf(other); });
    if (link(call, namesake)) found.emplace_back(call, namesake);
  }
  spreadUpstream(std::move(found));
}

/// For those that no call has led to: by key and content, then by either.
void Pairing::pairWeights(const Graph& first, const Graph& second) {
  const auto isLeft = [&](const Value* input) { return input->isWeight() && input->stored().tensor && !twinOf(input); };
  for (const auto& [byKey, byContent] : {std::pair(true, true), std::pair(false, true), std::pair(true, false)}) {
    const auto keyOf = [&, byKey = byKey, byContent = byContent](const Value* weight) {
      return std::pair(byKey ? hashOfText(weight->stored().key) : 0,
                       byContent ? hashOfStart(*weight->stored().tensor) : 0);
    };
    Queues<std::pair<size_t, size_t>> alike;
    for (const Value* input : second.inputs()) {
      if (isLeft(input)) alike.add(keyOf(input), input->producer());
    }
    for (const Value* input : first.inputs()) {
      if (isLeft(input))
        link(input->producer(), alike.take(keyOf(input), [&](const Node* other) { return !twinOf(other); }));
    }
  }
}

/// For the calls that lead to no output, or only through a change. They go by all their operands and literals, or else
/// by the first operand.
void Pairing::pairByOperands(const Graph& first, bool wantsEqualOperands) {
  const auto keyOf = [&](const Node* call, Operators& operators, bool isOfFirst) {
    const auto identify = [&](const Value& operand) { return absl::HashOf(isOfFirst ? twinOf(&operand) : &operand); };
    if (wantsEqualOperands) return hashOfCall(*call, operators, identify);
    return absl::HashOf(hashOfText(call->op()), call->operands().empty() ? 0 : identify(*call->operands()[0]));
  };
  Queues<size_t> alike;
  for (const Node* call : twinOf(&first)->nodes()) {
    if (!twinOf(call)) alike.add(keyOf(call, second_, false), call);
  }
  for (const Node* call : first.nodes()) {
    if (twinOf(call)) continue;
    const Node* other = alike.take(keyOf(call, first_, true), [&](const Node* each) { return !twinOf(each); });
    if (link(call, other)) spreadUpstream({{call, other}});
  }
}

}  // namespace graphmatch
