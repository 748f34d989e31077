#include "frameworks/onnx/dialect/opsets.h"

#include <deque>

#include "base/failure.h"
#include "base/log.h"
#include "base/string_map.h"
#include "dialect/signature.h"
#include "frameworks/onnx/dialect/inference/rules.h"
#include "frameworks/onnx/dialect/opset_steps.h"
#include "frameworks/onnx/dialect/raised_call.h"

namespace graphmatch::onnx {
namespace {

constexpr int64_t kOldestOpset = 7;
constexpr int64_t kNewestOpset = 27;
constexpr int64_t kNewestOpsetOfRuntime = 26;

/// Fails unless the opset has the operator with all its attributes, or the operator does not depend on the opset.
void checkAgainstSignature(const RaisedCall& call, const ModelInfo& raised) {
  const Signature* signature = builtinSignature(raised, call.op());
  if (!signature && inference::ruleOutsideOpset(call.op())) return;
  if (!signature) fail("that opset lacks the operator");
  for (const Argument& attribute : call.attributes()) {
    const std::optional<size_t> index = signature->find(attribute.name);
    if (!index || !signature->parameters[*index].attribute)
      fail("that opset lacks its attribute ", quote(attribute.name));
  }
}

void convertAll(Model& model, int64_t from, int64_t opset) {
  ModelInfo raised = model.info();
  raised.opsets[""] = opset;
  ViewSet functions;
  for (const Graph* function : model.functions()) functions.insert(function->name());
  std::deque<RaisedCall> calls;
  for (const Graph* graph : model.graphs()) {
    for (Node* node : graph->nodes()) {
      if (node->op().find('.') != std::string_view::npos || node->body() || functions.contains(node->op())) continue;
      const auto place = [&] {
        return cat("cannot raise ", printable(node->op()), ' ', quote(node->label()), " to opset ", opset);
      };
      RaisedCall& call = calls.emplace_back(*node, opset);
      inContext(place, [&] {
        applyOpsetSteps(call, from);
        checkAgainstSignature(call, raised);
      });
    }
  }
  // Nothing can fail from here on.
  for (auto call = calls.rbegin(); call != calls.rend(); ++call) call->commit();
  model.info() = std::move(raised);
}

}  // namespace

absl::Status raiseOpset(Model& model, int64_t opset) {
  if (opset > kNewestOpset) return invalid("the newest known opset is ", kNewestOpset, ", not ", opset);
  // A model that imports only other domains has no operator to convert.
  const auto stated = model.info().opsets.find("");
  const int64_t from = stated == model.info().opsets.end() ? opset : stated->second;
  if (opset < from) return invalid("the model has opset ", from, ", which cannot be lowered to ", opset);
  if (opset == from) return absl::OkStatus();
  if (from < kOldestOpset)
    return invalid("the model has opset ", from, ", and only ", kOldestOpset, " and later can be raised");
  return guarded([&] {
    convertAll(model, from, opset);
    if (opset > kNewestOpsetOfRuntime) warn("ONNX Runtime 1.26 loads no opset above ", kNewestOpsetOfRuntime);
    return absl::OkStatus();
  });
}

}  // namespace graphmatch::onnx
