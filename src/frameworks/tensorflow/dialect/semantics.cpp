#include "frameworks/tensorflow/dialect/semantics.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/failure.h"
#include "base/word_list.h"
#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/dialect/control_flow.h"
#include "frameworks/tensorflow/dialect/dtypes.h"
#include "frameworks/tensorflow/dialect/edit_checks.h"
#include "frameworks/tensorflow/dialect/file_facts.h"
#include "frameworks/tensorflow/dialect/kernels/table.h"
#include "frameworks/tensorflow/dialect/types.h"
#include "frameworks/tensorflow/dialect/variables.h"
#include "ir/contents.h"
#include "ir/waiting.h"
#include "typing/refinement.h"

namespace graphmatch::tensorflow {
namespace {

constexpr OperatorKinds kOperatorKinds = {
    .products = "Conv?D* Depthwise* *MatMul* Einsum",
    .reductions = "*Pool *Pool3D *BatchNorm* *Softmax LRN Sum Mean Prod Max Min All Any Arg* TopK*",
    .movements =
        "Reshape Squeeze ExpandDims Transpose Concat* Split* *Slice Gather* Pack Unpack Tile Pad* MirrorPad "
        "Resize* *ToSpace* SpaceTo* Shape Size",
    .elementwise = "BiasAdd",
};

constexpr DialectTraits kTraits = {
    .dialect = Dialect::Tensorflow,
    .name = "tensorflow",
    .framework = "TensorFlow",
    .hasMutableTensors = false,
    .hasControlEdges = true,
    .nodeNames = NodeNames::Optional,
    .storesAttributesOnly = true,
    .isChannelsLast = true,
    .copyOperator = "Identity",
    .floatArguments = DType::F32,
    .outputKeys = OutputKeys::Names,
    .constantOperator = "Const",
    .operatorKinds = kOperatorKinds,
};

class TensorflowNames final : public OperatorNames {
 public:
  /// A custom operator needs no namespace. But none is in small letters alone, so such a name is a mistake.
  bool isReserved(std::string_view name) const override {
    const auto isSmall = [](char c) { return absl::ascii_islower(c); };
    return std::ranges::all_of(name, isSmall) || isBuiltinOperator(Dialect::Tensorflow, name);
  }
};

const Graph* functionInAttribute(const Node& node, std::string_view name) {
  const Term* given = node.argument(name);
  const std::vector<Graph*>& functions = node.graph().model().functions();
  const auto found = std::ranges::find(functions, given ? given->text() : "", &Graph::name);
  return found == functions.end() ? nullptr : *found;
}

/// Handles with one shared name are the same variable, so making one is pure. Any other handle makes a new variable.
void namedHandleIsPure(const Node& node, Operators& /*operators*/, Effects& effects) {
  constexpr std::string_view kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";
  const Term* name = node.argument("shared_name");
  if (!name || name->text().empty() || name->text() == kAnonymous) return;
  effects.random = false;
  effects.stateful = false;
  effects.observable = false;
}

class TensorflowSemantics final : public Semantics {
 public:
  using Semantics::Semantics;

  /// A function does what its nodes do.
  Effects assumedEffects(const Node& node) const override {
    const auto* facts = node.graph().model().envelope<FileFacts>();
    return facts && facts->functions.contains(node.op()) ? Effects() : Semantics::assumedEffects(node);
  }

  EffectsRule effectsRuleFor(std::string_view op) const override {
    return op == "VarHandleOp" ? namedHandleIsPure : nullptr;
  }

  /// Add commutes, except on strings, which it joins.
  bool commutes(const Node& node) const override {
    const DType dtype = node.op() == "Add" && !node.results().empty() ? node.result()->type().dtype : DType::Unknown;
    return dtype != DType::Unknown && dtype != DType::String;
  }

  bool isBookkeeping(const Node& node) const override { return isLooseEnd(node); }

  /// A condition that is no scalar holds unless it is empty.
  std::optional<Branches> branchesOf(const Node& node) const override {
    if (node.op() != "If" && node.op() != "StatelessIf") return std::nullopt;
    const std::span<Value* const> operands = readOperandsOf(node);
    if (operands.empty() || operands[0]->type().shape != Shape()) return std::nullopt;
    const Graph* ifTrue = functionInAttribute(node, "then_branch");
    const Graph* ifFalse = functionInAttribute(node, "else_branch");
    if (!ifTrue || !ifFalse) return std::nullopt;
    return Branches{Term::value(operands[0]), ifTrue, ifFalse, operands.subspan(1)};
  }

  bool quantises(const Node& node) const override {
    return node.op().starts_with("FakeQuant") || node.op().starts_with("Quantize") || node.op() == "Dequantize";
  }

