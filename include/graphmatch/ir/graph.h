#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/base/abi.h"
#include "graphmatch/ir/node.h"

#pragma GCC visibility push(default)
namespace graphmatch {

class AnchorGraph;
class Model;
struct NetResource;
struct NetStructure;

/// Describes a new value.
struct ValueSpec {
  std::string_view name;
  const Type* type = nullptr;  ///< From `Model::intern`, or another value's; null means unknown.
  std::string_view source;     ///< Not copied: see `Model::keep`.
};

/// Describes a new node. Names and arguments are copied.
struct NodeSpec {
  std::string_view op;
  std::string_view name;
  std::span<const Argument> arguments;
  std::span<const ValueSpec> results;
  ResultForm form = ResultForm::Single;  ///< Single becomes Tuple unless there is exactly one result.
  Term resultTree;                       ///< See `Node::resultTree`.
  const Origin* origin = nullptr;        ///< From `Model::intern`, or another node's.
  std::string_view rule;
  std::string_view source;  ///< Not copied: see `Model::keep`.
};

/// A list of calls in topological order, with inputs and outputs. A graph is closed: its nodes use only its own
/// values. Every change to a node or a value goes through it, and costs O(1) amortised unless stated. The editing
/// members abort if their own precondition is broken. Keeping the order topological is left to the caller, and `verify`
/// tells whether it is. `Editor` has the same members in checked form.
class Graph {
 public:
  /// Builds the replacement for a match, or returns null to leave it alone.
  using Generator = std::function<std::shared_ptr<Graph>(std::shared_ptr<AnchorGraph>)>;

  /// An empty graph that stands alone, in a model of its own.
  Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  // Reading.

  Model& model() const { return *model_; }

  /// The node that holds this graph as an argument; null for a main graph and for a function.
  Node* owner() const { return owner_; }

  std::string_view name() const { return name_; }

  /// The bytes that described it in the file; empty for a new graph.
  std::string_view source() const { return source_; }

  /// The calls, in order, and their number. Nested graphs are not included.
  LinkedRange<Node> nodes() const;
  Node* firstNode() const;
  Node* lastNode() const;
  size_t size() const;

  /// The inputs in order, weights included. O(inputs).
  std::vector<Value*> inputs() const;

  /// The sentinel whose arguments are the outputs. An argument's name is empty for an ordinary output; otherwise it
  /// tells the output's role, as in `buffer_mutation:bn.running_mean`.
  Node* returnNode() const { return return_; }

  /// The outputs that are values, flattened in order.
  std::span<Value* const> outputs() const { return return_->operands(); }

  /// Whether anything in it, nested graphs included, changed since the model was read.
  bool edited() const { return edited_; }

  // Editing.

  /// Makes a call that is in no list yet and does not count as a use of its operands. Dropping a draft is free.
  Node* draft(const NodeSpec& spec);

  /// Makes an input that is not yet among the graph's. `stored` is copied, with its tensor.
  Value* draftInput(const ValueSpec& spec, Role role = Role::Input, const Stored& stored = {});

  /// Attaches a draft before `position`, or last if that is null or the return node. A drafted input's producer goes
  /// among the inputs. O(log N) amortised.
  void insert(Node* draft, Node* position = nullptr);

  /// Drafts and attaches, last.
  Node* append(const NodeSpec& spec);
  Value* addInput(const ValueSpec& spec, Role role = Role::Input, const Stored& stored = {});

  /// Adds `tensor` as a new constant weight, under a fresh name made from `name`.
  Value* addWeight(std::string_view name, const Tensor& tensor);

  /// Moves an attached node before `position`, as in `insert`.
  void move(Node* node, Node* position);

  /// Detaches a call, or an input's placeholder, whose results have no uses.
  void erase(Node* node);

  /// Makes one use, or every use of `from`, read `to` instead.
  void setOperand(Use& use, Value* to);
  void replaceAllUses(Value* from, Value* to);

