#pragma once

#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "graphmatch/formats/view.h"
#include "graphmatch/ir/model.h"

// What the views agree on: how nodes are grouped and coloured.
namespace graphmatch {

/// The module that a call or a weight's placeholder belongs to, as the file spells it; empty for the root. Text has
/// no modules, so there it is taken from names such as `/layer1/conv/Conv`.
std::string_view modulePathOf(const Node& node);

/// The levels of such a path, outermost first.
std::vector<std::string_view> moduleLevels(Dialect dialect, std::string_view path);

/// A pair of `#rrggbb` colours.
struct Colours {
  std::string_view fill;
  std::string_view border;
};

/// The nodes that ViewOptions asks to colour.
class Highlights {
 public:
  explicit Highlights(const ViewOptions& options);

  /// Null for a plain node. New nodes have the colours of the first group.
  const Colours* of(const Node& node) const;

 private:
  absl::flat_hash_map<const Node*, const Colours*> colours_;
  bool highlightNew_;
};

}  // namespace graphmatch