  std::string_view calleeOf(const Node& node) const override { return tensorflow::calleeOf(node); }
  std::vector<std::string_view> functionsNamedBy(const Node& node) const override {
    return tensorflow::functionsNamedBy(node);
  }
  bool steers(const Node& node) const override {
    return steeringOf(node.op()) != Steering::None || runsFunctions(node);
  }
  bool mayBeFed(const Value& value) const override { return tensorflow::mayBeFed(value); }

  SizeContents refineTypes(Model& model) const override { return refineTensorflowTypes(model); }
  bool dependsOnData(const Dim& size) const override { return typing::mentionsMadeUpSize(size); }

  absl::StatusOr<std::vector<Type>> inferResults(const Node& node, Operators& operators) const override {
    return guarded([&]() -> absl::StatusOr<std::vector<Type>> { return inferNewResults(node, operators); });
  }

  Kernel kernelFor(std::string_view op) const override { return compute::tensorflow::kernelFor(op); }

  Value* draftSizes(std::span<const SizeSource> sizes, bool isScalar, CallBuilder& build) const override {
    const auto pick = [&](const SizeSource& size) {
      const Argument wide = Argument::keyword("out_type", Term::dtype(DType::I64));
      Value* shape = build("Shape", {Argument::positional(size.holder), wide});
      return build("Gather", {Argument::positional(shape), Argument::positional(Term::integer(size.axisOrNumber))});
    };
    if (isScalar) return pick(sizes[0]);
    std::vector<Argument> parts;
    for (const SizeSource& size : sizes)
      parts.push_back(Argument::positional(size.holder ? Term::value(pick(size)) : Term::integer(size.axisOrNumber)));
    return build.build("Pack", parts);
  }

  absl::StatusOr<WeightForm> weightOf(const Tensor& content, std::string_view key, Model& model) const override {
    if (!codeOfType(content.type())) return invalid("TensorFlow has no tensors of ", nameOf(content.dtype));
    return Semantics::weightOf(content, key, model);
  }

  bool hasEntryPoints(const ModelInfo& model) const override { return model.format == Format::SavedModel; }
  size_t freezeState(Model& model) const override { return freezeVariables(model).frozen; }

  absl::StatusOr<std::vector<Retyping>> admit(const Substitution& substitution, GraphFacts& facts) const override {
    GM_RETURN_IF_ERROR(checkReplacement(substitution, facts.operators()));
    return std::vector<Retyping>();
  }

  absl::Status admitInlined(const Substitution& substitution, GraphFacts& facts) const override {
    return checkInlining(substitution, facts.operators());
  }

  absl::Status checkRegion(const RegionBorder& region, GraphFacts& facts) const override {
    return checkRegionBorder(region, facts.operators());
  }

  size_t zoneOf(const Node& call, GraphFacts& facts) const override {
    return std::hash<const Context*>()(facts.operators().notes<Contexts>().after(call));
  }

  absl::Status checkAsInput(const Value& value) const override {
    if (value.type().isTensor() && codeOfType(value.type())) return absl::OkStatus();
    return invalid(quote(value.name()), " is ", printable(value.type().toString()), ", which a caller cannot feed");
  }

  absl::Status checkAsOutput(const Value& value) const override {
    if (value.type().kind != Type::Kind::Other) return absl::OkStatus();
    return invalid(quote(value.name()), " is a ", printable(value.type().description), ", which a caller cannot fetch");
  }

  absl::Status rename(Value& value, std::string_view name) const override {
    if (legalName(name) != name) return invalid("TensorFlow needs a name such as ", quote(legalName(name)));
    Graph& graph = value.producer()->graph();
    // The writer gives an output a node of its own if need be.
    if (value.index() > 0 && isOutputOfModel(value)) return Semantics::rename(value, name);
    if (value.index() > 0) return invalid(quote(value.name()), " is called after its node; rename that");
    for (Value* result : value.producer()->results())
      graph.setName(result, result == &value ? std::string(name) : cat(name, ':', result->index()));
    return absl::OkStatus();
  }

  absl::Status checkNewContent(const Value& weight) const override {
    if (!isVariable(weight)) return absl::OkStatus();
    return invalid(quote(weight.name()), " is a variable of the checkpoint; first convert the model to a .pb");
  }

  absl::Status strip(Value& holder) const override {
    GM_RETURN_IF_ERROR(checkNewContent(holder));
    setStoredTensor(holder, repeatedZeroLike(*holder.stored().tensor));
    return absl::OkStatus();
  }
};

}  // namespace

const Semantics& semantics() {
  static const TensorflowNames names;
  static const TensorflowSemantics instance(kTraits, names);
  return instance;
}

}  // namespace graphmatch::tensorflow
