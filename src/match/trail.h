#pragma once

#include <cstddef>
#include <vector>

#include "match/match_state.h"
#include "match/node_marks.h"

namespace graphmatch {

/// A Match in the making. It keeps its bindings in the order in which they were made, so that they can be taken back.
class Trail {
 public:
  /// How many of each were bound at some moment.
  struct Mark {
    size_t variables = 0;
    size_t calls = 0;
  };

  explicit Trail(const RuleData& rule);

  Match& match() { return match_; }
  const Match& match() const { return match_; }
  bool isBound(const Node* node) const { return nodes_.contains(node); }
  /// The node that was bound first. There must be one.
  const Node& root() const { return *match_.calls[calls_.front()]; }

  void bindVariable(int variable, const Term& term);
  /// It binds the variables of the call's results too.
  void bindCall(int call, Node& node);

  Mark mark() const { return {variables_.size(), calls_.size()}; }
  void undoTo(Mark mark);

  /// Once the structure fits, binds the further names of results, and lists the nodes.
  void complete();

 private:
  Match match_;
  NodeMarks nodes_;
  std::vector<int> variables_;
  std::vector<int> calls_;
};

}  // namespace graphmatch
