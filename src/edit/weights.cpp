#include <algorithm>

#include <absl/container/node_hash_map.h>

#include "analysis/graph_facts.h"
#include "base/failure.h"
#include "base/log.h"
#include "compute/recipe_storage.h"
#include "compute/tensors.h"
#include "edit/transaction.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/edit/edit.h"
#include "io/npy.h"
#include "ir/contents.h"
#include "ir/lookup.h"
#include "ir/names.h"

namespace graphmatch {
namespace {

bool isLarge(const Tensor& tensor) { return tensor.byteSize() > limits::kLargeWeight; }

std::string_view keyOf(const Value& value) { return value.stored().key.empty() ? value.name() : value.stored().key; }

/// The weights, and the results of calls that state a constant.
std::vector<Value*> holdersOfData(const Model& model, bool withBodies) {
  std::vector<Value*> holders;
  for (const Graph* graph : model.graphs(withBodies)) {
    forEachValue(*graph, [&](Value& value) {
      const bool holdsData = value.isWeight() || (value.producer()->isCall() && statesConstant(*value.producer()));
      if (holdsData && value.stored().tensor) holders.push_back(&value);
    });
  }
  return holders;
}

using NamedHolders = std::vector<std::pair<std::string, Value*>>;

/// Weights of different graphs may have one key. The later ones then get a number after it.
NamedHolders namedHoldersOf(const Model& model) {
  NamedHolders named;
  UniqueNames taken;
  for (Value* holder : holdersOfData(model, false))
    named.emplace_back(taken.reserve(keyOf(*holder)) ? keyOf(*holder) : "", holder);
  for (auto& [name, holder] : named) {
    if (name.empty()) name = taken.claim(keyOf(*holder));
  }
  return named;
}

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
    fail(quote(keyOf(weight)), " is ", old.type().toString(), ", and cannot take ", content.type().toString());
  orFail(content.validate());
  if (!content.storage && content.elementCount() > 0) fail("the new content of ", quote(keyOf(weight)), " has no data");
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
    const Type packed = orFail(semanticsOf(graph).weightOf(content, keyOf(holder), graph.model())).type;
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

/// What is known of each graph that is asked about.
class ModelFacts {
 public:
  explicit ModelFacts(const Model& model) : operators_(model) {}

  GraphFacts& around(const Value& value) {
    const Graph& graph = value.producer()->graph();
    return facts_.try_emplace(&graph, graph, operators_).first->second;
  }

  bool isWritten(const Value& holder) { return !holder.constant() || around(holder).isWritten(&holder); }

 private:
  Operators operators_;
  absl::node_hash_map<const Graph*, GraphFacts> facts_;
};

/// A new content gets a storage of its own, in row-major order.
void checkMayMove(const Value& weight, const Aliases& aliases, ModelFacts& facts) {
  const Value* view = aliases.viewBeside(weight);
  if (view && (facts.isWritten(weight) || facts.isWritten(*view)))
    fail(quote(keyOf(weight)), " shares its storage with ", quote(keyOf(*view)), ", and the model writes to that");
  const Node* reader = semanticsOf(weight.producer()->graph()).findStrideDependent(weight, facts.around(weight));
  if (reader)
    fail("a new content of ", quote(keyOf(weight)), " would have other strides, and ", quote(reader->label()),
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
      fail(quote(keyOf(*holder)), " is given two contents, under its own name or that of a weight that is tied to it");
  }
  std::erase_if(changes, [](const auto& change) {
    return compute::haveSameContent(*change.first->stored().tensor, change.second);
  });
  ModelFacts facts(model);
  for (const auto& change : changes) checkMayMove(*change.first, aliases, facts);
  for (const auto& [holder, content] : changes) setContent(*holder, content);
}

struct Stripping {
  size_t count = 0;
  std::vector<absl::Status> refusals;
};

Stripping stripWeightsOf(Model& model) {
  const Semantics& semantics = semanticsOf(model.graph());
  Stripping stripping;
  ModelFacts facts(model);
  for (Value* holder : holdersOfData(model, true)) {
    const Tensor& content = *holder->stored().tensor;
    if (!content.storage || !isLarge(content) || content.dtype == DType::String) continue;
    // What takes its place repeats one element, which cannot be written to.
    const bool isWritten = facts.around(*holder).isWritten(holder);
    const absl::Status status =
        isWritten ? invalid("the model writes to ", quote(keyOf(*holder))) : semantics.strip(*holder);
    if (status.ok()) ++stripping.count;
    if (!status.ok()) stripping.refusals.push_back(status);
  }
  if (stripping.count == 0 && !stripping.refusals.empty()) failWith(stripping.refusals[0]);
  // What a nested graph knew of its operands no longer holds.
  for (Graph* graph : model.graphs()) {
    for (Value* input : graph->inputs()) {
      if (graph->owner() && !input->isWeight() && input->constant() && isLarge(*input->constant()))
        graph->setStored(input, {});
    }
  }
  return stripping;
}

}  // namespace

absl::StatusOr<std::vector<NamedTensor>> weightsOf(const Model& model, std::string_view glob) {
  std::vector<NamedTensor> weights;
  std::vector<std::string_view> keys;
  std::vector<std::string_view> withoutData;
  const NamedHolders named = namedHoldersOf(model);
  for (const auto& [key, holder] : named) {
    const Tensor& content = *holder->stored().tensor;
    if (!holder->isWeight() && !isLarge(content) && key != glob) continue;
    keys.push_back(key);
    if (key != glob && !globMatches(glob, key)) continue;
    if (content.dtype == DType::String || (!content.storage && content.elementCount() > 0)) {
      withoutData.push_back(key);
    } else {
      weights.push_back({key, content});
    }
  }
  const std::string lack = withoutData.empty()
                               ? ""
                               : cat("the model has no numbers for ", counted(withoutData.size(), "weight"),
                                     ", such as ", quote(withoutData[0]));
  if (weights.empty() && !lack.empty()) return invalid(lack);
  if (keys.empty()) return invalid("the model has no weights");
  if (weights.empty()) return invalid("no weight is called ", quote(glob), didYouMean(glob, keys));
  if (!lack.empty()) warn(lack);
  return weights;
}

absl::Status setWeights(Model& model, const std::vector<NamedTensor>& weights) {
  return editWithTypes(model, [&](Model& edited) {
    setWeightsOf(edited, weights);
    return nullptr;
  });
}

absl::StatusOr<size_t> stripWeights(Model& model) {
  Stripping stripping;
  GM_RETURN_IF_ERROR(editWholly(model, [&](Model& edited) { stripping = stripWeightsOf(edited); }));
  const std::vector<absl::Status>& refusals = stripping.refusals;
  if (!refusals.empty())
    warn("the data of ", counted(refusals.size(), "large weight"), " stays: ", messageOf(refusals[0]));
  return stripping.count;
}

}  // namespace graphmatch
