#pragma once

#include <exception>
#include <vector>

#include "base/status.h"
#include "graphmatch/subgraph/plugin.h"

namespace graphmatch {

/// Finds the regions of `plugin`, which is valid, calls its hooks, and merges. `all` gives the aliases of its peers.
absl::StatusOr<PluginReport> runPlugin(const Plugin& plugin, const std::vector<Plugin>& all, Model& model,
                                       const PluginOptions& options);

/// Runs a plugin's code, which returns a Status. What it throws becomes an error.
template <typename Code>
absl::Status catchingPluginErrors(const Code& code) {
  try {
    return code();
  } catch (const std::exception& exception) {
    return invalid("it threw: ", printable(exception.what()));
  } catch (...) {
    return invalid("it threw an unknown exception");
  }
}

}  // namespace graphmatch
