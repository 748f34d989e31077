#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "graphmatch/ir/graph.h"
#include "ir/names.h"

namespace graphmatch::onnx {

/// The trailing inputs of a nested graph that stand for outer values.
std::vector<Value*> capturedInputs(const Graph& graph);

/// The names under which a main graph or a function, and the graphs nested in it, are written. If nothing in them was
/// edited, all stay. Otherwise no two values of one graph share a name, nor two nodes, and only the interface of a
/// nested graph may hide an outer value, which it does not read.
class Naming {
 public:
  /// `pinned` has, for each output of a main graph, the name that callers know it by, or nothing.
  /// `namesakes` is null for a main graph. For a function it has the names inside other functions of its name. They are
  /// avoided, and this function's are added.
  Naming(const Graph& root, std::span<const std::string_view> pinned, StringSet* namesakes);

  std::string_view operator[](const Value* value) const;
  std::string_view operator[](const Node* node) const;

  /// The names of a graph's outputs. Where one is not the name of its value, an Identity must join them.
  std::span<const std::string_view> outputs(const Graph& graph) const { return outputs_.at(&graph); }

  /// Adds the names inside a function to `names`. Its inputs and outputs are left out, since they take the caller's.
  void addInnerNames(StringSet& names) const;

  /// Whether the node, or a value that it mentions, is not written under its own name.
  bool changes(const Node& node) const;

 private:
  using ValueSet = absl::flat_hash_set<const Value*>;

  ValueSet nameCaptures(const Graph& graph);
  void keepInterface(const Graph& nested, ValueSet& named);
  void nameValues(const Graph& graph, ValueSet named, std::span<const std::string_view> pinned);
  void pinOutputs(const Graph& graph, std::span<const std::string_view> pinned, ValueSet& named);
  void nameOutputs(const Graph& graph, ValueSet unfit);
  void nameNodes(const Graph& graph);
  bool isTakenOutside(const Graph& graph, std::string_view name) const;
  bool reserve(const Graph& graph, std::string_view name);
  std::string_view claim(const Graph& graph, std::string_view hint);
  std::string_view keep(std::string name) { return texts_.emplace_back(std::move(name)); }

  const Graph& root_;
  StringSet* namesakes_;
  absl::flat_hash_map<const Graph*, UniqueNames> taken_;
  std::deque<std::string> texts_;
  absl::flat_hash_map<const Value*, std::string_view> values_;  // These two hold only the names that differ.
  absl::flat_hash_map<const Node*, std::string_view> nodes_;
  absl::flat_hash_map<const Graph*, std::vector<std::string_view>> outputs_;
};

}  // namespace graphmatch::onnx
