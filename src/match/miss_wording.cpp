#include "match/miss_wording.h"

#include <algorithm>

#include "base/status.h"
#include "base/word_list.h"
#include "ir/spelling.h"
#include "ir/waiting.h"
#include "match/known_arguments.h"

namespace graphmatch {
namespace {

using Part = Pattern::Part;

/// The operator without its overload.
std::string shortName(const Node& node) { return printable(semanticsOf(node.graph()).names().familyOf(node.op())); }

/// An argument in words that do not depend on the names in the graph, so that equal causes group.
std::string describeArgument(const Term& term, Evaluator& evaluator) {
  if (const Tensor* content = evaluator.contentOf(term)) {
    const absl::StatusOr<Term> small =
        content->dims.size() == 1 && content->dims[0] <= 8 ? evaluator.toList(term) : evaluator.toNumber(term);
    return cat("the constant ", content->type().toString(), small.ok() ? cat(' ', spell(*small)) : "");
  }
  const Value* value = term.asValue();
  if (!value) return spell(term);
  if (value->isWeight()) {
    const Tensor* stored = value->stored().tensor;
    return stored && stored->storage ? "a weight that may change" : "a weight whose numbers are missing";
  }
  if (value->role() != Role::Result) return "a graph input";
  const Node& producer = *value->producer();
  return producer.results().size() == 1 ? shortName(producer)
                                        : cat("result ", value->index(), " of ", shortName(producer));
}

std::string describePart(const Match& match, int id, int depth = 0) {
  const Pattern& pattern = match.rule->pattern;
  const Part& part = pattern.parts[id];
  const auto child = [&](int other) { return depth < 3 ? describePart(match, other, depth + 1) : "..."; };
  switch (part.kind) {
    case Part::Kind::Any: return "anything";
    case Part::Kind::Literal: return cat(part.approximate ? "~" : "", spell(part.literal));
    case Part::Kind::List:
      if (!part.spreads.empty()) return cat("at least ", counted(part.children.size() - part.spreads.size(), "item"));
      return cat('[', join(part.children, ", ", child), ']');
    case Part::Kind::Choice: return join(part.children, " or ", child);
    case Part::Kind::Result: {
      const Pattern::Call& call = pattern.calls[part.index];
      const std::string ops = cat(match.calls[part.index] ? "the same " : "", call.describe());
      return call.results.size() > 1 || part.port > 0 ? cat("result ", part.port, " of ", ops) : ops;
    }
    case Part::Kind::Variable: break;
  }
  const Pattern::Variable& variable = pattern.variables[part.index];
  if (match.bound[part.index])
    return cat("the same ", variable.name.empty() ? "value" : variable.name, " as elsewhere");
  if (variable.definition != Pattern::kNone) return child(variable.definition);
  return variable.kind == Pattern::Variable::Kind::Constant ? "a constant" : "a value";
}

/// If the rule names an argument that the operator does not take, the suggestion for it, which may be empty.
std::optional<std::string> unknownArgument(const Term& found, const ArgumentSite& site, Evaluator& evaluator) {
  if (!found.isNone() || site.parameter || site.name.empty()) return std::nullopt;
  const Signature* signature = evaluator.environment().facts->operators().signatureOf(*site.user);
  if (!signature || signature->find(site.name)) return std::nullopt;
  return suggestParameter(site.name, {signature});
}

/// The argument at `site` is `found`, which `part` does not accept.
Miss argumentMiss(const Match& match, int part, const Term& found, const ArgumentSite& site, Evaluator& evaluator) {
  Miss miss{match.rule->pattern.parts[part].where, site.user, "", describePart(match, part),
            describeArgument(found, evaluator)};
  if (found.asValue() && found.asValue()->producer() == site.user) {
    miss.cause = cat("expected ", miss.expected, ", found ", miss.found);
  } else if (const auto hint = unknownArgument(found, site, evaluator)) {
    miss.cause = cat(shortName(*site.user), " has no argument ", quote(site.name), *hint);
  } else if (found.asValue() || site.name.empty()) {
    const std::string_view verb = found.isNone() ? " has too few operands: it reads " : " reads ";
    miss.cause = cat(shortName(*site.user), verb, miss.found, ", the rule wants ", miss.expected);
  } else {
    miss.cause =
        cat(shortName(*site.user), " has ", printable(site.name), '=', miss.found, ", the rule wants ", miss.expected);
  }
  return miss;
}

/// The call does not mention the argument at `site`, which is not at its default.
Miss unmentionedMiss(const Pattern& pattern, int call, const Term& found, const ArgumentSite& site,
                     Evaluator& evaluator) {
  Miss miss{pattern.calls[call].where, site.user, "", "nothing", describeArgument(found, evaluator)};
  const std::string named = site.name.empty() ? "a further argument, " : cat(printable(site.name), '=');
  miss.cause = cat(shortName(*site.user), " has ", named, miss.found);
  if (site.parameter && site.parameter->defaultValue) {
    miss.expected = spell(*site.parameter->defaultValue);
    append(miss.cause, ", the rule implies ", named, miss.expected);
  } else {
    append(miss.cause, ", which the rule does not mention");
  }
  return miss;
}

/// The node of `goal` has the operator that its call wants, and `flaw` says what is wrong with it.
Miss nodeMiss(const Pattern& pattern, const Goal& goal, std::string_view flaw) {
  Miss miss = operatorMiss(pattern.calls[goal.index], *goal.node);
  miss.cause += flaw;
  miss.refused = goal.kind == Goal::Kind::OutOfPlace;
  return miss;
}

Miss sinkMiss(const Pattern& pattern, int sink, const Node& root) {
  const Pattern::Call& call = pattern.calls[pattern.sinks[sink].calls[0]];
  const std::string wanted = call.describe();
  return {call.where, &root, cat("no further ", wanted, " reads the shared value"), wanted, "nothing"};
}

Miss typeMiss(const Pattern::Guard& guard, const Match& match, const Node& root, Evaluator& evaluator) {
  const Value* value = match.slots[guard.typed].asValue();
  const std::string found = value ? value->type().toString() : Type().toString();
  const absl::StatusOr<Type> wanted = evaluator.evaluateType(guard.condition);
  const std::string expected = wanted.ok() ? wanted->toString() : std::string(guard.condition.text);
  return {guard.condition.where, &root, cat("expected ", expected, ", found ", found), expected, found};
}

Miss guardMiss(const Expr& condition, const Node& root, Evaluator& evaluator) {
  const std::string text = printable(join(split(condition.text, '\n'), " ", trim));
  Miss miss = refusal(condition.where, &root, cat("the guard ", text));
  miss.expected = text;
  if (const absl::StatusOr<bool> holds = evaluator.holds(condition); !holds.ok()) {
    miss.found = messageOf(holds.status());
    append(miss.cause, " cannot be decided: ", miss.found);
    return miss;
  }
  miss.found = "false";
  miss.cause += " is false";
  const bool isComparison = condition.is(Expr::Kind::Operator) && isAmong(condition.name, "== != < <= > >= in");
  if (!isComparison) return miss;
  const auto side = [&](size_t index) { return spell(evaluator.evaluate(condition.children[index]).value_or(Term())); };
  miss.found = side(0);
  miss.expected = condition.name == "==" ? side(1) : cat(condition.name, ' ', side(1));
  append(miss.cause, ": expected ", miss.expected, ", found ", miss.found);
  return miss;
}

Miss escapeMiss(const Value& value, const Match& match) {
  const auto isOutside = [&](const Use* use) { return !match.contains(use->user()) && !isWaitOfCall(*use); };
  const Use* outside = *std::find_if(value.uses().begin(), value.uses().end(), isOutside);
  const Node& user = *outside->user();
  Miss miss = refusal(match.callOf(value.producer()).where, value.producer(), "");
  miss.expected = "no use outside the match";
  miss.found = user.isCall() ? cat("is also used outside the match, by ", quote(user.label())) : "is a graph output";
  miss.cause = cat(quote(value.name()), ' ', miss.found, "; mark the call 'keep' to leave it in place");
  return miss;
}

}  // namespace

Miss describeDeadEnd(const DeadEnd& end, GraphFacts& facts) {
  using Cause = DeadEnd::Cause;
  const Goal& goal = end.goal;
  const Match& match = end.trail.match();
  const Pattern& pattern = match.rule->pattern;
  Scratch scratch;
  Evaluator evaluator(scratch, {.facts = &facts});
  switch (end.cause) {
    case Cause::Argument: return argumentMiss(match, goal.index, goal.term, goal.site, evaluator);
    case Cause::NotDefault: return unmentionedMiss(pattern, goal.index, goal.term, goal.site, evaluator);
    case Cause::Operator: return operatorMiss(pattern.calls[goal.index], *goal.node);
    case Cause::NodeTaken: return nodeMiss(pattern, goal, ", but that node is already another part of the match");
    case Cause::ResultCount: {
      const size_t wanted = pattern.calls[goal.index].results.size();
      return nodeMiss(pattern, goal, cat(" with ", goal.node->results().size(), " results instead of ", wanted));
    }
    case Cause::VisibleWrite: return nodeMiss(pattern, goal, ", which writes to storage that something else can see");
    case Cause::KeptDtype: return nodeMiss(pattern, goal, ", which keeps the dtype of its target");
    case Cause::NoSink: break;
  }
  return sinkMiss(pattern, goal.index, end.trail.root());
}

Miss describeObjection(const Objection& objection, const Match& match, const Node& root, GraphFacts& facts) {
  using Kind = Objection::Kind;
  const Pattern& pattern = match.rule->pattern;
  Scratch scratch;
  Evaluator evaluator(scratch, {&match.slots, match.nodes, &facts});
  switch (objection.kind) {
    case Kind::OuterOutput:
      return {match.rule->where, &root, "an output of the pattern is not the result of a matched node"};
    case Kind::InnerInput: {
      const std::string& input = pattern.variables[objection.index].name;
      return {match.rule->where, &root, cat("the input ", input, " would be a result of the match itself")};
    }
    case Kind::UnequalRests: {
      const Pattern::Call& call = pattern.calls[objection.index];
      const std::string& rest = pattern.variables[call.rest].name;
      return {call.where, match.calls[objection.index], cat("the arguments of ", rest, " differ between the calls")};
    }
    case Kind::WrongType: return typeMiss(pattern.guards[objection.index], match, root, evaluator);
    case Kind::FailedGuard: return guardMiss(pattern.guards[objection.index].condition, root, evaluator);
    case Kind::Escape: break;
  }
  return escapeMiss(*objection.value, match);
}

Miss operatorMiss(const Pattern::Call& call, const Node& node) {
  Miss miss{call.where, &node, "", call.describe(), shortName(node)};
  miss.cause = cat("expected ", miss.expected, ", found ", miss.found);
  return miss;
}

Miss explainAbsence(const RuleData& rule, const Model& model) {
  if (!appliesTo(rule, model)) {
    return {rule.where, nullptr,
            cat("the rule is for ", nameOf(rule.dialect.value_or(Dialect::Generic)), ", and the model speaks ",
                nameOf(model.info().dialect))};
  }
  const Pattern::Call& root = rule.pattern.rootCall();
  std::vector<std::string_view> present;
  present.reserve(model.opIdLimit());
  for (uint32_t opId = 0; opId < model.opIdLimit(); ++opId) {
    present.push_back(semanticsOf(model.info().dialect).names().spelledLike(model.opName(opId), root.ops[0]));
  }
  return {root.where, nullptr, cat("no node is ", root.describe(), didYouMean(root.ops[0], present)), root.ops[0],
          "nothing"};
}

}  // namespace graphmatch
