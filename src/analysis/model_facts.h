#pragma once

#include <absl/container/node_hash_map.h>

#include "analysis/graph_facts.h"

namespace graphmatch {

/// The operators of one model, and the facts of each of its graphs that is asked about.
class ModelFacts {
 public:
  explicit ModelFacts(const Model& model) : operators_(model) {}
  ModelFacts(const ModelFacts&) = delete;
  ModelFacts& operator=(const ModelFacts&) = delete;

  Operators& operators() { return operators_; }

  /// The same object each time, so whoever edits `graph` must keep it up to date.
  GraphFacts& of(const Graph& graph) { return facts_.try_emplace(&graph, graph, operators_).first->second; }

 private:
  Operators operators_;
  absl::node_hash_map<const Graph*, GraphFacts> facts_;
};

}  // namespace graphmatch
