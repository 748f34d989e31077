#include "match/matcher.h"

#include <algorithm>

#include "match/acceptance.h"

namespace graphmatch {

Matcher::Matcher(const RuleData& rule, GraphFacts& facts, Options options)
    : pattern_(rule.pattern),
      facts_(facts),
      options_(std::move(options)),
      table_(pattern_, facts.operators().model()),
      unknownKeywords_(rule, facts.operators()),
      sinks_(pattern_, table_),
      evaluator_(scratch_, {.facts = &facts}),
      trail_(rule) {}

// The machine.

void Matcher::start(Node& root) {
  reset();
  for (int sink = static_cast<int>(pattern_.sinks.size()) - 1; sink > 0; --sink)
    agenda_.push({.kind = Goal::Kind::Sink, .index = sink});
  offer(headOf(0, root), 0);
}

void Matcher::startAt(int part, Value& value) {
  reset();
  offer(Goal::part(part, Term::value(&value), {value.producer()}), 0);
}

bool Matcher::next(uint64_t stepLimit) {
  while (!choices_.empty() && steps_ <= stepLimit) {
    resumeLatestChoice();
    if (solveAgenda() && passesLaterTests()) {
      trail_.complete();
      steps_ += match().nodes.size();
      return true;
    }
  }
  return false;
}

void Matcher::reset() {
  agenda_.undoTo({});
  trail_.undoTo({});
  choices_.clear();
  laterTests_.clear();
  scratch_.clear();
}

/// Leaves a choice point from which `goal` is tried with `option`, in the state as it is now.
void Matcher::offer(Goal goal, size_t option) {
  goal.option = option;
  choices_.push_back({goal, agenda_.mark(), trail_.mark(), laterTests_.size()});
}

void Matcher::resumeLatestChoice() {
  const ChoicePoint& choice = choices_.back();
  agenda_.undoTo(choice.agenda);
  trail_.undoTo(choice.trail);
  laterTests_.resize(choice.laterTests);
  laterTestsPassed_ = 0;
  agenda_.push(choice.goal);
  choices_.pop_back();
}

bool Matcher::solveAgenda() {
  while (!agenda_.empty()) {
    if (!solve(agenda_.pop())) return false;
  }
  return true;
}

bool Matcher::passesLaterTests() {
  for (const Goal& test : laterTests_) {
    if (!passes(test)) return false;
    ++laterTestsPassed_;
  }
  return true;
}

bool Matcher::fail(Cause cause, const Goal& goal) {
  if (options_.onDeadEnd) options_.onDeadEnd({cause, goal, trail_, laterTests_.size() + laterTestsPassed_});
  return false;
}

// The goals.

bool Matcher::solve(const Goal& goal) {
  ++steps_;
  if (goal.kind == Goal::Kind::Part) return solvePart(goal);
  if (goal.kind == Goal::Kind::Call) return solveCall(goal);
  return solveSink(goal);
}

bool Matcher::solvePart(const Goal& goal) {
  using Kind = Pattern::Part::Kind;
  const Pattern::Part& part = pattern_.parts[goal.index];
  switch (part.kind) {
    case Kind::Any: return true;
    case Kind::Literal: return require(goal);
    case Kind::Variable: return solveVariable(goal, part.index);
    case Kind::List: return solveList(goal, part);
    case Kind::Result: return solveResult(goal, part);
    case Kind::Choice: break;
  }
  if (goal.option + 1 < part.children.size()) offer(goal, goal.option + 1);
  agenda_.push(Goal::part(part.children[goal.option], goal.term, goal.site));
  return true;
}

bool Matcher::solveVariable(const Goal& goal, int variable) {
  const Pattern::Variable& spec = pattern_.variables[variable];
  if (match().bound[variable]) {
    const bool agrees = acceptsAgain(spec, match().slots[variable], goal.term, goal.site, evaluator_);
    return agrees || fail(Cause::Argument, goal);
  }
  if (spec.kind == Pattern::Variable::Kind::Defined) {
    if (!isBoundByItsCall(pattern_, variable)) trail_.bindVariable(variable, goal.term);
    agenda_.push(Goal::part(spec.definition, goal.term, goal.site));
    return true;
  }
  if (!accepts(spec, goal.term, evaluator_)) return fail(Cause::Argument, goal);
  trail_.bindVariable(variable, goal.term);
  return true;
}

/// Of two spreads, the first takes as many items as the option says, and the second the others.
bool Matcher::solveList(const Goal& goal, const Pattern::Part& list) {
  const absl::StatusOr<Term> found = evaluator_.toList(goal.term);
  std::span<const Term> items = found.ok() ? found->items() : std::span<const Term>();
  const size_t singles = list.children.size() - list.spreads.size();
  const bool fits = list.spreads.empty() ? items.size() == singles : items.size() >= singles;
  if (!found.ok() || !fits) return fail(Cause::Argument, goal);
  const size_t spare = items.size() - singles;
  if (list.spreads.size() == 2 && goal.option < spare) offer(goal, goal.option + 1);
  ArgumentSite site = goal.site;
  site.inList = true;
  for (size_t i = list.children.size(); i-- > 0;) {
    const bool isSpread = std::find(list.spreads.begin(), list.spreads.end(), i) != list.spreads.end();
    size_t count = 1;
    if (isSpread) count = i == list.spreads.back() ? spare - goal.option : goal.option;
    agenda_.push(Goal::part(list.children[i], isSpread ? Term::list(items.last(count)) : items.back(), site));
    items = items.first(items.size() - count);
  }
  return true;
}

bool Matcher::solveResult(const Goal& goal, const Pattern::Part& result) {
  const Value* value = goal.term.asValue();
  const bool isThatResult = value && value->role() == Role::Result && std::cmp_equal(value->index(), result.port);
  if (!isThatResult) return fail(Cause::Argument, goal);
  Node* producer = value->producer();
  const int call = result.index;
  if (match().calls[call]) return match().calls[call] == producer || fail(Cause::Argument, goal);
  if (table_.fit(call, producer->opId()) == OperatorTable::Fit::No) return fail(Cause::Argument, goal);
  agenda_.push(Goal::call(call, *producer));
  return true;
}

/// Nothing in the pattern reads a further sink, so it is sought downstream of what is bound already.
bool Matcher::solveSink(Goal goal) {
  if (!goal.candidates) goal.candidates = &sinks_.search(goal.index, match(), steps_);
  const std::vector<Node*>& nodes = goal.candidates->nodes;
  const auto isGone = [&](const Node* node) { return !node->attached() || isClaimed(node); };
  size_t& first = goal.candidates->first;
  while (first < nodes.size() && isGone(nodes[first])) ++first;
  for (size_t i = std::max(goal.option, first); i < nodes.size(); ++i) {
    if (!isGone(nodes[i]) && !trail_.isBound(nodes[i])) {
      offer(goal, i + 1);
      agenda_.push(headOf(goal.index, *nodes[i]));
      return true;
    }
    ++steps_;
  }
  // If there was a candidate, its own dead end says more.
  if (goal.option > 0) return false;
  return fail(Cause::NoSink, goal);
}

/// The goal that `node` is the last node of `sink`.
Goal Matcher::headOf(int sink, Node& node) const {
  const Pattern::Sink& spec = pattern_.sinks[sink];
  if (spec.port == Pattern::kNone) return Goal::call(spec.calls[0], node);
  const Term result = spec.port < std::ssize(node.results()) ? Term::value(node.result(spec.port)) : Term();
  return Goal::part(spec.part, result, {&node});
}

/// Option 0 takes the operands as they stand. Option 1 swaps two that commute, and finds the call bound already.
bool Matcher::solveCall(const Goal& goal) {
  const bool swaps = goal.option == 1;
  if (!swaps && !bindCall(goal)) return false;
  pairArguments(pattern_, pattern_.calls[goal.index], *goal.node, facts_, scratch_, arguments_);
  if (const auto pair = swappableArguments(pattern_.calls[goal.index], *goal.node)) {
    if (swaps) {
      std::swap(arguments_[pair->first].part, arguments_[pair->second].part);
    } else if (facts_.writesHarmlessly(*goal.node)) {  // A write that something can see goes to the first operand only.
      offer(goal, 1);
    }
  }
  return solveArguments(goal.index, *goal.node);
}

bool Matcher::bindCall(const Goal& goal) {
  Node& node = *goal.node;
  const OperatorTable::Fit fit = table_.fit(goal.index, node.opId());
  if (fit == OperatorTable::Fit::No) return fail(Cause::Operator, goal);
  if (isClaimed(&node) || trail_.isBound(&node)) return fail(Cause::NodeTaken, goal);
  if (!acceptsResults(pattern_, pattern_.calls[goal.index], node)) return fail(Cause::ResultCount, goal);
  trail_.bindCall(goal.index, node);
  if (fit != OperatorTable::Fit::InPlace) return true;
  return require({.kind = Goal::Kind::OutOfPlace, .index = goal.index, .node = &node});
}

/// The two of `arguments_` that commute, if swapping them would make a difference.
std::optional<std::pair<size_t, size_t>> Matcher::swappableArguments(const Pattern::Call& call, const Node& node) {
  if (pattern_.mode == Pattern::Mode::Ports || call.listsOperands) return std::nullopt;
  const auto pair = facts_.operators().commutingPair(node);
  if (!pair || pair->second >= arguments_.size()) return std::nullopt;
  if (arguments_[pair->first].term == arguments_[pair->second].term) return std::nullopt;
  return pair;
}

/// Requires the tests among `arguments_`, and pushes the others so that the first is on top.
bool Matcher::solveArguments(int call, const Node& node) {
  const Pattern::Call& spec = pattern_.calls[call];
  const auto goalFor = [&](const PairedArgument& argument) {
    return Goal::part(argument.part, argument.term, {&node, argument.parameter, argument.name});
  };
  const auto isLiteral = [&](int part) { return pattern_.parts[part].kind == Pattern::Part::Kind::Literal; };

  match().rests[call].clear();
  for (const PairedArgument& argument : arguments_) {
    if (argument.part != Pattern::kNone) {
      if (isImpossible(pattern_, spec, node, argument, unknownKeywords_, facts_.operators())) {
        return fail(Cause::Argument, goalFor(argument));
      }
      if (isLiteral(argument.part) && !require(goalFor(argument))) return false;
    } else if (spec.rest != Pattern::kNone) {
      match().rests[call].push_back(argument);
    } else if (!mayGoUnmentioned(pattern_, argument, facts_)) {
      const ArgumentSite site{&node, argument.parameter, argument.name};
      if (!require({.kind = Goal::Kind::Default, .index = call, .term = argument.term, .site = site})) return false;
    }
  }
  for (auto argument = arguments_.rbegin(); argument != arguments_.rend(); ++argument) {
    if (argument->part != Pattern::kNone && !isLiteral(argument->part)) agenda_.push(goalFor(*argument));
  }
  return true;
}

// The tests.

bool Matcher::require(const Goal& test) {
  if (!options_.testsLast) return passes(test);
  laterTests_.push_back(test);
  return true;
}

bool Matcher::passes(const Goal& test) {
  ++steps_;
  if (test.kind == Goal::Kind::Default) {
    return spellsDefault(test.term, test.site, evaluator_) || fail(Cause::NotDefault, test);
  }
  if (test.kind == Goal::Kind::OutOfPlace) {
    if (test.node->operands().empty() || !facts_.writesHarmlessly(*test.node)) return fail(Cause::VisibleWrite, test);
    return keepsDtypeOutOfPlace(*test.node) || fail(Cause::KeptDtype, test);
  }
  const Pattern::Part& part = pattern_.parts[test.index];
  return saysTheSame(evaluator_, part.literal, test.term, test.site, part.approximate) || fail(Cause::Argument, test);
}

}  // namespace graphmatch
