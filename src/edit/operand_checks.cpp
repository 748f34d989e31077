#include "edit/operand_checks.h"

#include <algorithm>

#include "base/status.h"
#include "dialect/binding.h"

namespace graphmatch {
namespace {

struct TypedOperand {
  const Value* value;
  std::string_view typeVariable;
};

std::vector<TypedOperand> typedOperandsOf(const Node& call, const Signature& signature) {
  std::vector<TypedOperand> operands;
  const auto add = [&](const Argument* argument, const Parameter& parameter) {
    if (!argument) return;
    forEachLeaf(argument->term, [&](const Term& leaf) {
      const Value* value = leaf.asValue();
      if (value && value->type().dtype != DType::Unknown) operands.push_back({value, parameter.typeVariable});
    });
  };
  const Binding binding = bindArguments(signature, call.arguments());
  for (size_t i = 0; i < binding.given.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    add(binding.given[i], parameter);
    if (!parameter.variadic) continue;
    for (const Argument* item : binding.variadic) add(item, parameter);
  }
  return operands;
}

absl::Status checkDtype(const Value& changed, const Node& call, Operators& operators) {
  const std::string_view dtype = nameOf(changed.type().dtype);
  const Signature* signature = operators.signatureOf(call);
  if (!signature) return absl::OkStatus();
  const std::vector<TypedOperand> operands = typedOperandsOf(call, *signature);
  const auto own = std::ranges::find(operands, &changed, &TypedOperand::value);
  if (own == operands.end()) return absl::OkStatus();
  if (own->typeVariable.empty()) {
    // Such a format picks a kernel by the dtypes, and has few.
    if (!operators.traits().statesEveryType) return absl::OkStatus();
    return invalid("it is not known to take ", dtype, " for ", quote(changed.name()));
  }
  const std::optional<DType> wanted = dtypeNamed(own->typeVariable);
  if (wanted && *wanted != changed.type().dtype)
    return invalid(quote(changed.name()), " must be ", nameOf(*wanted), ", not ", dtype);
  for (const auto& [other, typeVariable] : operands) {
    if (typeVariable != own->typeVariable || other->type().dtype == changed.type().dtype) continue;
    return invalid(quote(changed.name()), " would be ", dtype, " and ", quote(other->name()), ' ',
                   nameOf(other->type().dtype), ", but they must have one dtype");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status checkOperandsFit(const Node& call, const Node& old, Operators& operators) {
  if (call.operands().size() != old.operands().size()) return absl::OkStatus();
  for (size_t i = 0; i < call.operands().size(); ++i) {
    const Value& operand = *call.operands()[i];
    const Type& before = old.operands()[i]->type();
    if (!operand.type().isQuantisedLike(before)) {
      return invalid("it is made for ", printable(before.toString()), ", and ", quote(operand.name()), " is ",
                     printable(operand.type().toString()));
    }
    if (operand.type().dtype != before.dtype) GM_RETURN_IF_ERROR(checkDtype(operand, call, operators));
  }
  return absl::OkStatus();
}

}  // namespace graphmatch
