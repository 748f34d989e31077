#include "frameworks/torch/dialect/semantics.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/word_list.h"
#include "frameworks/torch/dialect/autocast.h"
#include "frameworks/torch/dialect/boundary_checks.h"
#include "frameworks/torch/dialect/effects.h"
#include "frameworks/torch/dialect/gradients.h"
#include "frameworks/torch/dialect/kernels/table.h"
#include "frameworks/torch/dialect/lazy_views.h"
#include "frameworks/torch/dialect/names.h"
#include "frameworks/torch/dialect/python_names.h"
#include "frameworks/torch/dialect/refit.h"
#include "frameworks/torch/dialect/stride_checks.h"
#include "frameworks/torch/dialect/types.h"
#include "frameworks/torch/dialect/weight_keys.h"
#include "ir/contents.h"

namespace graphmatch::aten {
namespace {

constexpr OperatorKinds kOperatorKinds = {
    .products =
        "conv?d conv_* *convolution linear bilinear matmul mm bmm addmm baddbmm einsum *attention* lstm gru "
        "rnn_*",
    .reductions = "*norm *_norm_* *pool* *softmax sum mean prod amax amin argmax argmin var* std* any all cumsum topk",
    .movements =
        "cat stack index index_select gather embedding *pad* repeat* roll flip *scatter upsample_* pixel_* "
        "sym_size",
    .elementwise = "*dropout hardswish* hardsigmoid* hardtanh* leaky_relu* prelu",
};

constexpr DialectTraits kTraits = {
    .dialect = Dialect::Aten,
    .name = "aten",
    .framework = "PyTorch",
    .nodeNames = NodeNames::OfResult,
    .namesEveryArgument = true,
    .hasScalarValues = true,
    .hasListResults = true,
    .hasNestedWeights = false,
    .tiesWeights = true,
    .copyOperator = "aten.alias.default",
    .returnedRole = "loss_output",
    .telltalePrefix = "aten.",
    .hostCallPrefix = "torch.ops.",
    .hostLiteralPrefix = "torch.",
    .shownEnumPrefix = "torch.",
    .hasDottedModules = true,
    .operatorKinds = kOperatorKinds,
};

Argument named(std::string_view name, const Term& term) { return {name, Passing::Named, term}; }

/// The name of a weight's placeholder, which is a Python identifier.
std::string placeholderFor(std::string_view key) {
  std::string name = cat("p_", key);
  const auto isForbidden = [](char c) { return !absl::ascii_isalnum(c); };
  std::replace_if(name.begin(), name.end(), isForbidden, '_');
  return name;
}

class AtenSemantics final : public Semantics {
 public:
  using Semantics::Semantics;

  Effects assumedEffects(const Node& node) const override { return aten::assumedEffects(node); }
  EffectsRule effectsRuleFor(std::string_view op) const override { return aten::effectsRuleFor(op); }

  std::optional<std::string_view> weightUpdatedBy(const Argument& output) const override {
    for (const std::string_view role : {"buffer_mutation:", "parameter_mutation:"}) {
      if (output.name.starts_with(role)) return output.name.substr(role.size());
    }
    return std::nullopt;
  }

  bool isBookkeeping(const Node& node) const override {
    if (node.hasSubgraphs()) return false;
    const std::string_view name = atenName(node.op());
    if (name.starts_with("_assert_") || name.starts_with("sym_constrain_range")) return true;
    const bool givesNumber = node.results().size() == 1 && node.result()->type().isScalar();
    return givesNumber && (!name.empty() || isPythonCallable(node.op()));
  }

  std::optional<SharedOperandsPlace> sharedOperandsOf(const Node& owner) const override {
    const std::span<const Argument> arguments = owner.arguments();
    const std::string_view name = owner.op().substr(owner.op().rfind('.') + 1);
    if (isAmong(name, "wrap_with_autocast wrap_with_set_grad_enabled")) {
      const auto isGraph = [](const Argument& argument) { return argument.term.asGraph() != nullptr; };
      const auto graph = std::find_if(arguments.begin(), arguments.end(), isGraph);
      if (graph == arguments.end()) return std::nullopt;
      return SharedOperandsPlace{static_cast<size_t>(graph - arguments.begin()) + 1, false, graph->passing};
    }
    const size_t fewestArguments = name == "map_impl" ? 3 : 4;
    if (!isAmong(name, "cond while_loop map_impl scan") || arguments.size() < fewestArguments) return std::nullopt;
    if (!arguments.back().term.is(Term::Kind::List)) return std::nullopt;
    return SharedOperandsPlace{.firstArgument = arguments.size() - 1, .inList = true};
  }

  std::optional<Branches> branchesOf(const Node& node) const override {
    const std::span<const Argument> arguments = node.arguments();
    if (node.op() != "higher_order.cond" || arguments.size() != 4) return std::nullopt;
    const Branches branches{arguments[0].term, arguments[1].term.asGraph(), arguments[2].term.asGraph()};
    return branches.ifTrue && branches.ifFalse ? std::optional(branches) : std::nullopt;
  }

  bool quantises(const Node& node) const override { return node.op().find("quantize") != std::string_view::npos; }

