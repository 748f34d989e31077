#pragma once

#include <span>
#include <string>
#include <string_view>

#include "views/dot/edges.h"
#include "views/dot/part.h"
#include "views/dot/selection.h"

namespace graphmatch::dot {

/// What the picture says. Every result is safe inside a Graphviz HTML label, and of bounded length. Modules are named
/// from `within` on, which is the path of the module that is drawn around them.
class Labels {
 public:
  Labels(Operators& operators, const Selection& selection) : operators_(operators), selection_(selection) {}

  /// The text of a box. `undrawn` are the edges to it that the picture leaves out.
  std::string ofBox(const Part& part, std::string_view within, std::span<const Edge* const> undrawn) const;

  /// What a part is called, on one line.
  std::string nameOf(const Part& part, std::string_view within) const;

  /// The type of what an edge carries; empty if there is nothing to tell.
  static std::string ofEdge(const Edge& edge);

 private:
  std::string nameLine(const Node& call, std::string_view within) const;
  std::string groupLines(const Part& part) const;
  std::string argumentLines(const Node& call) const;
  std::string weightLines(const Node& call) const;
  std::string borderLines(const Node& node) const;
  std::string commonestOperators(const Part& part) const;

  Operators& operators_;
  const Selection& selection_;
};

}  // namespace graphmatch::dot
