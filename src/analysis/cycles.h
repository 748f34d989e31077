#pragma once

#include <cstddef>
#include <vector>

namespace graphmatch {

/// A directed graph: for each vertex, the vertices to which it has an edge.
using Successors = std::vector<std::vector<size_t>>;

/// The number of each vertex's strongly connected component. Two vertices have the same number exactly if they lie on
/// one cycle, and no edge leads to a higher number. It takes linear time, and does not recurse.
std::vector<size_t> componentsOf(const Successors& successors);

}  // namespace graphmatch
