#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "match/match_state.h"

namespace graphmatch {

/// Tells a new set of nodes from one that was already found through a symmetry of the pattern.
class SeenMatches {
 public:
  /// Returns whether the nodes of `match` are a new set.
  bool insert(const Match& match) {
    // With one sink, every way of finding a set has the same root, so earlier roots can be forgotten.
    if (match.rule->pattern.sinks.size() == 1 && match.nodes.back() != root_) sets_.clear();
    root_ = match.nodes.back();
    std::vector<uint32_t> ids(match.nodes.size());
    std::transform(match.nodes.begin(), match.nodes.end(), ids.begin(), [](const Node* node) { return node->id(); });
    return sets_.insert(std::move(ids)).second;
  }

 private:
  const Node* root_ = nullptr;
  absl::flat_hash_set<std::vector<uint32_t>> sets_;
};

}  // namespace graphmatch
