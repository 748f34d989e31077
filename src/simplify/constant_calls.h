#pragma once

#include <vector>

#include "analysis/graph_facts.h"

namespace graphmatch {

/// The results of `node`, whose operands are all constant. A result that the node leaves out has no dtype. A view of a
/// large weight, or a function of each of its elements, is computed only when it is read. Throws Failure.
std::vector<Tensor> resultsOfConstantCall(const Node& node, GraphFacts& facts);

}  // namespace graphmatch
