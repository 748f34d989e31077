#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "graphmatch/match/match.h"
#include "match/literals.h"
#include "match/match_state.h"

namespace graphmatch {

/// Why one attempt at a match ended.
struct Miss {
  Location where;
  const Node* node = nullptr;
  std::string cause;
  std::string expected;
  std::string found;
  bool refused = false;
  size_t matchedCalls = 0;
};

/// A Miss for a complete match that cannot be used.
Miss refusal(Location where, const Node* node, std::string cause);

/// Groups the misses of one rule by cause.
class MissLog {
 public:
  explicit MissLog(const RuleData& rule) : rule_(&rule) {}

  void add(const Miss& miss);
  void add(const MissLog& other);
  bool empty() const { return groups_.empty(); }

  /// Refusals first, then by progress, then by number.
  std::vector<NearMiss> ranked() const;

 private:
  void add(const NearMiss& miss);

  const RuleData* rule_;
  std::vector<NearMiss> groups_;
  std::map<std::tuple<uint32_t, uint32_t, size_t, std::string>, size_t> indexByCause_;
};

// The wording of mismatches. None of it is built unless someone asked for an explanation.

/// The argument at `place` is `found`, which `part` does not accept.
Miss argumentMiss(const Match& match, int part, const Term& found, const Place& place, Evaluator& evaluator);

/// The call does not mention the argument at `place`, which is not at its default.
Miss unmentionedMiss(const Pattern& pattern, int call, const Term& found, const Place& place, Evaluator& evaluator);

/// `node` is not an operator that `call` accepts.
Miss operatorMiss(const Pattern::Call& call, const Node& node);

/// A guard does not hold, or cannot be decided.
Miss guardMiss(const Expr& condition, const absl::Status& undecided, const Node* root, Evaluator& evaluator);

/// What to say about a rule that did not come close anywhere: that it is for another dialect, or that the model has
/// none of some operator, with the nearest name that it has.
Miss explainAbsence(const RuleData& rule, const Model& model);

}  // namespace graphmatch
