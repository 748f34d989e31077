#pragma once

#include <vector>

#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include "analysis/model_facts.h"
#include "match/support.h"

namespace graphmatch {

/// What a back end runs of each graph of one model, worked out as it is asked. Its members throw Failure.
class Survey {
 public:
  Survey(const Model& model, const std::vector<Rule>& supported);

  Operators& operators() { return facts_.operators(); }
  Support& support() { return support_; }
  GraphFacts& factsOf(const Graph& graph) { return facts_.of(graph); }
  const Coverage& coverageOf(const Graph& graph);

  /// The graphs that the back end would have to run for `call`. There are none if it has an operator that is defined
  /// by one.
  std::vector<const Graph*> graphsBehind(const Node& call);

  /// Whether it runs `call`, with all that is behind that.
  bool runsWhole(const Node& call) { return runsWhole(call, 0); }

  /// The graphs that users run, and in turn those behind each call that `enters` accepts.
  std::vector<const Graph*> reachableGraphs(absl::FunctionRef<bool(const Node&)> enters);

 private:
  bool runsWhole(const Node& call, int depth);

  ModelFacts facts_;
  Support support_;
  absl::node_hash_map<const Graph*, Coverage> coverages_;
  absl::flat_hash_map<const Graph*, bool> isWhole_;
};

}  // namespace graphmatch
