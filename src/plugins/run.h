#pragma once

#include <exception>
#include <vector>

#include "analysis/model_facts.h"
#include "base/status.h"
#include "graphmatch/subgraph/plugin.h"
#include "subgraph/bound_names.h"

namespace graphmatch {

/// What all plugins of one `PluginRegistry::apply` share, so that none of them has to read the whole model again.
struct PluginContext {
  /// The plugins must be valid.
  PluginContext(const std::vector<Plugin>& allPlugins, Model& target, const PluginOptions& given);

  const std::vector<Plugin>& plugins;
  Model& model;
  const PluginOptions& options;
  ModelFacts facts;
  BoundNames names;
  absl::StatusOr<int64_t> batchSize;  ///< The model's own.
};

/// Finds the regions of `plugin`, which is one of the context's, calls its hooks, and merges.
absl::StatusOr<PluginReport> runPlugin(const Plugin& plugin, PluginContext& context);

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
