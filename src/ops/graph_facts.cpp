#include "ops/graph_facts.h"

#include <algorithm>
#include <cmath>

#include <absl/container/flat_hash_set.h>

#include "ops/word_list.h"

namespace graphmatch {
namespace {

// Bounds on local walks, which keep each question O(1). Past one, the answer is the cautious one.
constexpr int kLongestAliasChain = 256;
constexpr size_t kMostOtherReaders = 16;
constexpr int64_t kLargestFill = 64;

constexpr std::string_view kReshapers =
    "t_ transpose_ swapaxes_ swapdims_ squeeze_ unsqueeze_ as_strided_ resize_ resize_as_ set_";

bool isCast(const Node& node) {
  return node.op() == "Cast" || node.op() == "CastLike" || isAmong(atenBaseName(node.op()), "to _to_copy");
}

/// Whether the result of `node` has the content and the type of its first operand.
bool copiesOperand(const Node& node) {
  if (node.operands().empty() || node.results().size() != 1) return false;
  const std::string_view base = atenBaseName(node.op());
  if (node.op() == "Identity" || isAmong(base, "lift_fresh_copy lift_fresh detach detach_ alias clone contiguous")) {
    return true;
  }
  const DType dtype = node.result()->type().dtype;
  return isCast(node) && dtype != DType::Unknown && dtype == node.operands()[0]->type().dtype;
}

}  // namespace

bool GraphFacts::analysed() {
  if (state_ != State::Pending) return state_ == State::Analysed;
  state_ = operators_.anyEffects() ? State::Analysed : State::NoEffects;
  if (state_ == State::NoEffects) return false;
  analyseInputs();
  for (const Value* output : graph_.outputs()) classOf(output).hasOutput = true;
  for (const Node* node : graph_.nodes()) learn(*node);
  return true;
}

void GraphFacts::analyseInputs() {
  absl::flat_hash_map<const Storage*, const Value*> firstWithStorage;
  const Value* firstUnknown = nullptr;
  for (const Value* input : graph_.inputs()) {
    const Tensor* tensor = input->stored().tensor;
    if (tensor && tensor->storage) {
      const auto [first, isNew] = firstWithStorage.emplace(tensor->storage.get(), input);
      if (!isNew) unite(first->second, input);
    } else if (graph_.owner()) {
      // The owner may pass two views of one tensor.
      if (firstUnknown) unite(firstUnknown, input);
      firstUnknown = input;
    }
  }
}

GraphFacts::AliasClass& GraphFacts::classOf(const Value* value) {
  const auto [entry, isNew] = classIndex_.emplace(value, classes_.size());
  if (isNew) classes_.push_back({.parent = entry->second, .hasInput = value->role() != Role::Result});
  size_t index = entry->second;
  while (classes_[index].parent != index) index = classes_[index].parent = classes_[classes_[index].parent].parent;
  return classes_[index];
}

void GraphFacts::unite(const Value* a, const Value* b) {
  AliasClass* large = &classOf(a);
  AliasClass* small = &classOf(b);
  if (large == small) return;
  if (large->size < small->size) std::swap(large, small);
  small->parent = large->parent;
  large->size += small->size;
  large->hasInput = large->hasInput || small->hasInput;
  large->hasOutput = large->hasOutput || small->hasOutput;
  large->reshaped = large->reshaped || small->reshaped;
  large->writers.merge(small->writers);
}

void GraphFacts::learn(const Node& node) {
  if (state_ == State::Pending) return;
  const Effects effects = operators_.effectsOf(node);
  if (state_ == State::NoEffects) {
    if (effects.random) state_ = State::Pending;
    return;
  }
  for (const Value* source : effects.aliased) unite(effects.aliased[0], source);
  for (const Value* result : node.results()) {
    if (!effects.aliased.empty()) unite(effects.aliased[0], result);
    if (effects.resultsOverlap) unite(node.result(), result);
  }
  for (const Value* target : effects.written) {
    AliasClass& written = classOf(target);
    written.writers.insert(&node);
    written.reshaped = written.reshaped || isAmong(atenBaseName(node.op()), kReshapers);
  }
  if (effects.random) random_.insert(&node);
}

void GraphFacts::forget(const Node& node) {
  if (state_ != State::Analysed) return;
  for (const Value* operand : node.operands()) {
    if (classIndex_.contains(operand)) classOf(operand).writers.erase(&node);
  }
  random_.erase(&node);
}

void GraphFacts::learnReplacement(const Value* old, const Value* replacement) {
  if (state_ == State::Analysed && classIndex_.contains(old)) unite(old, replacement);
}

const Node* GraphFacts::firstBetween(const OrderedNodes& nodes, uint64_t after, uint64_t before,
                                     const NodeFilter& exempt) {
  for (auto node = nodes.upper_bound(after); node != nodes.end() && (*node)->order() < before; ++node) {
    if (!exempt(*node)) return *node;
  }
  return nullptr;
}

bool GraphFacts::anyTwoAlias(std::span<Value* const> values) {
  absl::flat_hash_set<const AliasClass*> seen;
  const auto repeats = [&](const Value* value) { return !seen.insert(&classOf(value)).second; };
  return analysed() && std::any_of(values.begin(), values.end(), repeats);
}

bool GraphFacts::isWritten(const Value* value) {
  return analysed() && classIndex_.contains(value) && !classOf(value).writers.empty();
}

const Node* GraphFacts::writerBetween(const Value* value, uint64_t after, uint64_t before, const NodeFilter& exempt) {
  return isWritten(value) ? firstBetween(classOf(value).writers, after, before, exempt) : nullptr;
}

const Node* GraphFacts::randomBetween(uint64_t after, uint64_t before, const NodeFilter& exempt) {
  return analysed() ? firstBetween(random_, after, before, exempt) : nullptr;
}

bool GraphFacts::reachesInput(const Value* value) { return analysed() && classOf(value).hasInput; }
bool GraphFacts::reachesOutput(const Value* value) { return analysed() && classOf(value).hasOutput; }

bool GraphFacts::othersOnlyReadEarlier(const Value* value, const Node& user) {
  if (value->useCount() > kMostOtherReaders) return false;
  for (const Use* use : value->uses()) {
    const Node& other = *use->user();
    if (&other == &user) continue;
    const Effects effects = operators_.effectsOf(other);
    if (other.order() > user.order() || !effects.aliased.empty() || !effects.written.empty()) return false;
  }
  return true;
}

bool GraphFacts::writesHarmlessly(const Node& writer) {
  const Effects effects = operators_.effectsOf(writer);
  if (effects.written.empty()) return true;
  if (!effects.surelyAliases) return false;
  const Node* user = &writer;
  const Value* value = effects.written[0];
  for (int step = 0; step < kLongestAliasChain; ++step) {
    const Node& producer = *value->producer();
    if (!producer.isCall() || !othersOnlyReadEarlier(value, *user)) return false;
    const Effects source = operators_.effectsOf(producer);
    if (source.aliased.empty() && !source.resultsOverlap) return true;
    const auto isOtherView = [&](const Value* result) { return result != value && result->useCount() > 0; };
    const bool siblings = std::any_of(producer.results().begin(), producer.results().end(), isOtherView);
    if (source.aliased.size() > 1 || siblings) return false;
    if (source.aliased.empty()) return true;
    user = &producer;
    value = source.aliased[0];
  }
  return false;
}

const Tensor* GraphFacts::filled(const Node& node) {
  const std::string_view base = atenBaseName(node.op());
  if (!isAmong(base, "full scalar_tensor") || !node.operands().empty() || node.results().size() != 1) return nullptr;
  if (const auto known = fills_.find(&node); known != fills_.end()) return known->second.get();
  const Term* fill = operators_.argumentOf(node, base == "full" ? "fill_value" : "s");
  const Type& type = node.result()->type();
  if (!fill || !fill->isNumber() || !type.shape) return nullptr;
  std::vector<int64_t> dims;
  int64_t count = 1;
  for (const Dim& dim : *type.shape) {
    if (!dim.isStatic() || dim.size() < 0 || dim.size() > kLargestFill || (count *= dim.size()) > kLargestFill) {
      return nullptr;
    }
    dims.push_back(dim.size());
  }
  const absl::StatusOr<Tensor> tensor =
      fill->is(Term::Kind::Int) ? Tensor::fromInts(type.dtype, dims, std::vector<int64_t>(count, fill->asInt()))
                                : Tensor::fromDoubles(type.dtype, dims, std::vector<double>(count, fill->asFloat()));
  return tensor.ok() ? (fills_[&node] = std::make_unique<Tensor>(*tensor)).get() : nullptr;
}

const Tensor* GraphFacts::converted(const Node& node) {
  if (!isCast(node) || node.operands().empty() || node.results().size() != 1) return nullptr;
  if (const auto known = fills_.find(&node); known != fills_.end()) return known->second.get();
  const Tensor* source = node.operands()[0]->constant();
  const DType dtype = node.result()->type().dtype;
  if (!source || source->elementCount() > kLargestFill || !isFloating(dtype) || isWritten(node.operands()[0]))
    return nullptr;
  const absl::StatusOr<Tensor> tensor =
      Tensor::fromDoubles(dtype, source->dims, source->toDoubles().value_or(std::vector<double>()));
  return tensor.ok() ? (fills_[&node] = std::make_unique<Tensor>(*tensor)).get() : nullptr;
}

const Tensor* GraphFacts::constant(const Value* value) {
  const Node& node = *value->producer();
  const bool isRoot = (node.op() == "Sqrt" || atenBaseName(node.op()) == "sqrt") && node.operands().size() == 1;
  if (!isRoot) return copied(value);
  const Tensor* source = copied(node.operands()[0]);
  const DType dtype = value->type().dtype;
  if (!source || source->elementCount() > kLargestFill || !isFloating(dtype) || isWritten(value)) return nullptr;
  if (const auto known = fills_.find(&node); known != fills_.end()) return known->second.get();
  std::vector<double> numbers = source->toDoubles().value_or(std::vector<double>());
  for (double& number : numbers) number = std::sqrt(number);
  const absl::StatusOr<Tensor> tensor = Tensor::fromDoubles(dtype, source->dims, numbers);
  return tensor.ok() ? (fills_[&node] = std::make_unique<Tensor>(*tensor)).get() : nullptr;
}

const Tensor* GraphFacts::copied(const Value* value) {
  std::vector<const Value*> chain;
  const Tensor* tensor = value->constant();
  for (; !tensor && std::ssize(chain) < kLongestAliasChain && copiesOperand(*value->producer());
       tensor = value->constant()) {
    chain.push_back(value);
    value = value->producer()->operands()[0];
  }
  if (!tensor) tensor = filled(*value->producer());
  if (!tensor) tensor = converted(*value->producer());
  if (!tensor || isWritten(value)) return nullptr;
  return std::none_of(chain.begin(), chain.end(), [&](const Value* copy) { return isWritten(copy); }) ? tensor
                                                                                                      : nullptr;
}

}  // namespace graphmatch
