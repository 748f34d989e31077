#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/string_map.h"
#include "frameworks/tensorflow/file/node_def.h"

// The nodes of a file come in any order, and name each other. This resolves the names, and sorts the nodes.
namespace graphmatch::tensorflow {

struct WiredNode {
  struct Link {
    size_t node;
    Edge edge;
  };

  /// See dialect/control_flow.h.
  struct LoopWait {
    size_t node;
    std::string name;
  };

  NodeDef def;  ///< An input of a function has only a name.
  std::vector<Link> links;
  std::vector<LoopWait> loopWaits;
};

class Wiring {
 public:
  /// It fails for a name that is missing or used twice, and for a cycle that is no loop.
  explicit Wiring(std::vector<NodeDef> nodes);

  const std::vector<WiredNode>& nodes() const { return nodes_; }

  /// Each node comes after those that it needs, and otherwise as in the file.
  const std::vector<size_t>& order() const { return order_; }

  std::optional<size_t> find(std::string_view name) const;

 private:
  void link(size_t position);
  void sort();
  bool closeLoops();

  std::vector<WiredNode> nodes_;
  ViewMap<size_t> byName_;
  std::vector<size_t> order_;
};

}  // namespace graphmatch::tensorflow
