#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "match/match_state.h"
#include "match/operator_table.h"

namespace graphmatch {

/// Finds the nodes that could be a further sink, by walking forward from the bound value that has the fewest uses.
class SinkSearch {
 public:
  /// Nodes in topological order. Those before `first` are known to be gone.
  struct Candidates {
    std::vector<Node*> nodes;
    size_t first = 0;
  };

  SinkSearch(const Pattern& pattern, OperatorTable& table)
      : pattern_(pattern), table_(table), latest_(pattern.sinks.size()) {}

  /// The list stays valid until the next search for the same sink. Adds the work done to `steps`.
  Candidates& search(int sink, const Match& match, uint64_t& steps);

 private:
  void collect(const Pattern::Sink& sink, const Value* from, int depth, Candidates& found, uint64_t& steps);

  const Pattern& pattern_;
  OperatorTable& table_;
  std::vector<Candidates> latest_;

  // Long searches, by their value, sink and depth. Each user of a value would otherwise walk all its other users.
  absl::node_hash_map<std::tuple<const Value*, int, int>, Candidates> remembered_;
};

}  // namespace graphmatch
