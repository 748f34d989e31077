#include "match/sweep.h"

#include <algorithm>

#include "base/status.h"
#include "graphmatch/base/limits.h"

namespace graphmatch {
namespace {

constexpr uint64_t kStepsPerExplanation = 100'000;
// Building a replacement only to refuse it takes time and memory too.
constexpr uint64_t kStepsPerRefusal = 100;

bool sameRests(const std::vector<Slot>& a, const std::vector<Slot>& b, const Node* user, Evaluator& evaluator) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](const Slot& x, const Slot& y) {
    return x.name == y.name && saysTheSame(evaluator, x.term, y.term, {user, y.parameter, y.name});
  });
}

/// Whether `type` has everything that the annotation `wanted` states.
bool hasType(const Type& type, const Type& wanted) {
  if (wanted.kind != Type::Kind::Unknown && wanted.kind != type.kind) return false;
  if (wanted.dtype != DType::Unknown && wanted.dtype != type.dtype) return false;
  const auto fits = [](const Dim& want, const Dim& have) { return !want.isKnown() || want == have; };
  return !wanted.shape || (type.shape && std::equal(wanted.shape->begin(), wanted.shape->end(), type.shape->begin(),
                                                    type.shape->end(), fits));
}

}  // namespace

Sweep::Sweep(const RuleData& rule, const Graph& graph, GraphFacts& facts, const Matcher::Claimed& claimed, MissLog* log)
    : rule_(rule),
      graph_(graph),
      facts_(facts),
      claimed_(claimed),
      log_(log),
      matcher_(rule, graph.model(), facts, claimed),
      stepLimit_(limits::kMatchSteps + limits::kMatchStepsPerNode * graph.size()) {}

std::vector<Node*> Sweep::roots() {
  std::vector<Node*> nodes;
  // Most rules of a set have no root in a given model, which a large graph need not be walked to find out.
  const size_t opCount = graph_.model().opIdLimit();
  bool possible = graph_.size() < opCount;
  for (uint32_t opId = 0; opId < opCount && !possible; ++opId) possible = matcher_.isRoot(opId);
  for (Node* node = possible ? graph_.firstNode() : nullptr; node; node = node->next()) {
    const bool isOwn = node->id() >= firstOwnId_ && node->rule() == rule_.name;
    if (!isOwn && matcher_.isRoot(node->opId())) nodes.push_back(node);
  }
  return nodes;
}

absl::Status Sweep::run(const Receiver& receive) {
  for (Node* root : roots()) {
    if (root->attached()) GM_RETURN_IF_ERROR(visit(*root, receive));
  }
  if (log_) explainOtherRoots();
  return absl::OkStatus();
}

absl::Status Sweep::visit(Node& root, const Receiver& receive) {
  std::optional<Miss> refusal;
  bool offered = false;
  for (matcher_.start(root, false); matcher_.next(stepLimit_);) {
    std::optional<Miss> objection = judge(root);
    if (!objection) {
      GM_ASSIGN_OR_RETURN(Outcome outcome, receive(matcher_.match()));
      if (outcome.taken) return absl::OkStatus();
      if (outcome.refusal) matcher_.charge(kStepsPerRefusal);
      objection = std::move(outcome.refusal);
      offered = true;
    }
    // Alternatives are listed most specific first, so of two objections the one to the larger match says more.
    if (objection) objection->matchedCalls = matcher_.match().nodes.size();
    if (objection && (!refusal || objection->matchedCalls > refusal->matchedCalls)) refusal = std::move(objection);
  }
  if (matcher_.steps() > stepLimit_) {
    return overLimit("matching ", quote(rule_.name), " takes more than ", stepLimit_, " steps, at ",
                     quote(root.label()), "; make the pattern more specific");
  }
  if (refusal && refusal->refused) ++refused_;
  if (log_ && refusal) log_->add(*refusal);
  if (log_ && !refusal && !offered) explain(root);
  return absl::OkStatus();
}

