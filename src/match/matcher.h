#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "match/goal.h"
#include "match/known_arguments.h"
#include "match/lookahead.h"
#include "match/node_marks.h"
#include "match/operator_table.h"
#include "match/sink_search.h"
#include "match/trail.h"

namespace graphmatch {

/// Where a search could not go on.
struct DeadEnd {
  enum class Cause : uint8_t {
    Argument,      ///< It does not fit its part.
    NotDefault,    ///< An argument that the call does not mention is not at its default.
    Operator,      ///< The call does not name it.
    NodeTaken,     ///< Another call, or an earlier match, has the node.
    ResultCount,   ///< The node has too few or too many.
    VisibleWrite,  ///< Something can see what the in-place operator writes.
    KeptDtype,     ///< The in-place operator keeps a dtype that the plain one would promote.
    NoSink,        ///< No node is left that could be the sink.
  };

  Cause cause;
  const Goal& goal;
  const Trail& trail;
  size_t tests;  ///< How many tests the search has met, and then passed. With the trail, it tells how far it got.
};

/// Enumerates the ways in which the structure of a pattern fits a graph at one root.
///
/// It is a backtracking machine. It takes the top goal off the agenda and solves it, which may bind something on the
/// trail and push smaller goals. A goal that can be met in several ways leaves a choice point for the next way. When a
/// goal fails, the machine goes back to the latest choice point; when the agenda is empty, the pattern fits. Nothing
/// recurses, so neither a long pattern nor a deep graph can exhaust the stack.
class Matcher {
 public:
  struct Options {
    /// Nodes that may not be matched; or null. The set may grow between searches.
    const NodeMarks* claimed = nullptr;

    /// A test is a goal that binds nothing, such as a literal. Tests come first, as they are the cheapest way to fail,
    /// unless this puts them after all else. The same fits are found either way.
    bool testsLast = false;

    std::function<void(const DeadEnd&)> onDeadEnd;
  };

  Matcher(const RuleData& rule, GraphFacts& facts, Options options);

  /// Whether a node with this operator could be a root.
  bool isRoot(uint32_t opId) { return table_.heads(pattern_.sinks[0], opId); }

  /// Quicker ways than a search to tell that the pattern does not fit. It lives no longer than this object.
  Lookahead lookahead() { return {pattern_, table_}; }

  /// Begins a search for the whole pattern at `root`, or for only its part `part` at `value`.
  void start(Node& root);
  void startAt(int part, Value& value);

  /// Finds the next fit. Returns false when there is none left, or once `steps()` passes `stepLimit`.
  bool next(uint64_t stepLimit);

  /// The fit that `next` found.
  Match& match() { return trail_.match(); }

  /// The work of all searches so far.
  uint64_t steps() const { return steps_; }
  /// Counts work that the caller did on a fit.
  void charge(uint64_t steps) { steps_ += steps; }

 private:
  using Cause = DeadEnd::Cause;

  /// A goal to try, and the state to try it in.
  struct ChoicePoint {
    Goal goal;
    Agenda::Mark agenda;
    Trail::Mark trail;
    size_t laterTests;
  };

  // The machine.
  void reset();
  void offer(Goal goal, size_t option);
  void resumeLatestChoice();
  bool solveAgenda();
  bool passesLaterTests();
  bool fail(Cause cause, const Goal& goal);

  // Each of these returns false if the goal cannot be met in the way that its `option` says.
  bool solve(const Goal& goal);
  bool solvePart(const Goal& goal);
  bool solveVariable(const Goal& goal, int variable);
  bool solveList(const Goal& goal, const Pattern::Part& list);
  bool solveResult(const Goal& goal, const Pattern::Part& result);
  bool solveSink(Goal goal);
  bool solveCall(const Goal& goal);
  bool bindCall(const Goal& goal);
  bool solveArguments(int call, const Node& node);
  bool require(const Goal& test);
  bool passes(const Goal& test);

  Goal headOf(int sink, Node& node) const;
  bool isClaimed(const Node* node) const { return options_.claimed && options_.claimed->contains(node); }
  std::optional<std::pair<size_t, size_t>> swappableArguments(const Pattern::Call& call, const Node& node);

  const Pattern& pattern_;
  GraphFacts& facts_;
  Options options_;
  OperatorTable table_;
  UnknownKeywords unknownKeywords_;
  SinkSearch sinks_;
  Scratch scratch_;
  Evaluator evaluator_;
  std::vector<PairedArgument> arguments_;  // Of the call that is being solved.

  Agenda agenda_;
  Trail trail_;
  std::vector<ChoicePoint> choices_;
  std::vector<Goal> laterTests_;
  size_t laterTestsPassed_ = 0;
  uint64_t steps_ = 0;
};

}  // namespace graphmatch
