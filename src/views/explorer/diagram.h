#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/arena.h"
#include "base/string_map.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::explorer {

class Drawing;

/// Ids and namespaces are repeated many times in a document, so longer names are cut to this many bytes.
inline constexpr size_t kLongestName = 1024;

/// One node as Model Explorer draws it. A call may take several, as its `Drawing` decides.
struct Box {
  enum class Kind : uint8_t {
    Input,
    Subgraph,  ///< Hands a nested graph to the call after it.
    Call,
    Item,  ///< Picks one of a call's results, or a list of them.
    Output,
  };

  Kind kind = Kind::Call;
  uint32_t ordinal = 0;   ///< Its place among the boxes of `node`.
  uint32_t parent = 0;    ///< Item: the box that it takes an item of.
  uint32_t position = 0;  ///< Item: which item.
  const Node* node = nullptr;
  const Value* value = nullptr;  ///< The one value that it stands for, if any.
  const Term* items = nullptr;   ///< The part of `Node::resultTree` that it stands for, if any.
  const Graph* graph = nullptr;  ///< Subgraph: which graph.
  std::string_view id;
};

/// The ids of each node's boxes, by ordinal.
using BoxIds = absl::flat_hash_map<const Node*, std::vector<std::string>>;

/// The boxes of one graph, in order, with distinct ids.
class Diagram {
 public:
  /// An id that must be made up is taken from `earlier` if possible, so that it does not shift when other nodes go.
  Diagram(const Graph& graph, const Drawing& drawing, const BoxIds* earlier);

  const std::vector<Box>& boxes() const { return boxes_; }

  /// The index of the box that a value comes out of, or of the Subgraph box for a graph; -1 for any other term.
  int64_t sourceOf(const Term& leaf) const;

  // For `Drawing::addBoxes`. `name` becomes the id, unless it is empty or taken.

  /// Adds a box that is the source of its `value` or its `graph`, if it has one. Returns its index.
  uint32_t add(Box box, std::string_view name);

  /// Adds a Call box that is the source of all results of `call`.
  void addWhole(const Node& call, std::string_view name);

 private:
  std::string_view legalId(std::string_view name);
  void assignIds(const BoxIds* earlier);
  std::vector<Box*> reuseIds(const std::vector<Box*>& boxes, const BoxIds& earlier);
  bool claim(std::string_view id) { return taken_.insert(id).second; }
  std::string_view inventId(std::string_view hint);
  std::string idHint(const Box& box) const;

  const Drawing& drawing_;
  std::vector<Box> boxes_;
  absl::flat_hash_map<const void*, uint32_t> sources_;
  ViewSet taken_;
  StringMap<uint64_t> lastSuffix_;
  Arena inventedIds_;
};

}  // namespace graphmatch::explorer
