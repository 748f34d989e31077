#include "subgraph/caveats.h"

#include <algorithm>
#include <functional>

#include "base/log.h"

namespace graphmatch {
namespace {

/// A write outside the region that comes between `value` and a reader that is inside it or, if not `inside`, outside.
const Node* writerBeforeReader(const Value& value, bool inside, const NodeSet& kept, GraphFacts& facts) {
  uint64_t lastRead = 0;
  for (const Use* use : value.uses()) {
    if (kept.contains(use->user()) == inside) lastRead = std::max(lastRead, use->user()->order());
  }
  return facts.writerBetween(&value, value.producer()->order(), lastRead,
                             [&](const Node* node) { return kept.contains(node); });
}

}  // namespace

void warnOfLostWrites(const Region& region, const NodeSet& kept, GraphFacts& facts) {
  for (const Value* input : region.inputs) {
    if (const Node* writer = writerBeforeReader(*input, true, kept, facts)) {
      warn("the input ", quote(input->name()), " must be passed as it is after ", quote(writer->label()),
           " has written to it; start before that write to include it");
    }
  }
  for (const Value* output : region.outputs) {
    if (const Node* writer = writerBeforeReader(*output, false, kept, facts)) {
      warn("the output ", quote(output->name()), " is as it is before ", quote(writer->label()),
           " writes to it, but later nodes read it after that");
    }
  }
}

void warnOfLostState(const Graph& graph, const NodeSet& kept, Operators& operators) {
  const auto usesState = [&](const Node* node) { return operators.effectsOf(*node).stateful; };
  if (std::none_of(kept.begin(), kept.end(), usesState)) return;
  for (const Node* node : graph.nodes()) {
    const bool mayWrite = node->hasSubgraphs() || !operators.effectsOf(*node).written.empty();
    if (kept.contains(node) || !mayWrite || !usesState(node)) continue;
    return warn(quote(node->label()), " updates the model's state outside the region, so the extracted model does not");
  }
}

void warnOfDemands(const Value& input, GraphFacts& facts) {
  const Type& type = input.type();
  if (type.kind == Type::Kind::Int) {
    warn("the input ", quote(input.name()), " is a number, ", printable(type.scalar.toString()),
         ", which no tensor among the inputs tells");
  }
  const Node* dependent = facts.operators().semantics().findStrideDependent(input, facts);
  if (dependent && type.strides) {
    warn("the input ", quote(input.name()), " must be passed with the strides [",
         printable(join(*type.strides, ", ", std::mem_fn(&Dim::toString))), "], on which ", quote(dependent->label()),
         " depends");
  }
}

}  // namespace graphmatch
