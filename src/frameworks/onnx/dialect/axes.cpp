#include "frameworks/onnx/dialect/axes.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/failure.h"
#include "base/word_list.h"
#include "dialect/binding.h"
#include "frameworks/onnx/dialect/inference/call.h"
#include "frameworks/onnx/dialect/types.h"

namespace graphmatch::onnx {
namespace {

/// The axes that an attribute or a constant operand names.
std::vector<int64_t> axesNamedBy(const Term& term) {
  std::vector<int64_t> axes;
  forEachLeaf(term, [&](const Term& leaf) {
    if (leaf.is(Term::Kind::Int)) axes.push_back(leaf.asInt());
    if (!leaf.asValue()) return;
    for (const Size& axis : inference::statedFacts(*leaf.asValue()).values.value_or(Sizes()))
      axes.push_back(inference::numberOf(axis));
  });
  return axes;
}

/// The rank in which the axes of `parameter` count, if it is known.
std::optional<int64_t> rankFor(const Parameter& parameter, const Signature& signature, const Binding& binding,
                               std::span<const Type> results) {
  const Type* counted = nullptr;
  if (parameter.axisOf == Parameter::kResult) {
    if (!results.empty()) counted = &results.front();
  } else if (const std::optional<size_t> position = signature.find(parameter.axisOf)) {
    const Argument* operand = binding.given[*position];
    if (operand && operand->term.asValue()) counted = &operand->term.asValue()->type();
  }
  if (!counted || !counted->shape) return std::nullopt;
  return std::ssize(*counted->shape);
}

/// Before opset 11 the standard has no negative axes. Only these operators fail on them.
bool takesOnlyAxesFromFront(const Node& node) {
  constexpr int64_t kOpsetWithNegativeAxes = 11;
  if (node.op() == "Transpose") return true;
  return isAmong(node.op(), "Flatten Squeeze Unsqueeze") &&
         versionFor(node.graph().model().info(), node.op()).value_or(INT64_MAX) < kOpsetWithNegativeAxes;
}

void respellAxes(Node& draft, const Signature& signature) {
  const Parameter& parameter = signature.parameters.back();
  const Term* given = draft.argument(parameter.name);
  if (!given) return;
  const std::vector<int64_t> axes = axesNamedBy(*given);
  if (std::none_of(axes.begin(), axes.end(), [](int64_t axis) { return axis < 0; })) return;
  const Binding binding = bindArguments(signature, draft.arguments());
  const std::optional<int64_t> rank =
      draft.op() == "Transpose" ? std::ssize(axes) : rankFor(parameter, signature, binding, inferResults(draft));
  if (!rank) fail("before opset 11 its axes count from the front, and the rank is unknown");
  std::vector<Term> items;
  items.reserve(axes.size());
  for (const int64_t axis : axes) items.push_back(Term::integer(axis < 0 && axis >= -*rank ? axis + *rank : axis));
  std::vector<Argument> arguments(draft.arguments().begin(), draft.arguments().end());
  for (Argument& argument : arguments) {
    if (argument.name == parameter.name) argument.term = parameter.isList ? Term::list(items) : items.front();
  }
  draft.graph().setArguments(&draft, arguments);
}

}  // namespace

void checkAxes(const Node& node, const Signature& signature, std::span<const Type> results) {
  const Binding binding = bindArguments(signature, node.arguments());
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    if (parameter.axisOf.empty() || !binding.given[i]) continue;
    const std::optional<int64_t> rank = rankFor(parameter, signature, binding, results);
    if (!rank) continue;
    const int64_t last = node.op() == "Flatten" ? *rank : *rank - 1;  // It may cut behind the last axis.
    for (const int64_t axis : axesNamedBy(binding.given[i]->term)) {
      if (axis < -*rank || axis > last) fail("the axis ", axis, " is out of range for rank ", *rank);
    }
  }
}

absl::Status countAxesFromFront(Node& draft) {
  if (!takesOnlyAxesFromFront(draft)) return absl::OkStatus();
  const Signature* signature = builtinSignature(draft.graph().model().info(), draft.op());
  if (!signature) return absl::OkStatus();
  return guarded([&] {
    respellAxes(draft, *signature);
    return absl::OkStatus();
  });
}

}  // namespace graphmatch::onnx
