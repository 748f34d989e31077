#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dialect/signature.h"
#include "frameworks/tensorflow/file/node_def.h"
#include "frameworks/tensorflow/write/naming.h"
#include "graphmatch/ir/node.h"

namespace graphmatch::tensorflow {

/// What the graph around it decides about a NodeDef.
struct NodePlace {
  std::string_view name;
  std::vector<std::string> inputs;
  std::string_view op;      ///< Of a merged operator: its function.
  size_t backEdges = 0;     ///< Among the inputs of a Merge.
  bool dropsNotes = false;  ///< Those that tie it to other nodes, or to shapes.
  bool reencodes = false;
};

/// A NodeDef for a call, an input or a weight. Its source is copied where that is still true. Throws Failure.
Rope encodeNode(const Node& node, const NodePlace& place, const NodeNaming& names);

/// A node that passes on its inputs, which have the types of `values`.
Rope encodeForwarder(std::span<const Value* const> values, const NodePlace& place);

/// The number of the dtype of `value`. It fails if that is unknown.
int64_t dtypeCodeOf(const Value& value);

}  // namespace graphmatch::tensorflow
