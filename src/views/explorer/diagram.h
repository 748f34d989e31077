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

/// Ids and namespaces are repeated many times in a document, so longer names are cut to this many bytes.
inline constexpr size_t kLongestName = 1024;

/// One node as Model Explorer draws it. A call in a .pt2 may take several, because `torch.export.load` rebuilds the
/// `get_attr` and `getitem` nodes that the archive leaves out.
struct Box {
  enum class Kind : uint8_t { Input, GetAttr, Call, GetItem, Output };

  Kind kind = Kind::Call;
  uint32_t ordinal = 0;   ///< Its place among the boxes of `node`.
  uint32_t parent = 0;    ///< GetItem: the box that it takes an item of.
  uint32_t position = 0;  ///< GetItem: which item.
  const Node* node = nullptr;
  const Value* value = nullptr;  ///< The one value that it stands for, if any.
  const Term* items = nullptr;   ///< The part of `Node::resultTree` that it stands for, if any.
  const Graph* graph = nullptr;  ///< GetAttr: the graph that it fetches.
  std::string_view id;
};

/// The ids of each node's boxes, by ordinal.
using BoxIds = absl::flat_hash_map<const Node*, std::vector<std::string>>;

/// The boxes of one graph, in order, with distinct ids.
class Diagram {
 public:
  /// An id that must be made up is taken from `earlier` if possible, so that it does not shift when other nodes go.
  Diagram(const Graph& graph, const BoxIds* earlier);

  const std::vector<Box>& boxes() const { return boxes_; }

  /// The index of the box that a value comes out of, or of the GetAttr for a graph; -1 for any other term.
  int64_t sourceOf(const Term& leaf) const;

 private:
  void add(Box box, std::string_view name);
  void addCall(const Node& node);
  void addGetAttrs(const Node& node);
  void addGetItem(const Node& node, uint32_t parent, size_t position, const Term& item);

  std::string_view legalId(std::string_view name);
  void assignIds(const BoxIds* earlier);
  std::string_view inventId(std::string_view hint);
  std::string idHint(const Box& box) const;

  bool asFx_;
  std::vector<Box> boxes_;
  absl::flat_hash_map<const void*, uint32_t> sources_;
  ViewSet taken_;
  StringMap<uint64_t> lastSuffix_;
  Arena inventedIds_;
};

}  // namespace graphmatch::explorer
