#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/operators.h"
#include "graphmatch/pattern/rule.h"
#include "pattern/pattern.h"
#include "pattern/scratch.h"

namespace graphmatch {

/// What the rules of one file share, and what their expressions point into.
struct RuleFile {
  std::string name;
  std::shared_ptr<const void> text;
  std::deque<Signature> declarations;
  Scratch literals;
};

/// What to build in place of a match.
struct Replacement {
  struct Target {
    int slot;          ///< Slots continue after the pattern's variables.
    std::string name;  ///< With its sigil.
    std::optional<Expr> type;
  };

  struct Step {
    std::vector<Target> targets;
    Expr expr;
  };

  Location where;
  std::vector<Step> steps;
  std::vector<Expr> results;
  size_t slotCount = 0;
  bool knowsQuantisation = false;  ///< Whether it or a guard of its pattern speaks of that.
};

struct RuleData {
  std::string name;
  Location where;
  std::optional<Dialect> dialect;
  bool repeat = false;  ///< It may match again at a node that it made.
  Pattern pattern;
  std::optional<Replacement> replacement;
  std::shared_ptr<const RuleFile> file;
  bool isOperatorName = false;  ///< It is a plain name in a list of supported operators.
};

/// Whether `rule` is meant for the dialect of `model`.
bool appliesTo(const RuleData& rule, const Model& model);

/// As `Rule::operatorName`.
std::string operatorNameOf(const RuleData& rule);

/// Makes the `op` declarations of the rules' files known.
void declareOperators(const std::vector<Rule>& rules, Operators& operators);

}  // namespace graphmatch
