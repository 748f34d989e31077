#include "frameworks/onnx/dialect/runtime_limits.h"

#include <algorithm>
#include <optional>
#include <string_view>

#include "base/log.h"
#include "base/word_list.h"
#include "dialect/signature.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::onnx {
namespace {

// In a function, ONNX Runtime 1.26 fills in no default attribute, takes no dtype from a signature, and forgives no
// fault of an operator's own type inference. These are the operators that failed when each was tried there.
constexpr std::string_view kNotInferredInFunctions =
    "com.microsoft.ConvTransposeWithDynamicPads com.microsoft.DequantizeBFP com.microsoft.QAttention "
    "com.microsoft.QEmbedLayerNormalization com.microsoft.QLinearConcat com.microsoft.RemovePadding "
    "com.microsoft.UnfoldTensor";
constexpr std::string_view kOnlyFirstResultInferred =
    "com.microsoft.DecoderMaskedMultiHeadAttention com.microsoft.MultiHeadAttention";

// It has kernels there that the signature table does not list.
constexpr std::string_view kInternalDomains = "com.microsoft.nchwc com.ms.internal.nhwc";

bool isOutsideOpset(const Node& node) {
  const Model& model = node.graph().model();
  if (node.op().find('.') != std::string_view::npos || builtinSignature(model.info(), node.op())) return false;
  return std::none_of(model.functions().begin(), model.functions().end(),
                      [&](const Graph* function) { return function->name() == node.op(); });
}

bool hasFurtherResults(const Node& node) {
  return std::any_of(node.results().begin(), node.results().end(), [](const Value* result) {
    return result->index() > 0 && result->type().kind != Type::Kind::None;
  });
}

std::optional<std::string_view> objectionInFunction(const Node& node) {
  if (node.body()) return std::nullopt;
  if (bindsGraphsByName(node)) return "it renames the inputs of the node's graphs";
  if (isOutsideOpset(node)) return "the model's opset lacks that operator";
  const bool failsInference = isAmong(node.op(), kNotInferredInFunctions) ||
                              (isAmong(node.op(), kOnlyFirstResultInferred) && hasFurtherResults(node)) ||
                              (node.op() == "MeanVarianceNormalization" && !node.argument("axes"));
  if (failsInference) return "it cannot infer the node's types there";
  return std::nullopt;
}

void warnOfName(const Node& merged) {
  const std::string_view op = merged.op();
  const std::string_view domain = op.substr(0, op.rfind('.'));
  if (op.ends_with(".Constant")) {
    warn("ONNX Runtime takes any operator called Constant for ONNX's own, and will not load ", quote(merged.label()),
         "; choose another name");
  } else if (isAmong(domain, kInternalDomains)) {
    warn("ONNX Runtime keeps the domain of ", quote(merged.label()), ", ", domain,
         ", for its own kernels; choose another domain");
  } else if (!builtinSignatures(Dialect::Onnx, op).empty()) {
    warn("ONNX Runtime may run its own ", printable(op), " for ", quote(merged.label()),
         ", and not the merged nodes; choose another name, unless the two compute the same");
  } else if (domain.starts_with("ai.onnx.")) {
    warn("ONNX Runtime loads no function in ONNX's own domains, as that of ", quote(merged.label()),
         " is; choose another domain");
  }
}

}  // namespace

bool bindsGraphsByName(const Node& node) {
  return node.hasSubgraphs() && !node.body() && !isAmong(node.op(), "If Loop Scan SequenceMap");
}

void warnIfUnfitAsFunction(const Node& merged) {
  warnOfName(merged);
  for (const Graph* graph : graphsWithin(*merged.body(), /*withBodies=*/false)) {
    for (const Node* node : graph->nodes()) {
      const std::optional<std::string_view> objection = objectionInFunction(*node);
      if (!objection) continue;
      return warn("ONNX Runtime may not load the function of ", quote(merged.label()), ", which holds the ",
                  printable(node->op()), ' ', quote(node->label()), ": ", *objection,
                  "; leave that node out, unless your runtime implements ", printable(merged.op()), " itself");
    }
  }
}

}  // namespace graphmatch::onnx
