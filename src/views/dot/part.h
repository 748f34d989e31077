#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <absl/hash/hash.h>

#include "graphmatch/ir/model.h"

namespace graphmatch::dot {

/// A picture is a tree of parts. A closed part is one box, and an open one shows its children.
struct Part {
  enum class Kind : uint8_t {
    Input,
    Output,
    Call,     ///< Its children are its nested graphs. It keeps its own box when they are shown.
    Graph,    ///< The main graph, a nested one or a function.
    Module,   ///< One call of a module.
    Stretch,  ///< Neighbours that are folded together because their level has too many.
    Repeats,  ///< Further copies of the part before it, with the same operators in the same order.
  };

  Kind kind;
  const Node* node = nullptr;    ///< Of an Input or a Call; for an Output, the return node.
  size_t outputIndex = 0;        ///< Of an Output.
  const Graph* graph = nullptr;  ///< Of a Graph.
  std::string_view name;         ///< The path of a Module, or the title of a Graph.
  size_t copies = 0;             ///< Of Repeats.
  size_t depth = 0;              ///< The least `ViewOptions::depth` at which it opens.
  std::vector<Part> children;    ///< In running order.

  // These cover the part and all below it.
  size_t calls = 0;
  size_t marked = 0;       ///< The nodes that are highlighted, or the centre of a neighbourhood.
  size_t fingerprint = 0;  ///< A hash of the operators in order, and of which are marked.

  bool isOpen = false;

  /// Whether it stands for several nodes and is none itself.
  bool isGroup() const { return node == nullptr; }

  bool hasBox() const { return !isGroup() || !isOpen; }
};

/// Lets the counts and the fingerprint of `parent` cover one more child, or all of them.
inline void addUp(Part& parent, const Part& child) {
  parent.calls += child.calls;
  parent.marked += child.marked;
  parent.fingerprint = absl::HashOf(parent.fingerprint, child.fingerprint);
}
inline void addUpChildren(Part& parent) {
  for (const Part& child : parent.children) addUp(parent, child);
}

/// Calls `visit` on `part` and on all below it, parents first.
template <typename Visit>
void forEachPart(const Part& part, const Visit& visit) {
  visit(part);
  for (const Part& child : part.children) forEachPart(child, visit);
}

}  // namespace graphmatch::dot