  /// Replaces all arguments of a node. Earlier `Use` objects and spans of the node become stale.
  void setArguments(Node* node, std::span<const Argument> arguments);

  /// Replaces the outputs.
  void setOutputs(std::span<Value* const> values);

  /// Changes one property of a value. Renaming is O(uses).
  void setName(Value* value, std::string_view name);
  void setType(Value* value, const Type& type);
  void setStored(Value* value, const Stored& stored);

  /// Changes a node's own name.
  void setName(Node* node, std::string_view name);

  /// Checks order, use lists and closure, here and in nested graphs. O(N).
  absl::Status verify() const;

  // Building by name, as a generator does.

  /// The producer of the value called `name`, which becomes a new input if there is none.
  Node* getNodeOrCreatePlaceHolder(std::string_view name);

  /// The producer of the value called `name`, or null. The first lookup is O(N).
  Node* getNodeByTensorName(std::string_view name) const;

  /// Appends a call of `op` on the values called `inputs`, followed by `arguments`. Fails, changing nothing, if an
  /// input is unknown or an output name is taken. Until outputs are set, they are the results that nothing uses.
  absl::Status createNode(std::string_view op, const std::vector<std::string>& inputs,
                          const std::vector<std::string>& outputs, const std::vector<Argument>& arguments = {});

  /// Appends the value called `name` to the outputs that were set so far.
  absl::Status markOutput(std::string_view name);

  // Whole-graph operations.

  /// One sweep, here and in nested graphs: offers each match of `pattern` to `generator`, in topological order, and
  /// splices in what it returns. Returns the number of rewrites. An unsafe replacement is skipped and logged. One with
  /// the wrong number of inputs or outputs changes nothing and ends the sweep with an error.
  absl::StatusOr<size_t> rewrite(const Graph& pattern, const Generator& generator);
  absl::StatusOr<size_t> rewrite(const std::shared_ptr<Graph>& pattern, const Generator& generator);
  absl::StatusOr<size_t> rewrite(const Graph* pattern, const Generator& generator);

  /// Writes the graph as a .tnnproto.
  absl::Status dump(std::ostream& out) const;

  /// Fills an empty graph from a host converter's network; `resource` may be null. On failure it stays empty.
  absl::Status fromInterpreted(const NetStructure* structure, const NetResource* resource);

  /// The inverse of `fromInterpreted`; `resource` may be null. On failure both are unchanged.
  absl::Status toInterpreted(NetStructure* structure, NetResource* resource) const;

 private:
  friend class Model;
  friend class ModelCloner;
  class GRAPHMATCH_HIDDEN NameIndex;

  explicit Graph(Model& model);
  Graph(Model& model, std::string_view name, std::string_view source);
  Node* allocateNode(Node::Kind kind, const NodeSpec& spec);
  void storeArguments(Node* node, std::span<const Argument> arguments);
  void indexOperands(Node* node, size_t count);
  NodeList& listOf(const Node* node) const;
  NameIndex& nameIndex() const;
  void link(Node* node);
  void unlink(Node* node);
  static void link(Use& use);
  static void unlink(Use& use);
  void touch(Node* node);
  void markUnedited();

  std::unique_ptr<Model> ownModel_;
  Model* model_;
  std::unique_ptr<NodeList> calls_;
  std::unique_ptr<NodeList> placeholders_;
  mutable std::unique_ptr<NameIndex> names_;
  Node* return_ = nullptr;
  Node* owner_ = nullptr;
  std::string_view name_;
  std::string_view source_;
  bool edited_ = true;
  bool outputsSet_ = false;
};

/// `graph`, then every graph nested in it, owners first. Merged operators' bodies are included if `withBodies`.
std::vector<Graph*> graphsWithin(const Graph& graph, bool withBodies = true);

}  // namespace graphmatch
#pragma GCC visibility pop
