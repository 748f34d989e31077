#pragma once

#include <cstddef>
#include <optional>

#include "codecs/json/writer.h"
#include "frameworks/torch/write/symbol_repair.h"
#include "graphmatch/ir/node.h"

namespace graphmatch::pt2 {

/// Writes the metadata of the node's origin, with the node's rule, and its `body` position if it is a merged operator,
/// in `custom`. A node without an origin is put in the module `root`, since `unflatten` needs one for every node.
void writeMetadata(JsonWriter& json, const Node& node, std::optional<size_t> body, const Scope* root,
                   const SymbolRepair& symbols);

}  // namespace graphmatch::pt2
