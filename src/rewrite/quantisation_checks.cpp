#include <algorithm>
#include <string_view>

#include "base/status.h"
#include "rewrite/plan.h"

namespace graphmatch {
namespace {

bool isQuantised(const Value* value) { return value->type().quantisation != nullptr; }

/// A quantised operand that no draft reads and that nothing is replaced by; or null.
const Value* findDroppedQuantisedValue(const Plan& plan) {
  const auto isRead = [&](const Value* value) {
    const auto reads = [&](const Node* draft) {
      return std::count(draft->operands().begin(), draft->operands().end(), value) > 0;
    };
    return std::count(plan.replacements.begin(), plan.replacements.end(), value) > 0 ||
           std::any_of(plan.drafts.begin(), plan.drafts.end(), reads);
  };
  for (const Node* node : plan.removed) {
    for (const Value* operand : node->operands()) {
      if (isQuantised(operand) && !isRead(operand)) return operand;
    }
  }
  return nullptr;
}

/// A draft on quantised values whose operator the match does not have; or null.
const Node* findNewQuantisedCall(const Plan& plan) {
  for (const Node* draft : plan.drafts) {
    const auto isOfSameOperator = [&](const Node* node) { return node->op() == draft->op(); };
    const bool touchesQuantised = std::any_of(draft->operands().begin(), draft->operands().end(), isQuantised) ||
                                  std::any_of(draft->results().begin(), draft->results().end(), isQuantised);
    if (draft->isCall() && touchesQuantised && std::none_of(plan.matched.begin(), plan.matched.end(), isOfSameOperator))
      return draft;
  }
  return nullptr;
}

}  // namespace

/// Dropping a quantised value skips its rounding, and two operators that agree on floats may differ on integers. A
/// replacement that calls a custom operator passes, since only its author knows what that does with such values.
absl::Status checkRuleForFloats(const Plan& plan, Operators& operators) {
  constexpr std::string_view kAdvice =
      "; a rule that is meant for such values must ask about them, as with is_quantised()";
  const Value* dropped = findDroppedQuantisedValue(plan);
  const Node* called = findNewQuantisedCall(plan);
  const auto isCustom = [&](const Node* draft) {
    return draft->isCall() && !isBuiltinOperator(operators.dialect(), draft->op());
  };
  if ((!dropped && !called) || std::any_of(plan.drafts.begin(), plan.drafts.end(), isCustom)) return absl::OkStatus();
  if (dropped) return invalid("it would drop the quantised value ", quote(dropped->name()), kAdvice);
  return invalid("it would call ", printable(called->op()), " on quantised values", kAdvice);
}

}  // namespace graphmatch
