#include "rewrite/kept_body.h"

#include <algorithm>

#include "base/status.h"
#include "ir/waiting.h"
#include "rewrite/outline.h"

namespace graphmatch {
namespace {

bool isAmongValues(std::span<Value* const> values, const Value* value) { return std::ranges::count(values, value) > 0; }

/// The matched nodes, without those that only lead to an operand of `call`.
std::vector<Node*> nodesBehind(const Node& call, const Splice& splice) {
  std::vector<Node*> members;
  NodeSet needed;
  for (const Value* old : splice.olds) needed.insert(old->producer());
  for (auto node = splice.matched.rbegin(); node != splice.matched.rend(); ++node) {
    const auto isUsed = [](const Value* result) { return result->useCount() > 0; };
    if (!needed.contains(*node) && std::ranges::any_of((*node)->results(), isUsed)) continue;
    members.push_back(*node);
    for (const Value* operand : (*node)->operands()) {
      if (!isAmongValues(call.operands(), operand)) needed.insert(operand->producer());
    }
  }
  std::ranges::reverse(members);
  return members;
}

/// A member whose result is also used outside stays in the graph, and so runs twice. Only a pure one may.
absl::Status checkRunsOnce(const Outline& outline, Operators& operators) {
  for (const Node* member : outline.members) {
    for (const Value* result : member->results()) {
      const auto isOutside = [&](const Use* use) { return !isAmongOrdered(use->user(), outline.members); };
      const bool stays = !isAmongValues(outline.outputs, result) && std::ranges::any_of(result->uses(), isOutside);
      if (stays && !operators.effectsOf(*member).pure())
        return invalid(quote(member->label()), " has side effects, and would run both in it and beside it");
    }
  }
  return absl::OkStatus();
}

/// Gives the body what the members read beyond the operator's operands.
absl::Status addOtherInputs(Outline& outline, GraphFacts& facts) {
  const bool canStateConstants = !facts.operators().traits().constantOperator.empty();
  for (const Node* member : outline.members) {
    for (Value* operand : member->operands()) {
      const bool isAtHand = isAmongOrdered(operand->producer(), outline.members) ||
                            isAmongValues(outline.inputs, operand) || outline.constants.contains(operand);
      if (isAtHand) continue;
      const bool isRead = isAmongValues(readOperandsOf(*member), operand);
      const Tensor* content = facts.constant(operand);
      if (isRead && !content && !isNumber(operand))
        return invalid("it does not get ", quote(operand->name()), ", which ", quote(member->label()), " reads");
      if (isRead && content && canStateConstants) {
        outline.constants.emplace(operand, content);
      } else {
        outline.inputs.push_back(operand);
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Outline> outlineFor(const Node& call, const Splice& splice, GraphFacts& facts) {
  Operators& operators = facts.operators();
  if (std::ranges::count_if(splice.drafts, &Node::isCall) > 1 ||
      !std::ranges::equal(call.results(), splice.replacements))
    return invalid("the replacement must be that one call, and return its results in order");
  Outline outline{.members = nodesBehind(call, splice),
                  .inputs = {call.operands().begin(), call.operands().end()},
                  .outputs = splice.olds,
                  .op = operators.names().familyOf(call.op()),
                  .name = call.name(),
                  .rule = splice.rule};
  bool hasGap = false;
  for (const Argument& argument : call.arguments()) {
    bool hasValues = false;
    forEachLeaf(argument.term, [&](const Term& leaf) { hasValues = hasValues || leaf.asValue(); });
    if (hasValues && hasGap)
      return invalid("it leaves out an operand before another, and a body has no place for that");
    hasGap = hasGap || (argument.term.isNone() && argument.passing == Passing::Positional &&
                        operators.traits().countsOmittedInputs);
    if (hasValues || argument.term.isNone()) continue;
    outline.parameters.push_back(argument.name.empty() ? argument : Argument::keyword(argument.name, argument.term));
  }
  GM_RETURN_IF_ERROR(checkRunsOnce(outline, operators));
  GM_RETURN_IF_ERROR(addOtherInputs(outline, facts));
  GM_RETURN_IF_ERROR(checkOutline(outline, facts));
  return outline;
}

}  // namespace

absl::StatusOr<Splice> withKeptBody(Splice splice, GraphFacts& facts) {
  Operators& operators = facts.operators();
  const auto isCustom = [&](const Node* draft) {
    return draft->isCall() && !isBuiltinOperator(operators.dialect(), draft->op()) && !operators.functionOf(*draft);
  };
  const auto custom = std::ranges::find_if(splice.drafts, isCustom);
  if (custom == splice.drafts.end()) return splice;
  const absl::StatusOr<Outline> outline = outlineFor(**custom, splice, facts);
  if (!outline.ok()) return within(cat(printable((*custom)->op()), " cannot keep its body"), outline.status());
  const Splice merged = draftOutline(*outline);
  splice.drafts.erase(custom);
  splice.drafts.push_back(merged.drafts[0]);
  splice.replacements = merged.replacements;
  splice.isOutline = true;
  return splice;
}

}  // namespace graphmatch
