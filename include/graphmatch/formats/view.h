#pragma once

#include <cstdint>
#include <vector>

#include "graphmatch/ir/node.h"

namespace graphmatch {

/// How a model is drawn, as Model Explorer JSON or as DOT.
struct ViewOptions {
  enum class Style : uint8_t {
    Readable,  ///< Short labels, module paths as groups, and extra facts for a reader.
    Adapter,   ///< What Model Explorer's own PyTorch adapter writes.
  };

  enum class EdgeIds : uint8_t {
    Default,  ///< `User` for a .pt2, otherwise `Port`.
    User,     ///< One edge per producer, numbered by user. Only a .pt2 has these.
    Port,     ///< One edge per use, from result index to operand index.
  };

  Style style = Style::Readable;
  EdgeIds edgeIds = EdgeIds::Default;

  /// How many elements of each constant to show; -1 for all.
  int64_t constElementCountLimit = 16;

  /// Groups of nodes to colour, each group in one colour, such as the nodes of each match.
  std::vector<std::vector<const Node*>> highlights;

  /// Whether to colour the nodes that a rule or a plugin made.
  bool highlightNew = false;
};

}  // namespace graphmatch
