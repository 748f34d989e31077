#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/ir/model.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// The editing members of `Graph` in checked form. Each does what its namesake does, or fails and changes nothing, so a
/// model that passes `verify` still does afterwards. What an edit means is not checked: types, aliasing, side effects.
///
/// - A node or a value must be part of this graph: not null, erased, a draft or another graph's.
/// - A value is read only after it is defined, which also rules out cycles.
/// - A graph that is passed as an argument comes from `Model::createGraph` of this model, and serves one node for good.
///   While a node holds it, its inputs and the number of its outputs are fixed.
/// - Tensors pass `Tensor::validate`, and nothing exceeds the `limits` of nesting and rank.
/// - Types and origins are copied, so they may come from anywhere. An origin that no node of this model has loses its
///   metadata. A `source` must be empty.
///
/// It holds no state, so making one is free. An edit costs its namesake's time, and that of looking at what it is
/// given.
class Editor {
 public:
  explicit Editor(Graph& graph) : graph_(&graph) {}

  Graph& graph() const { return *graph_; }

  /// Drafts a call and attaches it before `position`, or last if that is null or the return node.
  absl::StatusOr<Node*> insert(const NodeSpec& spec, Node* position = nullptr) const;

  /// Drafts an input and attaches it before the placeholder `position`, or last if that is null.
  absl::StatusOr<Value*> addInput(const ValueSpec& spec, Role role = Role::Input, const Stored& stored = {},
                                  Node* position = nullptr) const;
  absl::StatusOr<Value*> addWeight(std::string_view name, const Tensor& tensor) const;

  /// It may change the outputs, so no node may hold the graph.
  absl::Status createNode(std::string_view op, const std::vector<std::string>& inputs,
                          const std::vector<std::string>& outputs, const std::vector<Argument>& arguments = {}) const;

  absl::Status move(Node* node, Node* position) const;
  absl::Status erase(Node* node) const;

  /// `index` counts in `Node::operands`. The user may be the return node.
  absl::Status setOperand(Node* user, size_t index, Value* to) const;
  absl::Status replaceAllUses(Value* from, Value* to) const;
  absl::Status setArguments(Node* node, std::span<const Argument> arguments) const;
  absl::Status setOutputs(std::span<Value* const> values) const;

  absl::Status setName(Node* node, std::string_view name) const;
  absl::Status setName(Value* value, std::string_view name) const;
  absl::Status setType(Value* value, const Type& type) const;
  absl::Status setStored(Value* value, const Stored& stored) const;

  /// `Model::addFunction` of this graph, which needs a name that no other function has.
  absl::Status addAsFunction() const;

 private:
  const Origin* adopt(const Origin* origin) const;

  Graph* graph_;
};

}  // namespace graphmatch
#pragma GCC visibility pop
