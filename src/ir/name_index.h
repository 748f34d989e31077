#pragma once

#include "base/string_map.h"
#include "graphmatch/ir/graph.h"

namespace graphmatch {

/// A graph's values by name. It exists only while a graph is built by name; other edits drop it.
class Graph::NameIndex {
 public:
  void add(const Node& node) {
    for (Value* result : node.results()) values_[result->name()] = result;
  }

  Value* find(std::string_view name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? nullptr : found->second;
  }

 private:
  ViewMap<Value*> values_;
};

}  // namespace graphmatch
