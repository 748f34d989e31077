#pragma once

#include <functional>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/subgraph/plugin.h"

namespace graphmatch {

/// A plugin's nodes and edges as a bare pattern.
struct PluginPattern {
  Rule rule;
  std::vector<size_t> calls;  ///< For each pattern node, its call in the rule.
  std::vector<bool> isSink;   ///< For each pattern node, whether no edge leaves it.
};

/// `spellings` gives the operators that a node's type stands for. Fails unless the edges join the nodes, with no cycle.
absl::StatusOr<PluginPattern> lowerPattern(const Plugin& plugin,
                                           const std::function<Plugin::Names(const std::string&)>& spellings);

}  // namespace graphmatch
