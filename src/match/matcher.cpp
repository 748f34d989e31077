#include "match/matcher.h"

#include <algorithm>

#include "base/text.h"
#include "match/misspellings.h"

namespace graphmatch {
namespace {

using Part = Pattern::Part;
using Variable = Pattern::Variable;

/// An in-place operator keeps the dtype of its target, where the plain one would promote.
bool keepsDtypeOutOfPlace(const Node& node) {
  const DType dtype = node.operands()[0]->type().dtype;
  return std::all_of(node.operands().begin(), node.operands().end(), [&](const Value* operand) {
    const Type& type = operand->type();
    const bool weak = !type.isTensor() || (type.shape && type.shape->empty());
    return weak || type.dtype == dtype || (isFloating(dtype) && !isFloating(type.dtype)) || type.dtype == DType::Bool;
  });
}

}  // namespace

Matcher::Matcher(const RuleData& rule, const Model& model, GraphFacts& facts, const Claimed& claimed)
    : pattern_(rule.pattern),
      model_(model),
      facts_(facts),
      claimed_(claimed),
      table_(pattern_, model),
      search_(pattern_, table_),
      evaluator_(scratch_, {.facts = &facts}) {
  match_.rule = &rule;
  match_.slots.resize(pattern_.variables.size());
  match_.bound.resize(pattern_.variables.size());
  match_.calls.resize(pattern_.calls.size());
  match_.rests.resize(pattern_.calls.size());
}

// The machine.

void Matcher::reset(bool explain) {
  undo(0, 0);
  goals_.clear();
  choices_.clear();
  postponed_.clear();
  scratch_.clear();
  miss_.reset();
  head_ = kNoGoal;
  resuming_ = false;
  explain_ = explain;
}

void Matcher::start(Node& root, bool explain) {
  reset(explain);
  for (auto sink = static_cast<int>(pattern_.sinks.size()); --sink > 0;) push({Goal::Kind::Sink, sink});
  pushSink(0, root);
}

bool Matcher::startUpstream(Value& operand) {
  reset(true);
  int main = Pattern::kNone;
  for (const Pattern::Call::Argument& argument : pattern_.calls[pattern_.sinks[0].calls[0]].arguments) {
    const Part& part = pattern_.parts[argument.part];
    const int defining = part.kind == Part::Kind::Variable ? pattern_.variables[part.index].definition : argument.part;
    // Parts are numbered from the inputs on, so the highest has the most behind it.
    if (defining != Pattern::kNone && pattern_.parts[defining].kind != Part::Kind::Literal)
      main = std::max(main, defining);
  }
  if (main != Pattern::kNone)
    push({Goal::Kind::Part, main, kNoGoal, Term::value(&operand), nullptr, {operand.producer()}});
  return main != Pattern::kNone;
}

void Matcher::push(Goal goal) {
  goal.next = std::exchange(head_, static_cast<int>(goals_.size()));
  goals_.push_back(goal);
}

void Matcher::pushSink(int sink, Node& node) {
  const Pattern::Sink& spec = pattern_.sinks[sink];
  if (spec.port == Pattern::kNone) return push({Goal::Kind::Call, spec.calls[0], kNoGoal, {}, &node});
  const Term result = spec.port < std::ssize(node.results()) ? Term::value(node.result(spec.port)) : Term();
  push({Goal::Kind::Part, spec.part, kNoGoal, result, nullptr, {&node}});
}

void Matcher::offer(int goal, size_t option, SinkSearch::Candidates* candidates) {
  choices_.push_back(
      {goal, option, goals_.size(), boundVariables_.size(), boundCalls_.size(), postponed_.size(), candidates});
}

void Matcher::bind(int variable, const Term& term) {
  match_.slots[variable] = term;
  match_.bound[variable] = true;
  boundVariables_.push_back(variable);
}

void Matcher::bindSynonyms() {
  for (const Pattern::Sink& synonym : pattern_.synonyms) {
    const int variable = pattern_.parts[synonym.part].index;
    for (const int call : synonym.calls) {
      const Node* node = match_.calls[call];
      if (node && !match_.bound[variable]) bind(variable, Term::value(node->result(synonym.port)));
    }
  }
}

void Matcher::undo(size_t variables, size_t calls) {
  for (; boundVariables_.size() > variables; boundVariables_.pop_back()) {
    match_.slots[boundVariables_.back()] = Term();
    match_.bound[boundVariables_.back()] = false;
  }
  for (; boundCalls_.size() > calls; boundCalls_.pop_back()) {
    matched_[std::exchange(match_.calls[boundCalls_.back()], nullptr)->id()] = false;
  }
}

bool Matcher::backtrack() {
  while (!choices_.empty()) {
    const ChoicePoint choice = choices_.back();
    choices_.pop_back();
    undo(choice.variables, choice.calls);
    goals_.resize(choice.goals);
    postponed_.resize(choice.postponed);
    if (solve(choice.goal, choice.option, choice.candidates)) return true;
  }
  return false;
}

bool Matcher::next(uint64_t stepLimit) {
  for (bool sound = !std::exchange(resuming_, true); steps_ <= stepLimit;) {
    if (!sound && !backtrack()) return false;
    if (head_ != kNoGoal) {
      sound = solve(head_, 0, nullptr);
      continue;
    }
    sound = std::all_of(postponed_.begin(), postponed_.end(),
                        [&](const Goal& goal) { return check(goal) && ++passedChecks_ > 0; });
    passedChecks_ = 0;
    if (!sound) continue;
    bindSynonyms();
    match_.nodes.clear();
    for (const int call : boundCalls_) match_.nodes.push_back(match_.calls[call]);
    std::sort(match_.nodes.begin(), match_.nodes.end(), precedes);
    steps_ += match_.nodes.size();
    return true;
  }
  return false;
}

template <typename Describe>
bool Matcher::fail(Describe describe) {
  if (!explain_) return false;
  const std::pair progress(boundCalls_.size(), boundVariables_.size() + postponed_.size() + passedChecks_);
  if (miss_ && progress <= missProgress_) return false;
  missProgress_ = progress;
  miss_ = describe();
  miss_->matchedCalls = boundCalls_.size();
  return false;
}

bool Matcher::failAtArgument(const Goal& goal) {
  return fail([&] { return argumentMiss(match_, goal.index, goal.target, goal.place, evaluator_); });
}

// The goals.

bool Matcher::solve(int id, size_t option, SinkSearch::Candidates* candidates) {
  ++steps_;
  head_ = goals_[id].next;
  if (goals_[id].kind == Goal::Kind::Sink) return solveSink(id, option, candidates);
  return goals_[id].kind == Goal::Kind::Call ? solveCall(id, option) : solvePart(id, option);
}

bool Matcher::solvePart(int id, size_t option) {
  Goal goal = goals_[id];
  const Part& part = pattern_.parts[goal.index];
  switch (part.kind) {
    case Part::Kind::Any: return true;
    case Part::Kind::Literal: return checkOrPostpone(goal);
    case Part::Kind::Variable: return solveVariable(goal, part.index);
    case Part::Kind::List: return solveList(goal, part);
    case Part::Kind::Result: return solveResult(goal, part);
    case Part::Kind::Choice: break;
  }
  if (option + 1 < part.children.size()) offer(id, option + 1);
  goal.index = part.children[option];
  push(goal);
  return true;
}

bool Matcher::solveVariable(const Goal& goal, int variable) {
  const Variable& spec = pattern_.variables[variable];
  if (match_.bound[variable]) {
    const Term& earlier = match_.slots[variable];
    // Two values are the same only by identity, unless the variable stands for what a constant holds.
    const bool byContent = !earlier.asValue() || spec.kind == Variable::Kind::Constant;
    return earlier == goal.target || (byContent && saysTheSame(evaluator_, earlier, goal.target, goal.place)) ||
           failAtArgument(goal);
  }
  if (spec.kind == Variable::Kind::Defined) {
    // A call binds the variables of its results itself.
    const Part& definition = pattern_.parts[spec.definition];
    const std::vector<int>* results =
        definition.kind == Part::Kind::Result ? &pattern_.calls[definition.index].results : nullptr;
    if (!results || std::find(results->begin(), results->end(), variable) == results->end())
      bind(variable, goal.target);
    push({Goal::Kind::Part, spec.definition, kNoGoal, goal.target, nullptr, goal.place});
    return true;
  }
  bool fits = goal.target.isNone() ? spec.optional : spec.kind != Variable::Kind::Operand || goal.target.asValue();
  if (spec.kind == Variable::Kind::Constant) {
    forEachLeaf(goal.target, [&](const Term& leaf) {
      fits = fits && !leaf.asGraph() && (!leaf.asValue() || evaluator_.contentOf(leaf));
    });
  }
  if (!fits) return failAtArgument(goal);
  bind(variable, goal.target);
  return true;
}

bool Matcher::solveList(const Goal& goal, const Part& part) {
  const absl::StatusOr<Term> list = evaluator_.toList(goal.target);
  if (!list.ok() || list->items().size() != part.children.size()) return failAtArgument(goal);
  Place place = goal.place;
  place.inList = true;
  for (size_t i = part.children.size(); i-- > 0;)
    push({Goal::Kind::Part, part.children[i], kNoGoal, list->items()[i], nullptr, place});
  return true;
}

bool Matcher::solveResult(const Goal& goal, const Part& part) {
  const Value* value = goal.target.asValue();
  if (!value || value->role() != Role::Result || std::cmp_not_equal(value->index(), part.port))
    return failAtArgument(goal);
  Node* producer = value->producer();
  if (match_.calls[part.index]) return match_.calls[part.index] == producer || failAtArgument(goal);
  if (table_.fit(part.index, producer->opId()) == OperatorTable::Fit::No) return failAtArgument(goal);
  push({Goal::Kind::Call, part.index, kNoGoal, {}, producer});
  return true;
}

bool Matcher::solveSink(int id, size_t option, SinkSearch::Candidates* candidates) {
  const int sink = goals_[id].index;
  if (!candidates) candidates = &search_.search(sink, match_, steps_);
  const std::vector<Node*>& nodes = candidates->nodes;
  const auto isGone = [&](const Node* node) { return !node->attached() || isClaimed(*node); };
  while (!explain_ && candidates->first < nodes.size() && isGone(nodes[candidates->first])) ++candidates->first;
  for (size_t i = std::max(option, candidates->first); i < nodes.size(); ++i, ++steps_) {
    if (isGone(nodes[i]) || isMatched(nodes[i])) continue;
    offer(id, i + 1, candidates);
    pushSink(sink, *nodes[i]);
    return true;
  }
  return option == 0 && fail([&] {
           const Pattern::Call& call = pattern_.calls[pattern_.sinks[sink].calls[0]];
           const std::string wanted = join(call.ops, " or ");
           return Miss{call.where, match_.calls[boundCalls_[0]], cat("no further ", wanted, " reads the shared value"),
                       wanted, "nothing"};
         });
}

bool Matcher::solveCall(int id, size_t option) {
  const int call = goals_[id].index;
  Node& node = *goals_[id].node;
  if (option == 0 && !admits(call, node)) return false;
  layOutCall(pattern_, pattern_.calls[call], node, facts_, layout_);
  std::optional<std::pair<size_t, size_t>> pair;
  if (pattern_.mode != Pattern::Mode::Ports) pair = facts_.operators().commutingPair(node);
  if (pair && pair->second < layout_.size() && layout_[pair->first].term != layout_[pair->second].term) {
    if (option == 1) {
      std::swap(layout_[pair->first].part, layout_[pair->second].part);
    } else if (facts_.writesHarmlessly(node)) {
      offer(id, 1);
    }
  }
  return bindCall(call, node) && pushArguments(call, node);
}

bool Matcher::admits(int call, const Node& node) {
  const Pattern::Call& spec = pattern_.calls[call];
  const OperatorTable::Fit fit = table_.fit(call, node.opId());
  const auto because = [&](const auto&... pieces) {
    return fail([&] {
      Miss miss = operatorMiss(spec, node);
      append(miss.cause, pieces...);
      return miss;
    });
  };
  if (fit == OperatorTable::Fit::No || isClaimed(node)) return because();
  if (isMatched(&node)) return because(", but that node is already another part of the match");
  const size_t wanted = spec.results.size();
  const bool exact = wanted > 1 && pattern_.mode != Pattern::Mode::Ports;
  if (node.results().size() < wanted || (exact && node.results().size() != wanted)) {
    return because(" with ", node.results().size(), " results instead of ", wanted);
  }
  if (fit != OperatorTable::Fit::InPlace || explain_) return true;
  return !node.operands().empty() && facts_.writesHarmlessly(node) && keepsDtypeOutOfPlace(node);
}

bool Matcher::bindCall(int call, Node& node) {
  if (node.id() >= matched_.size()) matched_.resize(model_.nodeIdLimit());
  matched_[node.id()] = true;
  match_.calls[call] = &node;
  boundCalls_.push_back(call);
  const std::vector<int>& results = pattern_.calls[call].results;
  for (size_t port = 0; port < results.size(); ++port) {
    if (results[port] != Pattern::kNone) bind(results[port], Term::value(node.result(port)));
  }
  const bool unproven = explain_ && table_.fit(call, node.opId()) == OperatorTable::Fit::InPlace;
  return !unproven || checkOrPostpone({Goal::Kind::Call, call, kNoGoal, {}, &node});
}

bool Matcher::pushArguments(int call, const Node& node) {
  const bool hasRest = pattern_.calls[call].rest != Pattern::kNone;
  match_.rests[call].clear();
  for (const Slot& slot : layout_) {
    const Place place{&node, slot.parameter, slot.name};
    if (slot.part != Pattern::kNone) {
      // `_` and `$p?` would take the None that stands for an argument which cannot exist.
      const bool isLacking = !slot.given && !slot.parameter && pattern_.mode != Pattern::Mode::Ports;
      if (isLacking && !mayTakeArgument(pattern_.calls[call], slot.name, facts_.operators()))
        return failAtArgument({Goal::Kind::Part, slot.part, kNoGoal, slot.term, nullptr, place});
      // Literals first: they are the cheapest way to fail.
      const bool isLiteral = pattern_.parts[slot.part].kind == Part::Kind::Literal;
      if (isLiteral && !checkOrPostpone({Goal::Kind::Part, slot.part, kNoGoal, slot.term, nullptr, place}))
        return false;
    } else if (hasRest) {
      match_.rests[call].push_back(slot);
    } else if (pattern_.mode == Pattern::Mode::Strict
                   ? !slot.isDefault()
                   : pattern_.mode == Pattern::Mode::Bare && !isIgnorable(slot.term, facts_)) {
      if (!checkOrPostpone({Goal::Kind::Unmentioned, call, kNoGoal, slot.term, nullptr, place})) return false;
    }
  }
  for (auto slot = layout_.rbegin(); slot != layout_.rend(); ++slot) {
    if (slot->part == Pattern::kNone || pattern_.parts[slot->part].kind == Part::Kind::Literal) continue;
    push({Goal::Kind::Part, slot->part, kNoGoal, slot->term, nullptr, {&node, slot->parameter, slot->name}});
  }
  return true;
}

// An explanation tests what binds nothing last, so that one wrong literal at the root does not hide that the other
// twenty nodes matched.
bool Matcher::checkOrPostpone(const Goal& goal) {
  if (!explain_) return check(goal);
  postponed_.push_back(goal);
  return true;
}

bool Matcher::check(const Goal& goal) {
  ++steps_;
  if (goal.kind == Goal::Kind::Unmentioned) {
    // A default that the file spells as a constant, as ONNX does with inputs.
    const Parameter* parameter = goal.place.parameter;
    if (parameter && parameter->defaultValue &&
        saysTheSame(evaluator_, *parameter->defaultValue, goal.target, goal.place))
      return true;
    return fail([&] { return unmentionedMiss(pattern_, goal.index, goal.target, goal.place, evaluator_); });
  }
  if (goal.kind == Goal::Kind::Call) {
    const Node& node = *goal.node;
    const bool harmless = !node.operands().empty() && facts_.writesHarmlessly(node);
    return (harmless && keepsDtypeOutOfPlace(node)) || fail([&] {
             Miss miss = operatorMiss(pattern_.calls[goal.index], node);
             append(miss.cause, harmless ? ", which keeps the dtype of its target"
                                         : ", which writes to storage that something else can see");
             miss.refused = true;
             return miss;
           });
  }
  const Part& part = pattern_.parts[goal.index];
  return saysTheSame(evaluator_, part.literal, goal.target, goal.place, part.approximate) || failAtArgument(goal);
}

}  // namespace graphmatch
