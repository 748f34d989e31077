#pragma once

#include <map>
#include <string>

#include "graphmatch/subgraph/plugin.h"

namespace gm {

/// A program that runs a command on a model of its own, as the Python package does. The command edits that model in
/// place, and writes it only if its flags name an output.
struct Host {
  graphmatch::Model& model;

  /// Plugins that `--plugin` may name in place of a file.
  std::map<std::string, graphmatch::Plugin> plugins;

  /// What the command did, as JSON, if it has no `--json` to print that.
  std::string report;
};

}  // namespace gm
