#include "frameworks/onnx/dialect/semantics.h"

#include "analysis/graph_facts.h"
#include "analysis/operators.h"
#include "base/status.h"
#include "frameworks/onnx/dialect/call_checks.h"
#include "frameworks/onnx/dialect/dtype.h"
#include "frameworks/onnx/dialect/function_attributes.h"
#include "frameworks/onnx/dialect/functions.h"
#include "frameworks/onnx/dialect/kernels/table.h"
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

  Kernel kernelFor(std::string_view op) const override { return compute::onnx::kernelFor(op); }
  bool disguisesConstant(const Node& node) const override { return node.op() == "Sqrt"; }

  std::string_view attributeReferredTo(const Term& term, const Model& model) const override {
    const auto* attributes = model.envelope<FunctionAttributes>();
    if (!attributes || !term.is(Term::Kind::Opaque)) return {};
    const auto found = attributes->references.find(term.text());
    return found == attributes->references.end() ? std::string_view() : found->second;
  }

  std::span<const Argument> defaultsOf(const Graph& function) const override {
    const auto* attributes = function.model().envelope<FunctionAttributes>();
    if (!attributes || !attributes->defaults.contains(function.name())) return {};
    return attributes->defaults.at(function.name());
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
