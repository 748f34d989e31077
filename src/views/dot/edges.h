#pragma once

#include <cstdint>
#include <vector>

#include "views/dot/part.h"
#include "views/dot/selection.h"

namespace graphmatch::dot {

/// An arrow between two boxes.
struct Edge {
  enum class Kind : uint8_t {
    Data,
    Wait,
    Runs,  ///< From a call to a graph of its own, or from the first call of a function to that.
  };

  Kind kind;
  const Part* from;
  const Part* to;
  std::vector<const Value*> values;  ///< What Data carries. Only an edge of a folded box has several.
  const Part* frame = nullptr;       ///< For Runs, the open graph that `to` is the first box of.
  bool isDrawn = true;               ///< Otherwise the label of `to` names `from`.
};

/// The edges between the boxes of an unfolded tree, in running order. For a Readable picture, the longest ones are not
/// drawn if Graphviz would take long over them, or if there are too many to follow.
std::vector<Edge> edgesOf(const Part& root, Operators& operators, Detail detail);

}  // namespace graphmatch::dot
