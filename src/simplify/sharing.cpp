#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "analysis/equality.h"
#include "compute/tensors.h"
#include "ir/contents.h"
#include "ir/waiting.h"
#include "simplify/passes.h"

namespace graphmatch {
namespace {

using Weights = std::vector<Value*>;

/// The groups of at least two `weights` that have one hash, in the order of their first members.
template <typename Hash>
std::vector<Weights> groupsBy(const Weights& weights, Hash hashOf) {
  std::vector<Weights> groups;
  absl::flat_hash_map<size_t, size_t> positions;
  for (Value* weight : weights) {
    const auto [entry, isNew] = positions.emplace(hashOf(*weight), groups.size());
    if (isNew) groups.emplace_back();
    groups[entry->second].push_back(weight);
  }
  std::erase_if(groups, [](const Weights& group) { return group.size() < 2; });
  return groups;
}

bool isSharableWeight(const Value& weight, Workbench& bench) {
  if (!weight.isWeight() || weight.useCount() == 0 || !bench.facts().constant(&weight)) return false;
  const bool callerSeesIt = bench.semantics().traits().hasMutableTensors && bench.facts().reachesOutput(&weight);
  const auto readsStorage = [&](const Use* use) {
    const Signature* signature = bench.operators().signatureOf(*use->user());
    return signature && signature->readsStorage;
  };
  return !callerSeesIt && !isGraphOutput(&weight) && !bench.mustStayApart(weight) &&
         std::none_of(weight.uses().begin(), weight.uses().end(), readsStorage);
}

void keepFirst(const Weights& alike, Workbench& bench) {
  Value* first = alike.front();
  for (Value* other : std::span(alike).subspan(1)) {
    if (other->type() != first->type() || !compute::haveSameContent(*first->constant(), *other->constant())) continue;
    bench.graph().replaceAllUses(other, first);
    bench.erase(*other->producer());
  }
}

/// An operator of which nothing is known may keep a state, whatever its framework promises. And a copy may be there to
/// give an output its name.
bool isSharableCall(const Node& node, Operators& operators) {
  const bool isKnown =
      operators.signatureOf(node) || operators.functionOf(node) || operators.semantics().isBookkeeping(node);
  if (!isKnown || operators.semantics().mayHaveHiddenWeights(node)) return false;
  return !node.hasSubgraphs() && node.op() != operators.traits().copyOperator && operators.effectsOf(node).pure();
}

}  // namespace

// Each step reads more of fewer weights, so most are never read beyond their first page.
void shareEqualWeights(Workbench& bench) {
  Weights weights = bench.graph().inputs();
  std::erase_if(weights, [&](const Value* input) { return !isSharableWeight(*input, bench); });
  const auto byType = [](const Value& weight) {
    return absl::HashOf(weight.constant()->dtype, weight.constant()->dims);
  };
  const auto byStart = [](const Value& weight) { return hashOfStart(*weight.constant()); };
  const auto byAll = [](const Value& weight) {
    // To hash one that repeats its elements is to expand it, while comparing two does not.
    constexpr uint64_t kMostExpanded = uint64_t{16} << 20;
    const Tensor& content = *weight.constant();
    return isExpanded(content) && content.byteSize() > kMostExpanded ? 0 : hashOfAll(content);
  };
  for (const Weights& ofOneType : groupsBy(weights, byType)) {
    for (const Weights& startingAlike : groupsBy(ofOneType, byStart)) {
      for (const Weights& alike : groupsBy(startingAlike, byAll)) keepFirst(alike, bench);
    }
  }
}

void shareEqualCalls(Workbench& bench) {
  Operators& operators = bench.operators();
  const auto isIdentical = [](const Value& a, const Value& b) { return &a == &b; };
  absl::flat_hash_map<size_t, Node*> latest;
  for (Node* node : bench.graph().nodes()) {
    if (!isSharableCall(*node, operators)) continue;
    Node*& earlier = latest[hashOfCall(*node, operators)];
    const bool repeats = earlier && earlier->attached() && areSameCall(*earlier, *node, operators, isIdentical);
    if (!repeats || !bench.share(*earlier, *node)) earlier = node;
  }
}

}  // namespace graphmatch
