// Gives weights new contents.
#include <algorithm>

#include "analysis/model_facts.h"
#include "base/failure.h"
#include "compute/recipe_storage.h"
#include "compute/tensors.h"
#include "edit/transaction.h"
#include "edit/weight_holders.h"
#include "graphmatch/edit/edit.h"
#include "io/npy.h"
#include "ir/contents.h"

namespace graphmatch {
namespace {

/// Finds weights by key, or else by the name of the value.
class WeightIndex {
 public:
  explicit WeightIndex(const Model& model) : named_(namedHoldersOf(model)) {
    for (const auto& [key, holder] : named_) byName_.emplace(key, holder);
    for (const auto& [key, holder] : named_) byName_.emplace(holder->name(), holder);
  }

  Value& operator[](std::string_view name) const {
    if (byName_.contains(name)) return *byName_.at(name);
    std::vector<std::string_view> keys;
    keys.reserve(named_.size());
    for (const auto& entry : named_) keys.push_back(entry.first);
    fail("no weight is called ", quote(name), didYouMean(name, keys));
  }

 private:
  NamedHolders named_;
  ViewMap<Value*> byName_;
};

Tensor fitTo(const Value& weight, const Tensor& content) {
  const Tensor& old = *weight.stored().tensor;
  const bool wasWidened = content.dtype != old.dtype && content.dtype == npy::storedDtypeOf(old.dtype);
  if (content.dims != old.dims || (content.dtype != old.dtype && !wasWidened))
    fail(quote(keyOrNameOf(weight)), " is ", old.type().toString(), ", and cannot take ", content.type().toString());
  orFail(content.validate());
  if (!content.storage && content.elementCount() > 0)
    fail("the new content of ", quote(keyOrNameOf(weight)), " has no data");
  return wasWidened ? compute::tensorOf(compute::fitted(compute::arrayOf(content), old.dtype)) : content;
}

void setContent(Value& holder, const Tensor& content) {
  Node& producer = *holder.producer();
  Graph& graph = producer.graph();
  setStoredTensor(holder, content);
  if (producer.isCall()) {
    const Argument value = Argument::keyword("value", Term::tensor(content));
    graph.setArguments(&producer, {&value, 1});
  } else if (holder.isWeight() && holder.type().strides) {
    // The new content is written in row-major order, whatever the old one had.
    const Type packed = orFail(semanticsOf(graph).weightOf(content, keyOrNameOf(holder), graph.model())).type;
    Type type = holder.type();
    type.strides = packed.strides;
    type.storageOffset = packed.storageOffset;
    graph.setType(&holder, type);
  }
}

/// The values that have the content of a weight because they are the same: the inputs of nested graphs that get it,
/// and the weights that are tied to it.
class Aliases {
 public:
  explicit Aliases(const Model& model) : tiesWeights_(semanticsOf(model.graph()).traits().tiesWeights) {
    for (const Graph* graph : model.graphs()) {
      for (Value* input : graph->inputs()) {
        const Tensor* content = input->stored().tensor;
        if (content && (input->isWeight() || graph->owner())) byStorage_[content->storage.get()].push_back(input);
      }
    }
  }

  std::vector<Value*> of(const Value& weight) const {
    const Tensor& content = *weight.stored().tensor;
    const auto found = byStorage_.find(content.storage.get());
    std::vector<Value*> aliases = found == byStorage_.end() ? std::vector<Value*>() : found->second;
    std::erase_if(aliases, [&](const Value* other) {
      const bool isTied = tiesWeights_ && content.storage;
      const bool standsForIt = !other->isWeight() && other->stored().key == weight.stored().key;
      return other == &weight || !(isTied || standsForIt) ||
             Term::tensor(*other->stored().tensor) != Term::tensor(content);
    });
    return aliases;
  }

  /// Another weight in the storage of `weight` that has other elements of it, or has them in another order; or null.
  const Value* viewBeside(const Value& weight) const {
    const Tensor& content = *weight.stored().tensor;
    if (!tiesWeights_ || !content.storage || !byStorage_.contains(content.storage.get())) return nullptr;
    for (const Value* other : byStorage_.at(content.storage.get())) {
      if (other->isWeight() && Term::tensor(*other->stored().tensor) != Term::tensor(content)) return other;
    }
    return nullptr;
  }

 private:
  bool tiesWeights_;
  absl::flat_hash_map<const Storage*, std::vector<Value*>> byStorage_;
};

GraphFacts& factsAround(const Value& value, ModelFacts& facts) { return facts.of(value.producer()->graph()); }

bool mayBeWritten(const Value& holder, ModelFacts& facts) {
  return !holder.constant() || factsAround(holder, facts).isWritten(&holder);
}

/// A new content gets a storage of its own, in row-major order.
void checkMayMove(const Value& weight, const Aliases& aliases, ModelFacts& facts) {
  const Value* view = aliases.viewBeside(weight);
  if (view && (mayBeWritten(weight, facts) || mayBeWritten(*view, facts)))
    fail(quote(keyOrNameOf(weight)), " shares its storage with ", quote(keyOrNameOf(*view)),
         ", and the model writes to that");
  const Node* reader = semanticsOf(weight.producer()->graph()).findStrideDependent(weight, factsAround(weight, facts));
  if (reader)
    fail("a new content of ", quote(keyOrNameOf(weight)), " would have other strides, and ", quote(reader->label()),
         " may depend on them");
}

void setWeightsOf(Model& model, const std::vector<NamedTensor>& weights) {
  const WeightIndex index(model);
  const Aliases aliases(model);
  std::vector<std::pair<Value*, Tensor>> changes;
  for (const auto& [name, content] : weights) {
    Value& weight = index[name];
    orFail(semanticsOf(model.graph()).checkNewContent(weight));
    const Tensor fitted = fitTo(weight, content);
    changes.emplace_back(&weight, fitted);
    for (Value* alias : aliases.of(weight)) changes.emplace_back(alias, fitted);
  }
  absl::flat_hash_map<const Value*, const Tensor*> given;
  for (const auto& [holder, content] : changes) {
    const auto [first, isFirst] = given.emplace(holder, &content);
    if (!isFirst && !compute::haveSameContent(*first->second, content))
      fail(quote(keyOrNameOf(*holder)),
           " is given two contents, under its own name or that of a weight that is tied to it");
  }
  std::erase_if(changes, [](const auto& change) {
    return compute::haveSameContent(*change.first->stored().tensor, change.second);
  });
  ModelFacts facts(model);
  for (const auto& change : changes) checkMayMove(*change.first, aliases, facts);
  for (const auto& [holder, content] : changes) setContent(*holder, content);
}

}  // namespace

absl::Status setWeights(Model& model, const std::vector<NamedTensor>& weights) {
  return editWithTypes(model, [&](Model& edited) {
    setWeightsOf(edited, weights);
    return nullptr;
  });
}

}  // namespace graphmatch
