#pragma once

#include <cstdint>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "analysis/operators.h"
#include "views/appearance.h"

namespace graphmatch::dot {

/// How much a picture holds.
enum class Detail : uint8_t {
  Complete,  ///< All that the options ask for, however large that is.
  Readable,  ///< No more than a person can take in, and Graphviz can lay out at once.
};

/// Decides which nodes of a model are in its picture, and which of those stand out.
class Selection {
 public:
  Selection(Operators& operators, const ViewOptions& options, Detail detail);

  /// Leaves out all that is more than `hops` edges from `centre`. No path leads through a weight, or on to
  /// the readers of a value that has very many, unless it is a result of `centre`.
  void narrowTo(const Node& centre, size_t hops);

  /// Null unless it was narrowed.
  const Node* centre() const { return centre_; }

  /// Whether a call or an input is drawn, by itself or as part of a folded box.
  bool has(const Node& node) const;

  /// The weight or the constant that `value` is, if it is listed inside its readers and has no edges; otherwise null.
  const Value* weightBehind(const Value& value) const;

  /// The colours that the options give `node`, or null.
  const Colours* highlightOf(const Node& node) const { return highlights_.of(node); }

 private:
  void findWeights(const Graph& graph, Operators& operators, Detail detail);

  Highlights highlights_;
  absl::flat_hash_map<const Value*, const Value*> weights_;
  const Node* centre_ = nullptr;
  absl::flat_hash_set<const Node*> neighbourhood_;
};

}  // namespace graphmatch::dot
