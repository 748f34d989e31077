#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "match/match_state.h"
#include "match/miss.h"
#include "match/operator_table.h"
#include "match/sink_search.h"

namespace graphmatch {

/// Enumerates the ways in which a pattern's structure fits a graph at one root. It is a small backtracking machine:
/// a stack of goals, a trail of bindings to undo, and a choice point for each alternative, commutative pair and
/// further sink. It never recurses, so neither a long pattern nor a deep graph can exhaust the stack.
class Matcher {
 public:
  /// Nodes that may not be matched, by id. It may grow between attempts.
  using Claimed = std::vector<bool>;

  Matcher(const RuleData& rule, const Model& model, GraphFacts& facts, const Claimed& claimed);

  /// Whether a node with this operator could be a root.
  bool isRoot(uint32_t opId) { return table_.heads(pattern_.sinks[0], opId); }

  /// Begins an attempt at `root`. With `explain`, it records how far it gets, and ignores claims.
  void start(Node& root, bool explain);

  /// Begins an explaining attempt at everything but the root, on `operand` as the root's main operand. Returns false
  /// if the pattern has nothing upstream of its root.
  bool startUpstream(Value& operand);

  /// Finds the next fit. Returns false when there is none left, or once `steps()` passes `stepLimit`.
  bool next(uint64_t stepLimit);

  /// The fit that `next` found. Its `nodes` are set; outputs and escapes are for the caller to fill in.
  Match& match() { return match_; }

  bool isMatched(const Node* node) const { return node->id() < matched_.size() && matched_[node->id()]; }
  uint64_t steps() const { return steps_; }
  /// Counts work that the caller did on a fit.
  void charge(uint64_t steps) { steps_ += steps; }

  /// The furthest failure of an explaining attempt.
  const std::optional<Miss>& furthestMiss() const { return miss_; }

 private:
  static constexpr int kNoGoal = -1;

  struct Goal {
    enum class Kind : uint8_t { Part, Call, Sink, Unmentioned };
    Kind kind = Kind::Part;
    int index = 0;  // Of the part, call or sink.
    int next = kNoGoal;
    Term target;
    Node* node = nullptr;
    Place place;
  };

  /// How to come back and try a goal's next option.
  struct ChoicePoint {
    int goal;
    size_t option;
    size_t goals;
    size_t variables;
    size_t calls;
    size_t postponed;
    SinkSearch::Candidates* candidates;
  };

  void reset(bool explain);
  void push(Goal goal);
  void pushSink(int sink, Node& node);
  void offer(int goal, size_t option, SinkSearch::Candidates* candidates = nullptr);
  void undo(size_t variables, size_t calls);
  bool backtrack();
  void bind(int variable, const Term& term);
  void bindSynonyms();

  bool solve(int id, size_t option, SinkSearch::Candidates* candidates);
  bool solvePart(int id, size_t option);
  bool solveVariable(const Goal& goal, int variable);
  bool solveList(const Goal& goal, const Pattern::Part& part);
  bool solveResult(const Goal& goal, const Pattern::Part& part);
  bool solveCall(int id, size_t option);
  bool solveSink(int id, size_t option, SinkSearch::Candidates* candidates);
  bool admits(int call, const Node& node);
  bool bindCall(int call, Node& node);
  bool pushArguments(int call, const Node& node);
  bool checkOrPostpone(const Goal& goal);
  bool check(const Goal& goal);
  bool isClaimed(const Node& node) const { return !explain_ && node.id() < claimed_.size() && claimed_[node.id()]; }

  template <typename Describe>
  bool fail(Describe describe);
  bool failAtArgument(const Goal& goal);

  const Pattern& pattern_;
  const Model& model_;
  GraphFacts& facts_;
  const Claimed& claimed_;
  OperatorTable table_;
  SinkSearch search_;
  Scratch scratch_;
  Evaluator evaluator_;

  Match match_;
  std::vector<bool> matched_;
  std::vector<Goal> goals_;
  int head_ = kNoGoal;
  std::vector<ChoicePoint> choices_;
  std::vector<int> boundVariables_;
  std::vector<int> boundCalls_;
  std::vector<Slot> layout_;
  uint64_t steps_ = 0;
  bool resuming_ = false;

  bool explain_ = false;
  std::vector<Goal> postponed_;
  size_t passedChecks_ = 0;
  std::pair<size_t, size_t> missProgress_;
  std::optional<Miss> miss_;
};

}  // namespace graphmatch
