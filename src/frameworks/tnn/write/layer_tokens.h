#pragma once

#include <string>
#include <vector>

#include "frameworks/tnn/write/losses.h"
#include "graphmatch/ir/node.h"

namespace graphmatch::tnn {

/// The words that follow the blobs in the record of `layer`: its parameters. What has no such spelling goes to
/// `losses`.
std::vector<std::string> tokensOf(const Node& layer, Losses& losses);

/// Gives each token the spelling that the layer was read with, if it means the same. So `0.500000` stays as it was, and
/// so does a name such as `007` that only looks like a number.
void keepSpelling(std::vector<std::string>& tokens, const Node& layer);

}  // namespace graphmatch::tnn
