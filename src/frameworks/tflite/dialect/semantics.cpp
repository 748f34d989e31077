#include "frameworks/tflite/dialect/semantics.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "analysis/graph_facts.h"
#include "base/failure.h"
#include "base/word_list.h"
#include "frameworks/tflite/dialect/kernels/table.h"
#include "frameworks/tflite/dialect/new_calls.h"
#include "frameworks/tflite/dialect/schema.h"
#include "frameworks/tflite/dialect/state.h"
#include "frameworks/tflite/dialect/types.h"
#include "typing/refinement.h"

namespace graphmatch::tflite {
namespace {

constexpr OperatorKinds kOperatorKinds = {
    .products = "*CONV* FULLY_CONNECTED BATCH_MATMUL *LSTM *RNN",
    .reductions = "*POOL_2D *NORMALIZATION *SOFTMAX REDUCE_* SUM MEAN ARG_* TOPK_V2",
    .movements =
        "RESHAPE SQUEEZE EXPAND_DIMS TRANSPOSE CONCATENATION SPLIT* *SLICE GATHER* *PACK TILE *PAD PADV2 "
        "RESIZE_* *SPACE* SHAPE",
    .elementwise = "*QUANTIZE",
};

constexpr DialectTraits kTraits = {
    .dialect = Dialect::Tflite,
    .name = "tflite",
    .framework = "TFLite",
    .nodeNames = NodeNames::Optional,
    .countsOmittedInputs = true,
    .storesAttributesOnly = true,
    .statesEveryType = true,
    .isChannelsLast = true,
    .floatArguments = DType::F32,
    .outputKeys = OutputKeys::Both,
    .operatorKinds = kOperatorKinds,
};

class TfliteNames final : public OperatorNames {
 public:
  /// A custom operator needs no namespace. But a name in capitals, or of small letters alone, means a builtin one.
  bool isReserved(std::string_view name) const override {
    const auto isOfBuiltin = [](char c) { return absl::ascii_isupper(c) || absl::ascii_isdigit(c) || c == '_'; };
    const auto isSmall = [](char c) { return absl::ascii_islower(c); };
    return std::all_of(name.begin(), name.end(), isOfBuiltin) || std::all_of(name.begin(), name.end(), isSmall);
  }

  bool isUnlisted(std::string_view name) const override { return codeOfBuiltin(name).has_value(); }
};

/// The basic kernel takes its states as the second and the fifth operand.
void basicLstmWritesStates(const Node& node, Operators& operators, Effects& effects) {
  const Term* kernel = operators.argumentOf(node, "kernel_type");
  if (kernel && kernel->text() != "FULL" && node.operands().size() > 4)
    effects.written = {node.operands()[1], node.operands()[4]};
}

class TfliteSemantics final : public Semantics {
 public:
  using Semantics::Semantics;

  /// No kernel may write to a constant or to another operator's result, but a graph's input may be a variable.
  Effects assumedEffects(const Node& node) const override {
    Effects effects{.random = true, .observable = true};
    for (Value* operand : node.operands()) {
      const bool isResource = operand->type().kind == Type::Kind::Other;
      if (isResource || (operand->role() != Role::Result && !operand->constant())) effects.written.push_back(operand);
      effects.stateful = effects.stateful || isResource;
    }
    return effects;
  }

  EffectsRule effectsRuleFor(std::string_view op) const override {
    return op == "LSTM" ? basicLstmWritesStates : nullptr;
  }

  bool commutes(const Node& node) const override { return node.op() == "ADD" || node.op() == "MUL"; }

  /// The reader puts the operands of an IF after its graphs.
  std::optional<SharedOperandsPlace> sharedOperandsOf(const Node& owner) const override {
    if (!branchesOf(owner)) return std::nullopt;
    return SharedOperandsPlace{.firstArgument = 3};
  }

