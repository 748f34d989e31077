#include "match/miss.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/status.h"
#include "base/word_list.h"
#include "ir/spelling.h"

namespace graphmatch {
namespace {

using Part = Pattern::Part;

constexpr size_t kNodesShown = 3;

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
  if (value->role() != Role::Result) return value->isWeight() ? "a weight that may change" : "a graph input";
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
    case Part::Kind::List: return cat('[', join(part.children, ", ", child), ']');
    case Part::Kind::Choice: return join(part.children, " or ", child);
    case Part::Kind::Result: {
      const Pattern::Call& call = pattern.calls[part.index];
      const std::string ops = cat(match.calls[part.index] ? "the same " : "", join(call.ops, " or "));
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
std::optional<std::string> unknownArgument(const Term& found, const Place& place, Evaluator& evaluator) {
  if (!found.isNone() || place.parameter || place.name.empty()) return std::nullopt;
  const Signature* signature = evaluator.environment().facts->operators().signatureOf(*place.user);
  if (!signature || signature->find(place.name)) return std::nullopt;
  std::vector<std::string_view> names;
  for (const Parameter& parameter : signature->parameters) names.emplace_back(parameter.name);
  return didYouMean(place.name, names);
}

/// `cause` without the names in it.
std::string anonymous(std::string_view cause) {
  std::string key;
  for (size_t at = 0; at < cause.size(); ++at) {
    key += cause[at];
    const bool opensName = cause[at] == '\'' && (at == 0 || !absl::ascii_isalpha(cause[at - 1]));
    if (opensName) at = std::min(cause.find('\'', at + 1), cause.size());
    if (key.back() == '%') at = std::min(cause.find(' ', at), cause.size()) - 1;
  }
  return key;
}

}  // namespace

Miss refusal(Location where, const Node* node, std::string cause) {
  return {.where = where, .node = node, .cause = std::move(cause), .refused = true};
}

Miss argumentMiss(const Match& match, int part, const Term& found, const Place& place, Evaluator& evaluator) {
  Miss miss{match.rule->pattern.parts[part].where, place.user, "", describePart(match, part),
            describeArgument(found, evaluator)};
  if (found.asValue() && found.asValue()->producer() == place.user) {
    miss.cause = cat("expected ", miss.expected, ", found ", miss.found);
  } else if (const auto hint = unknownArgument(found, place, evaluator)) {
    miss.cause = cat(shortName(*place.user), " has no argument ", quote(place.name), *hint);
  } else if (found.asValue() || place.name.empty()) {
    const std::string_view verb = found.isNone() ? " has too few operands: it reads " : " reads ";
    miss.cause = cat(shortName(*place.user), verb, miss.found, ", the rule wants ", miss.expected);
  } else {
    miss.cause = cat(shortName(*place.user), " has ", printable(place.name), '=', miss.found, ", the rule wants ",
                     miss.expected);
  }
  return miss;
}

Miss unmentionedMiss(const Pattern& pattern, int call, const Term& found, const Place& place, Evaluator& evaluator) {
  Miss miss{pattern.calls[call].where, place.user, "", "nothing", describeArgument(found, evaluator)};
  const std::string named = place.name.empty() ? "a further argument, " : cat(printable(place.name), '=');
  miss.cause = cat(shortName(*place.user), " has ", named, miss.found);
  if (place.parameter && place.parameter->defaultValue) {
    miss.expected = spell(*place.parameter->defaultValue);
    append(miss.cause, ", the rule implies ", named, miss.expected);
  } else {
    append(miss.cause, ", which the rule does not mention");
  }
  return miss;
}

Miss operatorMiss(const Pattern::Call& call, const Node& node) {
  Miss miss{call.where, &node, "", join(call.ops, " or "), shortName(node)};
  miss.cause = cat("expected ", miss.expected, ", found ", miss.found);
  return miss;
}

Miss guardMiss(const Expr& condition, const absl::Status& undecided, const Node* root, Evaluator& evaluator) {
  const std::string text = printable(join(split(condition.text, '\n'), " ", trim));
  Miss miss =
      refusal(condition.where, root, cat("the guard ", text, undecided.ok() ? " is false" : " cannot be decided"));
  miss.expected = text;
  miss.found = undecided.ok() ? "false" : messageOf(undecided);
  if (undecided.ok() && condition.is(Expr::Kind::Operator) && isAmong(condition.name, "== != < <= > >= in")) {
    const auto side = [&](size_t index) {
      return spell(evaluator.evaluate(condition.children[index]).value_or(Term()));
    };
    miss.found = side(0);
    miss.expected = condition.name == "==" ? side(1) : cat(condition.name, ' ', side(1));
    append(miss.cause, ": expected ", miss.expected, ", found ", miss.found);
  }
  if (!undecided.ok()) append(miss.cause, ": ", miss.found);
  return miss;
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
    present.push_back(semanticsOf(model.info().dialect).names().spelledLike(model.opName(opId), root.ops[0]));
  }
  return {root.where, nullptr, cat("no node is ", join(root.ops, " or "), didYouMean(root.ops[0], present)),
          root.ops[0], "nothing"};
}

void MissLog::add(const NearMiss& miss) {
  const auto [entry, isNew] =
      indexByCause_.try_emplace({miss.line, miss.column, miss.matchedCalls, anonymous(miss.cause)}, groups_.size());
  if (isNew) return groups_.push_back(miss);
  std::vector<std::string>& nodes = groups_[entry->second].nodes;
  nodes.insert(nodes.end(), miss.nodes.begin(), miss.nodes.end());
}

void MissLog::add(const Miss& miss) {
  NearMiss group{miss.refused ? NearMiss::Verdict::Refused : NearMiss::Verdict::NoMatch,
                 rule_->name,
                 rule_->file->name,
                 miss.where.line,
                 miss.where.column,
                 miss.cause,
                 miss.expected,
                 miss.found,
                 miss.matchedCalls};
  if (miss.node) group.nodes.emplace_back(miss.node->label());
  add(group);
}

void MissLog::add(const MissLog& other) {
  for (const NearMiss& group : other.groups_) add(group);
}

std::vector<NearMiss> MissLog::ranked() const {
  std::vector<NearMiss> groups = groups_;
  const auto rank = [](const NearMiss& miss) { return std::tuple(miss.verdict, miss.matchedCalls, miss.nodes.size()); };
  std::stable_sort(groups.begin(), groups.end(),
                   [&](const NearMiss& a, const NearMiss& b) { return rank(a) > rank(b); });
  return groups;
}

std::string NearMiss::toString() const {
  std::string text = line == 0 ? printable(rule) : cat(printable(file), ':', line, ':', column);
  append(text, ": ", nodes.empty() ? "" : cat(counted(nodes.size(), "candidate"), ": "), cause);
  if (nodes.empty()) return text;
  append(text, "\n    ",
         verdict == Verdict::Refused ? "matched but refused" : cat("no match, after ", counted(matchedCalls, "node")));
  const std::span<const std::string> shown = std::span(nodes).first(std::min(nodes.size(), kNodesShown));
  append(text, "; at ", join(shown, ", ", [](const std::string& node) { return printable(node); }));
  return nodes.size() > shown.size() ? cat(text, " and ", nodes.size() - shown.size(), " more") : text;
}

}  // namespace graphmatch
