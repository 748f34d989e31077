#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/graph_facts.h"
#include "match/match_state.h"
#include "pattern/scratch.h"

namespace graphmatch {

/// Why a fit of a pattern's structure is no match of its rule.
struct Objection {
  enum class Kind : uint8_t {
    OuterOutput,   ///< An output of the pattern is not the result of a matched node.
    InnerInput,    ///< The input variable `index` is the result of a node that would go.
    UnequalRests,  ///< The `...` of the call `index` took other arguments than where its name came first.
    WrongType,     ///< The annotation that is the guard `index` does not fit.
    FailedGuard,   ///< The guard `index` is false, or cannot be decided.
    Escape,        ///< `value` is used outside the match, and its node would go.
  };

  Kind kind;
  int index = Pattern::kNone;
  const Value* value = nullptr;

  /// Whether the pattern does describe the place, which therefore counts as refused.
  bool refuses() const { return kind == Kind::FailedGuard || kind == Kind::Escape; }
};

/// Judges the fits of one rule by what can be told only of a whole one: its interface and its guards.
class Conditions {
 public:
  Conditions(const RuleData& rule, GraphFacts& facts) : rule_(rule), facts_(facts) {}

  /// The first objection to `match`. If there is none, its `outputs` and `escapes` are set.
  std::optional<Objection> judge(Match& match);

 private:
  std::optional<Objection> findOutputs(Match& match) const;
  std::optional<Objection> checkInputs(const Match& match) const;
  std::optional<Objection> checkRests(const Match& match);
  std::optional<Objection> checkGuards(const Match& match);
  std::optional<Objection> findEscapes(Match& match);

  const RuleData& rule_;
  GraphFacts& facts_;
  Scratch scratch_;
  std::vector<const Value*> innerUses_;
};

}  // namespace graphmatch
