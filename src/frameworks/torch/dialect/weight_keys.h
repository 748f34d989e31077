#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

#include "graphmatch/ir/graph.h"

// The key of a weight is a path of attributes, such as `head.bias`.
namespace graphmatch::aten {

/// `a` and `a.b`, for `a.b.c`.
std::vector<std::string_view> modulesAbove(std::string_view key);

/// `part`, changed as little as needed to be the name of a submodule or a tensor.
std::string legalAttribute(std::string_view part);

/// Fails if `key` is no such path for `weight`: it has an illegal part, leads through a tensor or ends at a module.
absl::Status checkWeightKey(const Value& weight, std::string_view key);

}  // namespace graphmatch::aten
