#pragma once

#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "frameworks/torch/dialect/python_names.h"
#include "ir/names.h"

namespace graphmatch::pt2 {

using aten::isLegalName;
using aten::legalName;

/// The names under which one graph is written. Values, nodes and nested graphs share one namespace once it is loaded.
class GraphNames {
 public:
  explicit GraphNames(const Graph& graph);

  std::string_view of(const Value* value) const { return values_[value]; }
  std::string_view of(const Graph* nested) const;

  /// Empty if PyTorch is to make one up.
  std::string_view of(const Node* node) const;

  /// Whether the node, its operands and its results are all written under their own names.
  bool keepsNames(const Node& node) const;

 private:
  void nameNode(const Node& node);
  void nameNested(const Graph& nested, ViewMap<const Graph*>& earlier);

  UniqueNames taken_;
  ValueNames values_;
  absl::flat_hash_map<const Node*, std::string> renamedNodes_;
  absl::flat_hash_map<const Graph*, std::string> renamedGraphs_;
};

}  // namespace graphmatch::pt2
