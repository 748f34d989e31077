#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "graphmatch/ir/model.h"

namespace graphmatch::tnn {

/// A scope, or null, for each layer name. Layers have no hierarchy but in their names: `stage2/unit1/conv`,
/// `layer1.0.conv`, `res2a_branch1`. A prefix makes a group if several layers have it, but not all.
/// A layer whose whole name is the prefix, as the sum `res2a` is, belongs to the group.
std::vector<const Scope*> scopesFromNames(Model& model, std::span<const std::string_view> names);

}  // namespace graphmatch::tnn
