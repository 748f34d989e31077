#include "analysis/graph_facts.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "analysis/upstream.h"
#include "ir/waiting.h"

namespace graphmatch {
namespace {

// Bounds on local walks, which keep each question O(1). Past one, the answer is the cautious one.
constexpr int kLongestAliasChain = 256;
constexpr size_t kMostOtherReaders = 16;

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
  while (classes_[index].parent != index) {
    // Pointing each step at its grandparent halves the path for the next search.
    const size_t grandparent = classes_[classes_[index].parent].parent;
    classes_[index].parent = grandparent;
    index = grandparent;
  }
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
    written.reshaped = written.reshaped || effects.reshapes;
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
  if (!analysed()) return false;
  absl::flat_hash_set<const AliasClass*> classes;
  for (const Value* value : values) classes.insert(&classOf(value));
  return classes.size() < values.size();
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

bool GraphFacts::isDead(const Node& call) {
  const auto isUsed = [](const Value* result) { return result->useCount() > 0; };
  if (std::any_of(call.results().begin(), call.results().end(), isUsed)) return false;
  const Effects effects = operators_.effectsOf(call);
  return !effects.random && !effects.observable && effects.written.size() <= 1 && writesHarmlessly(call);
}

bool GraphFacts::carriesOrder(const Value* value) {
  const auto isKnownTo = [&](const Value* operand) { return carriesOrder_.at(operand->producer()); };
  return computeFromUpstream(*value->producer(), carriesOrder_, [&](const Node& node) {
    return !waitsOf(node).empty() || !operators_.effectsOf(node).pure() ||
           std::any_of(node.operands().begin(), node.operands().end(), isKnownTo);
  });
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

}  // namespace graphmatch
