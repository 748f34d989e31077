#include "dialect/semantics.h"

#include <algorithm>

#include "base/status.h"
#include "ir/contents.h"

namespace graphmatch {

Effects Semantics::assumedEffects(const Node& node) const {
  Effects effects;
  if (traits_.unknownOperatorsArePure) return effects;
  effects.random = true;
  effects.observable = true;
  if (!traits_.hasMutableTensors) return effects;
  effects.aliased = tensorOperands(node);
  effects.written = effects.aliased;
  effects.resultsOverlap = true;
  effects.reshapes = true;
  return effects;
}

std::optional<SharedOperandsPlace> Semantics::sharedOperandsOf(const Node& owner) const {
  const std::span<const Argument> arguments = owner.arguments();
  const auto isCaptured = [](const Argument& argument) { return argument.passing == Passing::Captured; };
  const auto first = std::find_if(arguments.begin(), arguments.end(), isCaptured);
  return SharedOperandsPlace{.firstArgument = static_cast<size_t>(first - arguments.begin()),
                             .passing = Passing::Captured};
}

std::optional<CallForm> Semantics::copyOf(Value* value) const {
  if (traits_.copyOperator.empty()) return std::nullopt;
  return CallForm{traits_.copyOperator, {Argument::positional(value)}};
}

absl::Status Semantics::raiseVersion(Model& /*model*/, int64_t /*version*/) const {
  return invalid("a model of ", traits_.name, " operators has no opset to raise");
}

absl::StatusOr<WeightForm> Semantics::weightOf(const Tensor& content, std::string_view key, Model& /*model*/) const {
  return WeightForm{key, Role::Parameter, content.type()};
}

absl::Status Semantics::rename(Value& value, std::string_view name) const {
  value.producer()->graph().setName(&value, name);
  return absl::OkStatus();
}

absl::Status Semantics::strip(Value& holder) const {
  GM_RETURN_IF_ERROR(checkNewContent(holder));
  const Tensor& old = *holder.stored().tensor;
  setStoredTensor(holder, {.dtype = old.dtype, .dims = old.dims});
  return absl::OkStatus();
}

}  // namespace graphmatch