void Sweep::explain(Node& root) {
  const auto isClaimed = [&](const Node* node) { return node->id() < claimed_.size() && claimed_[node->id()]; };
  if (isClaimed(&root) && rule_.pattern.sinks.size() > 1) return;  // It is one of the siblings of a match.
  const uint64_t before = matcher_.steps();
  matcher_.start(root, true);
  if (matcher_.next(before + kStepsPerExplanation)) {
    const std::vector<Node*>& nodes = matcher_.match().nodes;
    const auto taken = std::find_if(nodes.begin(), nodes.end(), isClaimed);
    Miss miss = refusal(rule_.where, &root,
                        cat(quote((taken == nodes.end() ? &root : *taken)->label()), " belongs to an earlier match"));
    miss.matchedCalls = nodes.size();
    log_->add(miss);
  } else if (matcher_.furthestMiss()) {
    log_->add(*matcher_.furthestMiss());
  }
  stepLimit_ += matcher_.steps() - before;
}

// A place whose last operator differs has no root to start from, so look for the rest of the pattern on its own.
void Sweep::explainOtherRoots() {
  for (const Node* node : graph_.nodes()) {
    if (matcher_.isRoot(node->opId()) || (node->id() < claimed_.size() && claimed_[node->id()])) continue;
    for (Value* operand : node->operands()) {
      if (operand->role() != Role::Result) continue;
      if (!matcher_.startUpstream(*operand)) return;
      const auto feedsRoot = [&](const Use* use) { return matcher_.isRoot(use->user()->opId()); };
      if (!matcher_.next(matcher_.steps() + kStepsPerExplanation) || matcher_.match().nodes.empty()) continue;
      if (operand->useCount() > 8 || std::any_of(operand->uses().begin(), operand->uses().end(), feedsRoot)) continue;
      Miss miss = operatorMiss(rule_.pattern.calls[rule_.pattern.sinks[0].calls[0]], *node);
      miss.matchedCalls = matcher_.match().nodes.size();
      log_->add(miss);
      break;
    }
  }
}

std::optional<Miss> Sweep::judge(const Node& root) {
  scratch_.clear();
  std::optional<Miss> objection = checkBindings(root);
  if (!objection) objection = checkGuards(root);
  if (!objection) objection = checkEscapes();
  return objection;
}

bool Sweep::mayStay(const Node* node) {
  const std::vector<Node*>& calls = matcher_.match().calls;
  return rule_.pattern.calls[std::find(calls.begin(), calls.end(), node) - calls.begin()].keep;
}

std::optional<Miss> Sweep::checkBindings(const Node& root) {
  const Pattern& pattern = rule_.pattern;
  Match& match = matcher_.match();
  match.outputs.clear();
  for (const int output : pattern.outputs) {
    Value* value = match.slots[output].asValue();
    if (!value || !matcher_.isMatched(value->producer()))
      return Miss{rule_.where, &root, "an output of the pattern is not the result of a matched node"};
    match.outputs.push_back(value);
  }
  for (const int input : pattern.inputs) {
    const Value* inner = nullptr;
    forEachLeaf(match.slots[input], [&](const Term& leaf) {
      if (leaf.asValue() && matcher_.isMatched(leaf.asValue()->producer())) inner = leaf.asValue();
    });
    if (!inner || mayStay(inner->producer())) continue;
    return Miss{rule_.where, &root,
                cat("the input ", pattern.variables[input].name, " would be a result of the match itself")};
  }
  Evaluator evaluator(scratch_, {.facts = &facts_});
  for (int call = 0; call < std::ssize(pattern.calls); ++call) {
    const int rest = pattern.calls[call].rest;
    const int first = match.calls[call] && rest != Pattern::kNone ? match.callWith(rest) : call;
    if (first == call || sameRests(match.rests[first], match.rests[call], match.calls[call], evaluator)) continue;
    return Miss{pattern.calls[call].where, match.calls[call],
                cat("the arguments of ", pattern.variables[rest].name, " differ between the calls")};
  }
  return std::nullopt;
}

