#pragma once

#include <span>
#include <string_view>

#include "frameworks/onnx/dialect/inference/call.h"

// The inference rules of ONNX's operators, in one table for each family.
namespace graphmatch::onnx::inference {

/// The rule of an operator of the model's opset, or null.
Rule ruleFor(std::string_view op);

/// The rule of an operator that runtimes provide although the model's opset lacks it, or null.
Rule ruleOutsideOpset(std::string_view op);

/// The rule of any operator whose first result has the shape of its first input.
void inferSameShape(const Call& call);

/// The rule of any operator whose result has the broadcast shape of its inputs.
void inferBroadcast(const Call& call);

/// A line of a table: the operators, separated by spaces, that one rule is for.
struct RuleRow {
  std::string_view operators;
  Rule rule;
};
using RuleRows = std::span<const RuleRow>;

RuleRows elementwiseRules();
RuleRows reshapingRules();
RuleRows indexingRules();
RuleRows imageRules();
RuleRows layerRules();
RuleRows transformerRules();
RuleRows signalRules();
RuleRows sequenceRules();

}  // namespace graphmatch::onnx::inference
