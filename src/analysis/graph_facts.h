#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/operators.h"

namespace graphmatch {

/// What dataflow alone does not show about one graph: which values may share storage, who writes to them, and which
/// are constant. The one pass that finds out runs at the first question. Answers err on the side of sharing.
class GraphFacts {
 public:
  using NodeFilter = std::function<bool(const Node*)>;

  GraphFacts(const Graph& graph, Operators& operators) : graph_(graph), operators_(operators) {}

  Operators& operators() const { return operators_; }

  /// The content of `value` if it is the same on every run and all through the graph, else null. It sees through
  /// copies of constants, and through a little arithmetic on small ones.
  const Tensor* constant(const Value* value);

  /// Whether `a` and `b` may share storage.
  bool mayAlias(const Value* a, const Value* b) { return a == b || (analysed() && &classOf(a) == &classOf(b)); }

  /// The same for any two places in `values`.
  bool anyTwoAlias(std::span<Value* const> values);

  /// A number that `value` has in common with exactly the values that it may alias, until the graph changes.
  size_t storageOf(const Value* value) { return analysed() ? classOf(value).parent : value->id(); }

  /// Whether anything writes to storage that `value` may share.
  bool isWritten(const Value* value);

  /// Whether one of those writes changes a shape in place, as `unsqueeze_` does.
  bool isReshaped(const Value* value) { return isWritten(value) && classOf(value).reshaped; }
  /// A node that may write to the storage of `value`, with an order in (after, before), and is not `exempt`.
  const Node* writerBetween(const Value* value, uint64_t after, uint64_t before, const NodeFilter& exempt);

  /// The same for the state of the random generator.
  const Node* randomBetween(uint64_t after, uint64_t before, const NodeFilter& exempt);

  /// Whether `value` may share storage with an input, or with an output, of the graph.
  bool reachesInput(const Value* value);
  bool reachesOutput(const Value* value);

  /// Whether `writer` could as well compute out of place: its target is freshly allocated, and nothing but `writer`'s
  /// own result shows it afterwards.
  bool writesHarmlessly(const Node& writer);

  /// Whether nothing would show it if `call` were gone.
  bool isDead(const Node& call);

  /// Whether more than data leads to `value`: a wait, or a call that is not pure. Not to read it then loses an order.
  bool carriesOrder(const Value* value);

  /// Keep the facts true as the graph changes. Call `forget` before erasing a node, and `learn` after inserting one.
  void learn(const Node& node);
  void forget(const Node& node);
  void learnReplacement(const Value* old, const Value* replacement);

 private:
  struct ByOrder {
    using is_transparent = void;
    bool operator()(const Node* a, const Node* b) const { return precedes(a, b); }
    bool operator()(const Node* a, uint64_t b) const { return a->order() < b; }
    bool operator()(uint64_t a, const Node* b) const { return a < b->order(); }
  };
  using OrderedNodes = std::set<const Node*, ByOrder>;

  /// A union-find element. The fields after `parent` hold at a root.
  struct AliasClass {
    size_t parent;
    size_t size = 1;
    bool hasInput = false;
    bool hasOutput = false;
    bool reshaped = false;
    OrderedNodes writers;
  };

  static const Node* firstBetween(const OrderedNodes& nodes, uint64_t after, uint64_t before, const NodeFilter& exempt);

  /// Runs the one pass if it is still due. False if no operator of the model has effects, so that nothing aliases.
  bool analysed();

  void analyseInputs();
  AliasClass& classOf(const Value* value);
  void unite(const Value* a, const Value* b);
  bool othersOnlyReadEarlier(const Value* value, const Node& user);
  const Tensor* constantWithin(const Value* value, int depth);
  const Tensor* computed(const Node& node, int depth);

  enum class State : uint8_t { Pending, NoEffects, Analysed };

  const Graph& graph_;
  Operators& operators_;
  State state_ = State::Pending;
  absl::flat_hash_map<const Value*, size_t> classIndex_;
  std::deque<AliasClass> classes_;
  OrderedNodes random_;
  absl::flat_hash_map<const Node*, bool> carriesOrder_;
  absl::flat_hash_map<const Node*, std::unique_ptr<Tensor>> computed_;
};

}  // namespace graphmatch