std::optional<Miss> Sweep::checkGuards(const Node& root) {
  const Match& match = matcher_.match();
  Evaluator evaluator(scratch_, {&match.slots, match.nodes, &facts_});
  for (const Pattern::Guard& guard : rule_.pattern.guards) {
    const std::vector<int>& signs = guard.onlyIfBound;
    if (!signs.empty() && std::none_of(signs.begin(), signs.end(), [&](int sign) { return match.bound[sign]; }))
      continue;
    if (guard.typed == Pattern::kNone) {
      const absl::StatusOr<bool> holds = evaluator.holds(guard.condition);
      if (holds.ok() && *holds) continue;
      return log_ ? guardMiss(guard.condition, holds.status(), &root, evaluator) : Miss{.refused = true};
    }
    const Term& term = match.slots[guard.typed];
    const Type found = term.asValue() ? term.asValue()->type() : Type();
    const absl::StatusOr<Type> wanted = evaluator.evaluateType(guard.condition);
    if (term.isNone() || (wanted.ok() && hasType(found, *wanted))) continue;
    const std::string expected = wanted.ok() ? wanted->toString() : std::string(guard.condition.text);
    return Miss{guard.condition.where, &root, cat("expected ", expected, ", found ", found.toString()), expected,
                found.toString()};
  }
  return std::nullopt;
}

std::optional<Miss> Sweep::checkEscapes() {
  Match& match = matcher_.match();
  innerUses_.clear();
  for (const Node* node : match.nodes)
    innerUses_.insert(innerUses_.end(), node->operands().begin(), node->operands().end());
  std::sort(innerUses_.begin(), innerUses_.end(), std::less());
  match.escapes.clear();
  for (const Node* node : match.nodes) {
    for (Value* result : node->results()) {
      const auto inner = std::equal_range(innerUses_.begin(), innerUses_.end(), result, std::less<const Value*>());
      if (std::cmp_equal(inner.second - inner.first, result->useCount())) continue;
      if (std::find(match.outputs.begin(), match.outputs.end(), result) != match.outputs.end()) continue;
      match.escapes.push_back(result);
      if (!rule_.replacement || mayStay(node)) continue;
      if (!log_) return Miss{.refused = true};
      const auto isOutside = [&](const Use* use) { return !matcher_.isMatched(use->user()); };
      const Node& user = *(*std::find_if(result->uses().begin(), result->uses().end(), isOutside))->user();
      const auto call = std::find(match.calls.begin(), match.calls.end(), node) - match.calls.begin();
      Miss miss = refusal(rule_.pattern.calls[call].where, node, "");
      miss.expected = "no use outside the match";
      miss.found =
          user.isCall() ? cat("is also used outside the match, by ", quote(user.label())) : "is a graph output";
      miss.cause = cat(quote(result->name()), ' ', miss.found, "; mark the call 'keep' to leave it in place");
      return miss;
    }
  }
  return std::nullopt;
}

bool appliesTo(const RuleData& rule, const Model& model) {
  return !rule.dialect || rule.dialect == model.info().dialect;
}

void declareOperators(const RuleData& rule, Operators& operators) {
  for (const Signature& signature : rule.file->declarations) operators.declare(signature);
}

Miss explainAbsence(const RuleData& rule, const Model& model) {
  if (!appliesTo(rule, model)) {
    return {rule.where, nullptr,
            cat("the rule is for ", nameOf(rule.dialect.value_or(Dialect::Generic)), ", and the model speaks ",
                nameOf(model.info().dialect))};
  }
  const Pattern::Call& root = rule.pattern.calls[rule.pattern.sinks[0].calls[0]];
  std::vector<std::string_view> present;
  for (uint32_t opId = 0; opId < model.opIdLimit(); ++opId) {
    const std::string_view op = model.opName(opId);
    const std::string_view base = atenBaseName(op);
    const bool qualified = root.ops[0].find('.') != std::string::npos;
    present.push_back(base.empty() ? op : qualified ? op.substr(0, base.data() + base.size() - op.data()) : base);
  }
  return {root.where, nullptr, cat("no node is ", join(root.ops, " or "), didYouMean(root.ops[0], present)),
          root.ops[0], "nothing"};
}

}  // namespace graphmatch
