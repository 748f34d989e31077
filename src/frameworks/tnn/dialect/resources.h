#pragma once

#include "graphmatch/ir/graph.h"

// What a .tnnmodel holds under the name of a layer or a blob. Of a custom layer, neither is known.
namespace graphmatch::tnn {

bool surelyHasWeights(const Node& layer);
bool surelyHasNoWeights(const Node& layer);

/// Whether `layer` has weights among its arguments, as one from a host converter does.
bool bringsWeights(const Node& layer);

/// Whether a quantised layer reads or writes `blob`, which then has scales.
bool hasScales(const Value& blob);

}  // namespace graphmatch::tnn
