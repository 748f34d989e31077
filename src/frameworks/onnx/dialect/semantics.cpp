#include "frameworks/onnx/dialect/semantics.h"

#include "analysis/graph_facts.h"
#include "analysis/operators.h"
#include "base/status.h"
#include "dialect/small_tensors.h"
#include "frameworks/onnx/dialect/call_checks.h"
#include "frameworks/onnx/dialect/dtype.h"
#include "frameworks/onnx/dialect/functions.h"
#include "frameworks/onnx/dialect/runtime.h"
#include "frameworks/onnx/dialect/types.h"

namespace graphmatch::onnx {
namespace {

// The standard defines a graph as a computation without side effects.
constexpr DialectTraits kTraits = {
    .dialect = Dialect::Onnx,
    .name = "onnx",
    .framework = "ONNX",
    .hasMutableTensors = false,
    .unknownOperatorsArePure = true,
    .countsOmittedInputs = true,
    .storesAttributesOnly = true,
    .copyOperator = "Identity",
    .floatArguments = DType::F32,
    .constantOperator = "Constant",
    .showsOpsets = true,
    .defaultDomain = "ai.onnx",
    .shownEnumPrefix = "torch.",  // As in the views of a .pt2.
};

class OnnxNames final : public OperatorNames {
 public:
  bool isReserved(std::string_view name) const override { return name.find('.') == std::string_view::npos; }
};

void drawsOnlyInTraining(const Node& node, Operators& operators, Effects& effects) {
  const Term* training = operators.argumentOf(node, "training_mode");
  effects.random = training && !training->isNone();
}

class OnnxSemantics final : public Semantics {
 public:
  using Semantics::Semantics;

  EffectsRule effectsRuleFor(std::string_view op) const override {
    return op == "Dropout" ? drawsOnlyInTraining : nullptr;
  }

  absl::StatusOr<std::vector<Type>> inferResults(const Node& node, Operators& operators) const override {
    std::vector<Type> results = inferOnnxResults(node);
    if (!node.body() && !operators.functionOf(node)) GM_RETURN_IF_ERROR(checkOnnxCall(node, results));
    return results;
  }

  std::optional<Tensor> evaluate(const Node& node, ConstantOf constantOf, Operators& /*operators*/) const override {
    if (node.op() != "Sqrt" || node.operands().size() != 1) return std::nullopt;
    return smallSquareRoot(constantOf(node.operands()[0]), node.result()->type().dtype);
  }

  std::optional<DType> dtypeOfCode(int64_t code) const override { return dtypeOfOnnx(code); }
  std::optional<int64_t> codeOfDtype(DType dtype) const override { return onnxCodeOf(dtype); }

  std::optional<CallForm> transposeOf(Value* value, const Term& axes) const override {
    return CallForm{"Transpose", {Argument::positional(value), Argument::keyword("perm", axes)}};
  }

  absl::Status respell(Node& draft) const override { return countAxesFromFront(draft); }

  absl::StatusOr<std::vector<Retyping>> admit(const Substitution& substitution, GraphFacts& facts) const override {
    GM_RETURN_IF_ERROR(checkFunctionCalls(substitution, facts.operators()));
    return std::vector<Retyping>();
  }

  void warnOfMerged(const Node& merged) const override { warnIfUnfitAsFunction(merged); }
};

}  // namespace

const Semantics& semantics() {
  static const OnnxNames names;
  static const OnnxSemantics instance(kTraits, names);
  return instance;
}

}  // namespace graphmatch::onnx