  std::optional<Branches> branchesOf(const Node& node) const override {
    const std::span<const Argument> arguments = node.arguments();
    if (node.op() != "IF" || arguments.size() < 3) return std::nullopt;
    const auto isOperand = [](const Argument& argument) { return argument.term.asValue() != nullptr; };
    if (!std::all_of(arguments.begin() + 3, arguments.end(), isOperand)) return std::nullopt;
    const Graph* ifTrue = arguments[1].name == "then_subgraph_index" ? arguments[1].term.asGraph() : nullptr;
    const Graph* ifFalse = arguments[2].term.asGraph();
    if (!ifTrue || !ifFalse) return std::nullopt;
    return Branches{arguments[0].term, ifTrue, ifFalse};
  }

  bool quantises(const Node& node) const override {
    return isAmong(node.op(), "QUANTIZE DEQUANTIZE FAKE_QUANT DENSIFY");
  }

  SizeContents refineTypes(Model& model) const override { return refineTfliteTypes(model); }
  bool dependsOnData(const Dim& size) const override { return typing::mentionsMadeUpSize(size); }

  absl::StatusOr<std::vector<Type>> inferResults(const Node& node, Operators& operators) const override {
    return guarded([&]() -> absl::StatusOr<std::vector<Type>> {
      checkNewCall(node, operators);
      return inferTfliteResults(node, operators);
    });
  }

  Kernel kernelFor(std::string_view op) const override { return compute::tflite::kernelFor(op); }

  /// A float16 model has even its plain numbers behind such a call.
  bool disguisesConstant(const Node& node) const override {
    return node.op() == "DEQUANTIZE" && node.operands().size() == 1 && node.operands()[0]->type().dtype == DType::F16 &&
           node.operands()[0]->constant() && node.operands()[0]->constant()->elementCount() == 1;
  }

  Value* draftSizes(std::span<const SizeSource> sizes, bool isScalar, CallBuilder& build) const override {
    return draftSizeCalls(sizes, isScalar, build);
  }

  absl::Status respell(Node& draft) const override {
    fillInCounts(draft);
    return absl::OkStatus();
  }

  absl::StatusOr<WeightForm> weightOf(const Tensor& content, std::string_view key, Model& model) const override {
    if (!codeOfType(content.type())) return invalid("a .tflite has no tensors of ", nameOf(content.dtype));
    return Semantics::weightOf(content, key, model);
  }

  bool hasEntryPoints(const ModelInfo& /*model*/) const override { return true; }

  size_t freezeState(Model& model) const override { return freezeVariables(model); }

  absl::StatusOr<std::vector<Retyping>> admit(const Substitution& substitution, GraphFacts& facts) const override {
    GM_RETURN_IF_ERROR(checkQuantisationsAreStated(substitution, facts.operators()));
    return std::vector<Retyping>();
  }

  absl::Status checkRegion(const RegionBorder& region, GraphFacts& /*facts*/) const override {
    if (!region.becomesCall || !region.inputs.empty()) return absl::OkStatus();
    return invalid("the interpreter needs a composite to have an operand; merge a larger region");
  }

  absl::Status checkAsInput(const Value& value) const override {
    if (value.type().isTensor() && value.type().shape) return absl::OkStatus();
    return invalid(quote(value.name()), " is ", printable(value.type().toString()), ", and an input needs a shape");
  }

  absl::Status checkAsOutput(const Value& value) const override {
    if (value.type().isTensor()) return absl::OkStatus();
    return invalid(quote(value.name()), " is a ", printable(value.type().description), ", which a model cannot return");
  }

  std::string_view howToReachFunction() const override { return "make its signature the main graph with --model"; }

  void dropAfterCut(Model& model) const override { dropOtherEntryPoints(model); }

  absl::Status checkNewContent(const Value& weight) const override {
    if (weight.type().layout.empty() && weight.stored().tensor->storage) return absl::OkStatus();
    return invalid(quote(weight.name()), " is sparse or has its data elsewhere, and cannot be replaced");
  }
};

}  // namespace

const Semantics& semantics() {
  static const TfliteNames names;
  static const TfliteSemantics instance(kTraits, names);
  return instance;
}

}  // namespace graphmatch::tflite
