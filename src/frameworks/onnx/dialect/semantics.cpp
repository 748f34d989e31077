#include "frameworks/onnx/dialect/semantics.h"

#include <algorithm>

#include "analysis/graph_facts.h"
#include "analysis/operators.h"
#include "base/status.h"
#include "frameworks/onnx/dialect/axes.h"
#include "frameworks/onnx/dialect/call_checks.h"
#include "frameworks/onnx/dialect/dtype.h"
#include "frameworks/onnx/dialect/file_facts.h"
#include "frameworks/onnx/dialect/function_checks.h"
#include "frameworks/onnx/dialect/kernels/table.h"
#include "frameworks/onnx/dialect/opsets.h"
#include "frameworks/onnx/dialect/runtime_limits.h"
#include "frameworks/onnx/dialect/size_calls.h"
#include "frameworks/onnx/dialect/types.h"
#include "frameworks/onnx/dialect/zeros.h"

namespace graphmatch::onnx {
namespace {

constexpr OperatorKinds kOperatorKinds = {
    .products = "*Conv Conv* *MatMul* *Gemm Einsum *Attention LSTM GRU RNN",
    .reductions = "Reduce* *Pool *Normalization *Softmax LRN Arg* CumSum TopK",
    .movements =
        "Reshape Flatten Squeeze Unsqueeze Transpose Concat Split Slice Gather* Scatter* Expand Tile Pad "
        "Resize *ToSpace SpaceTo* Shape Size",
    .elementwise = "Dropout *uantizeLinear PRelu Clip *Gelu",
};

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
    .outputKeys = OutputKeys::Both,
    .constantOperator = "Constant",
    .showsOpsets = true,
    .defaultDomain = "ai.onnx",
    .shownEnumPrefix = "torch.",  // As in the views of a .pt2.
    .operatorKinds = kOperatorKinds,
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
    std::vector<Type> results = onnx::inferResults(node);
    if (!node.body() && !operators.functionOf(node)) GM_RETURN_IF_ERROR(checkNewCall(node, results));
    return results;
  }

  std::optional<Branches> branchesOf(const Node& node) const override {
    const Term* ifTrue = node.argument("then_branch");
    const Term* ifFalse = node.argument("else_branch");
    if (node.op() != "If" || !ifTrue || !ifFalse || !ifTrue->asGraph() || !ifFalse->asGraph()) return std::nullopt;
    return Branches{node.arguments()[0].term, ifTrue->asGraph(), ifFalse->asGraph()};
  }

  bool quantises(const Node& node) const override { return node.op().ends_with("uantizeLinear"); }

  SizeContents refineTypes(Model& model) const override { return onnx::refineTypes(model); }
  bool dependsOnData(const Dim& size) const override { return mentionsMadeUpSymbol(size.expression()); }

  Kernel kernelFor(std::string_view op) const override { return compute::onnx::kernelFor(op); }
  bool disguisesConstant(const Node& node) const override { return node.op() == "Sqrt"; }

  std::string_view attributeReferredTo(const Term& term, const Model& model) const override {
    const auto* file = model.envelope<FileFacts>();
    if (!file || !term.is(Term::Kind::Opaque)) return {};
    const auto found = file->references.find(term.text());
    return found == file->references.end() ? std::string_view() : found->second;
  }

  std::span<const Argument> defaultsOf(const Graph& function) const override {
    const auto* file = function.model().envelope<FileFacts>();
    if (!file || !file->defaults.contains(function.name())) return {};
    return file->defaults.at(function.name());
  }

  std::optional<DType> dtypeOfCode(int64_t code) const override { return onnx::dtypeOfCode(code); }
  std::optional<int64_t> codeOfDtype(DType dtype) const override { return onnx::codeOfDtype(dtype); }

  std::optional<CallForm> transposeOf(Value* value, const Term& axes) const override {
    return CallForm{"Transpose", {Argument::positional(value), Argument::keyword("perm", axes)}};
  }

  Value* draftSizes(std::span<const SizeSource> sizes, bool isScalar, CallBuilder& build) const override {
    return onnx::draftSizes(sizes, isScalar, build);
  }

  absl::Status raiseVersion(Model& model, int64_t version) const override { return raiseOpset(model, version); }

  bool mayFreeze(const Value& weight) const override {
    const auto* file = weight.producer()->graph().model().envelope<FileFacts>();
    return !file || std::count(file->trainingNames.begin(), file->trainingNames.end(), weight.stored().key) == 0;
  }

  absl::Status respell(Node& draft) const override { return countAxesFromFront(draft); }

  absl::StatusOr<std::vector<Retyping>> admit(const Substitution& substitution, GraphFacts& facts) const override {
    GM_RETURN_IF_ERROR(checkFunctionCalls(substitution, facts.operators()));
    return std::vector<Retyping>();
  }

  void warnOfMerged(const Node& merged) const override { warnIfUnfitAsFunction(merged); }

  /// The wire tag of a graph output leads to its old declaration, whose name the writer would keep. So the tag goes.
  absl::Status rename(Value& value, std::string_view name) const override {
    Graph& graph = value.producer()->graph();
    std::vector<Argument> outputs(graph.returnNode()->arguments().begin(), graph.returnNode()->arguments().end());
    for (Argument& output : outputs) {
      if (output.term.asValue() == &value) output.term = Term::value(&value);
    }
    graph.setArguments(graph.returnNode(), outputs);
    return Semantics::rename(value, name);
  }

  absl::Status strip(Value& holder) const override { return replaceByZeros(holder); }
};

}  // namespace

const Semantics& semantics() {
  static const OnnxNames names;
  static const OnnxSemantics instance(kTraits, names);
  return instance;
}

}  // namespace graphmatch::onnx
