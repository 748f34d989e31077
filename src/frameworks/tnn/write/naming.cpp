#include "frameworks/tnn/write/naming.h"

#include <algorithm>
#include <utility>

#include <absl/container/flat_hash_set.h>

#include "base/string_map.h"
#include "frameworks/tnn/dialect/resources.h"
#include "frameworks/tnn/file/envelope.h"
#include "frameworks/tnn/file/tokens.h"
#include "ir/names.h"

namespace graphmatch::tnn {
namespace {

std::string legalName(std::string_view name, Alphabet alphabet) {
  return alphabet == Alphabet::Words ? asWord(name) : std::string(name);
}

std::string legalBlobName(const Value& value, Alphabet alphabet) {
  std::string name = legalName(value.name().empty() ? "blob" : value.name(), alphabet);
  // Colons separate the inputs in the header.
  if (alphabet == Alphabet::Words && value.role() == Role::Input) std::replace(name.begin(), name.end(), ':', '_');
  return name;
}

std::vector<const Value*> valuesInOrder(const Graph& graph) {
  const std::vector<Value*> inputs = graph.inputs();
  std::vector<const Value*> values(inputs.begin(), inputs.end());
  for (const Node* node : graph.nodes()) values.insert(values.end(), node->results().begin(), node->results().end());
  return values;
}

/// Whether `later` may be written into the blob that holds `earlier`.
bool mayOverwrite(const Value& earlier, const Value& later) {
  const Node& writer = *later.producer();
  if (earlier.producer()->order() >= writer.order() || earlier.isWeight()) return false;
  const auto isDone = [&](const Use* use) {
    return use->user()->order() < writer.order() || (use->user() == &writer && !writer.edited());
  };
  return std::all_of(earlier.uses().begin(), earlier.uses().end(), isDone);
}

/// The names whose unedited values cannot all be in one blob.
ViewSet contestedNames(const std::vector<const Value*>& values) {
  ViewSet contested;
  ViewMap<const Value*> holders;
  for (const Value* value : values) {
    if (value->edited()) continue;
    const Value* earlier = std::exchange(holders[value->name()], value);
    if (earlier && !mayOverwrite(*earlier, *value)) contested.insert(value->name());
  }
  return contested;
}

std::vector<const Node*> nodesWithIds(const Model& model, const std::vector<uint32_t>& ids) {
  std::vector<const Node*> nodes;
  nodes.reserve(ids.size());
  for (const uint32_t id : ids) nodes.push_back(model.nodeWithId(id));
  return nodes;
}

/// Finds the erased layers that new ones replace. Each is given out once.
class Ancestry {
 public:
  explicit Ancestry(const std::vector<const Node*>& layers) {
    for (const Node* layer : layers) {
      if (layer->attached()) continue;
      byName_.emplace(layer->name(), layer);
      byOrigin_.emplace(&layer->origin(), layer);
      unclaimed_.insert(layer);
    }
  }

  const Node* claim(const Node& heir) {
    const auto namesake = byName_.find(heir.name());
    const Node* erased = namesake == byName_.end() ? nullptr : namesake->second;
    if (heir.body()) return erased && claimIfWrapped(*erased, heir) ? erased : nullptr;
    if (erased && claimIfAlike(*erased, heir)) return erased;
    const auto replaced = byOrigin_.find(&heir.origin());
    return replaced == byOrigin_.end() ? nullptr : claimUpstream(*replaced->second, heir);
  }

 private:
  /// A merged operator that is named after a member stands for it, unless it brings weights of its own.
  bool claimIfWrapped(const Node& erased, const Node& heir) {
    return !bringsWeights(heir) && unclaimed_.erase(&erased);
  }

  static bool areAlike(const Node& erased, const Node& heir) {
    return erased.op() == heir.op() && erased.operands().size() == heir.operands().size();
  }

  bool claimIfAlike(const Node& erased, const Node& heir) {
    return areAlike(erased, heir) && unclaimed_.erase(&erased);
  }

  /// The origin may be that of the last of several layers that were fused. Erased layers still know their operands.
  const Node* claimUpstream(const Node& last, const Node& heir) {
    // A further copy of a layer must not get the weights of another.
    if (areAlike(last, heir) && !unclaimed_.contains(&last)) return nullptr;
    constexpr size_t kMostFused = 32;
    std::vector<const Node*> fused = {&last};
    for (size_t i = 0; i < std::min(fused.size(), kMostFused); ++i) {
      if (claimIfAlike(*fused[i], heir)) return fused[i];
      for (const Value* operand : fused[i]->operands()) {
        if (!operand->producer()->attached()) fused.push_back(operand->producer());
      }
    }
    return nullptr;
  }

  ViewMap<const Node*> byName_;
  absl::flat_hash_map<const Origin*, const Node*> byOrigin_;
  absl::flat_hash_set<const Node*> unclaimed_;
};

}  // namespace

BlobNames::BlobNames(const Graph& graph, Alphabet alphabet) {
  std::vector<const Value*> values = valuesInOrder(graph);
  const ViewSet contested = contestedNames(values);
  const absl::flat_hash_set<const Value*> outputs(graph.outputs().begin(), graph.outputs().end());
  std::stable_partition(values.begin(), values.end(), [](const Value* value) { return !value->edited(); });
  std::stable_partition(values.begin(), values.end(),
                        [&](const Value* value) { return value->role() != Role::Result || outputs.contains(value); });
  UniqueNames taken;
  ViewSet shared;
  std::vector<const Value*> displaced;
  for (const Value* value : values) {
    const std::string_view name = value->name();
    const bool mayShare = !value->edited() && !contested.contains(name);
    if (mayShare && shared.contains(name)) continue;
    if (legalBlobName(*value, alphabet) != name || !taken.reserve(name)) {
      displaced.push_back(value);
    } else if (mayShare) {
      shared.insert(name);
    }
  }
  for (const Value* value : displaced) renamed_[value] = taken.claim(legalBlobName(*value, alphabet));
}

std::string_view BlobNames::operator[](const Value* value) const {
  const auto found = renamed_.find(value);
  return found == renamed_.end() ? value->name() : found->second;
}

LayerNames::LayerNames(const Graph& graph, Alphabet alphabet) {
  UniqueNames taken;
  if (const NetEnvelope* envelope = envelopeOf(graph)) {
    const std::vector<const Node*> layersAsRead = nodesWithIds(graph.model(), envelope->layerIds);
    for (const Node* layer : layersAsRead) {
      const std::string name = legalName(layer->name(), alphabet);
      taken.reserve(name);  // Even if it is erased, or an unrelated layer would get its weights.
      if (layer->attached()) layers_[layer] = {name, layer};
    }
    for (const auto& resource : envelope->otherResources) taken.reserve(resource.first);
    Ancestry ancestry(layersAsRead);
    for (const Node* layer : graph.nodes()) {
      const Node* ancestor = layers_.contains(layer) ? nullptr : ancestry.claim(*layer);
      if (ancestor) layers_[layer] = {legalName(ancestor->name(), alphabet), ancestor};
    }
  }
  for (const Node* layer : graph.nodes()) {
    if (!layers_.contains(layer)) layers_[layer] = {taken.claim(legalName(layer->label(), alphabet))};
  }
}

}  // namespace graphmatch::tnn