  absl::StatusOr<std::vector<Type>> inferResults(const Node& node, Operators& operators) const override {
    return aten::inferResults(node, operators);
  }

  Kernel kernelFor(std::string_view op) const override { return compute::aten::kernelFor(op); }

  bool disguisesConstant(const Node& node) const override {
    return isAmong(atenName(node.op()), node.operands().empty() ? "full scalar_tensor" : "sqrt");
  }

  bool takesNumber(const Signature& signature, const Parameter& parameter) const override {
    return parameter.name == "other" && isAmong(atenName(signature.op), "add add_ sub sub_ mul mul_ div div_");
  }

  /// Python sees an enumerator in a schema as c10's number for it.
  Term shownDefault(const Term& value) const override {
    constexpr int64_t kLong = 4;
    constexpr int64_t kContiguous = 0;
    if (value == Term::dtype(DType::I64)) return Term::integer(kLong);
    if (value == Term::enumerator(Term::EnumKind::MemoryFormat, "contiguous_format")) return Term::integer(kContiguous);
    return value;
  }

  std::optional<CallForm> copyOf(Value* value) const override {
    if (!value->type().isTensor() && value->type().kind != Type::Kind::Unknown) return std::nullopt;
    return CallForm{traits().copyOperator, {named("self", Term::value(value))}};
  }

  std::optional<CallForm> snapshotOf(Value* value) const override {
    return CallForm{"aten.clone.default", {named("self", Term::value(value))}};
  }

  std::optional<CallForm> transposeOf(Value* value, const Term& axes) const override {
    return CallForm{"aten.permute.default", {named("self", Term::value(value)), named("dims", axes)}};
  }

  std::optional<CallForm> sizeOf(Value* value, int64_t axis) const override {
    return CallForm{"aten.sym_size.int", {named("self", Term::value(value)), named("dim", Term::integer(axis))}};
  }

  absl::StatusOr<WeightForm> weightOf(const Tensor& content, std::string_view key, Model& model) const override {
    WeightForm weight{model.freshName(placeholderFor(key)), Role::Parameter, content.type()};
    if (!isFloating(content.dtype)) weight.role = Role::Constant;
    setStrides(weight.type, rowMajor({content.dims.begin(), content.dims.end()}));
    return weight;
  }

  bool recordsAllTypes(const ModelInfo& model) const override { return model.format == Format::Pt2; }

  absl::StatusOr<std::vector<Retyping>> admit(const Substitution& substitution, GraphFacts& facts) const override {
    GM_RETURN_IF_ERROR(checkLazyViews(substitution, facts.operators()));
    GM_RETURN_IF_ERROR(checkGradients(substitution, facts));
    GM_RETURN_IF_ERROR(checkAutocast(substitution, facts.operators()));
    // Text keeps no strides, and nothing runs it.
    if (!recordsAllTypes(facts.operators().model().info())) return std::vector<Retyping>();
    return followStrides(substitution, facts);
  }

  absl::Status checkRegion(const RegionBorder& region, GraphFacts& facts) const override {
    if (!region.becomesCall || !recordsAllTypes(facts.operators().model().info())) return absl::OkStatus();
    return checkAsCustomOperator(region);
  }

  absl::Status checkAsInput(const Value& value) const override { return checkAsProgramInput(value); }

  absl::Status checkAsOutput(const Value& value) const override { return checkAsProgramOutput(value); }

  const Node* findStrideDependent(const Value& input, GraphFacts& facts) const override {
    if (!input.type().strides || isContiguous(input.type())) return nullptr;
    return aten::findStrideDependent(input, facts);
  }

  absl::Status rename(Value& value, std::string_view name) const override {
    if (isLegalName(name)) return Semantics::rename(value, name);
    return invalid("PyTorch needs a Python name that is no keyword or builtin, such as ", quote(legalName(name)));
  }

  absl::Status checkKey(const Value& weight, std::string_view key) const override {
    return checkWeightKey(weight, key);
  }

  absl::Status refit(Node& call, const Node& old, Operators& operators) const override {
    return recordsAllTypes(operators.model().info()) ? aten::refit(call, old, operators) : absl::OkStatus();
  }

  absl::Status checkNewContent(const Value& weight) const override {
    if (weight.type().layout.empty()) return absl::OkStatus();
    return invalid(quote(weight.stored().key), " is a ", weight.type().layout, " tensor, which cannot be replaced");
  }

  absl::Status strip(Value& holder) const override {
    GM_RETURN_IF_ERROR(checkNewContent(holder));
    // PyTorch cannot write to a tensor whose elements overlap.
    if (!holder.constant()) return invalid("the model writes to ", quote(holder.stored().key));
    setStoredTensor(holder, repeatedZeroLike(*holder.constant()));
    Type type = holder.type();
    type.strides = Shape(holder.constant()->dims.size(), 0);
    type.storageOffset = 0;
    holder.producer()->graph().setType(&holder, type);
    return absl::OkStatus();
  }
};

}  // namespace

const Semantics& semantics() {
  static const AtenSemantics instance(kTraits, operatorNames());
  return instance;
}

}  // namespace graphmatch::aten
