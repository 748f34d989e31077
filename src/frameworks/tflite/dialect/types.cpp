#include "frameworks/tflite/dialect/types.h"

#include <algorithm>

#include "base/failure.h"
#include "base/word_list.h"
#include "dialect/binding.h"
#include "dialect/broadcast.h"
#include "frameworks/tflite/dialect/new_calls.h"
#include "frameworks/tflite/dialect/semantics.h"
#include "frameworks/tflite/dialect/typed_call.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::tflite {
namespace {

constexpr std::string_view kMadeUpPrefix = "unk";

// Inference has no rule for these, and the sizes that they give depend on the numbers that they get.
constexpr std::string_view kSizedByData =
    "DILATE EMBEDDING_LOOKUP_SPARSE MULTINOMIAL NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 RFFT2D SEGMENT_SUM "
    "SKIP_GRAM SPARSE_TO_DENSE UNIQUE UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD "
    "UNSORTED_SEGMENT_SUM READ_VARIABLE WHERE";

std::vector<Sizes> broadcastOperands(const TypedCall& call) {
  Sizes whole;
  for (const Value* operand : call.node().operands()) {
    Broadcast both = broadcastTogether(whole, TypedCall::sizesOf(*operand));
    if (both.clash) fail("the sizes ", both.clash->first, " and ", both.clash->second, " do not broadcast");
    whole = std::move(both.sizes);
  }
  return {whole};
}

SizeRule sizeRuleFor(const Signature& signature) {
  static const ViewMap<SizeRule> rules = [] {
    ViewMap<SizeRule> all = indexByWords<SizeRule>(sizeRulesOfLayers());
    all.merge(indexByWords<SizeRule>(sizeRulesOfMoves()));
    return all;
  }();
  if (signature.pointwise) return broadcastOperands;
  const auto found = rules.find(signature.op);
  return found == rules.end() ? nullptr : found->second;
}

Shape shapeOf(const Sizes& sizes) {
  if (sizes.size() > limits::kRank) fail("it gives ", sizes.size(), " axes");
  Shape shape;
  for (const Size& size : sizes) {
    if (size.number().value_or(0) < 0) fail("it gives a size of ", numberOf(size));
    shape.push_back(size.toDim());
  }
  return shape;
}

/// For each result, or none if they are unknown.
absl::StatusOr<std::vector<Shape>> shapesOfResults(const Node& node, Operators& operators,
                                                   const SizeContents& contents) {
  const Signature* signature = operators.signatureOf(node);
  const SizeRule rule = signature && !node.argument(kUnknownOptions) ? sizeRuleFor(*signature) : nullptr;
  std::vector<Shape> shapes;
  if (!rule || node.results().empty()) return shapes;
  const absl::Status status = guarded([&] {
    const std::vector<Sizes> sizes = rule(TypedCall(node, operators, contents));
    for (size_t i = 0; i < node.results().size(); ++i) shapes.push_back(shapeOf(sizes[i % sizes.size()]));
    return absl::OkStatus();
  });
  if (absl::IsFailedPrecondition(status)) return std::vector<Shape>();
  GM_RETURN_IF_ERROR(status);
  return shapes;
}

/// The first operand whose parameter has the type variable `name`; or null.
const Value* operandOfType(const Node& node, const Signature& signature, std::string_view name) {
  const Binding binding = bindArguments(signature, node.arguments());
  for (size_t i = 0; i < signature.parameters.size() && !name.empty(); ++i) {
    if (signature.parameters[i].typeVariable != name) continue;
    const Argument* given = binding.variadic.empty() ? binding.given[i] : binding.variadic[0];
    if (given && given->term.asValue()) return given->term.asValue();
  }
  return nullptr;
}

/// Without the shape.
Type elementsOfResult(const Node& node, size_t index, const Signature& signature, Operators& operators) {
  const std::string& variable = signature.results[std::min(index, signature.results.size() - 1)].typeVariable;
  Type type = Type::tensor(dtypeNamed(variable).value_or(DType::Unknown), std::nullopt);
  if (const Value* operand = operandOfType(node, signature, variable)) {
    type.dtype = operand->type().dtype;
    const std::shared_ptr<const Quantisation>& quantisation = operand->type().quantisation;
    if (quantisation && quantisation->isPerTensor() && copiesIntegers(node)) type.quantisation = quantisation;
  }
  for (const Term* option : {operators.argumentOf(node, "output_type"), operators.argumentOf(node, "out_type"),
                             node.argument("out_data_type")}) {
    if (option) type.dtype = dtypeNamed(option->text()).value_or(DType::Unknown);
  }
  return type;
}

class Refiner {
 public:
  Refiner(Model& model, ValueSet doubted) : model_(model), operators_(model), doubted_(std::move(doubted)) {}

  SizeContents refine() {
    std::vector<Graph*> entryPoints = model_.functions();
    entryPoints.insert(entryPoints.begin(), &model_.graph());
    for (Graph* graph : entryPoints) {
      for (Value* input : graph->inputs()) nameOpenSizes(*input);
      refineCalls(*graph);
    }
    return std::move(contents_);
  }

 private:
  void nameOpenSizes(Value& input) {
    std::optional<Shape> shape = input.type().shape;
    if (!shape) return;
    for (Dim& dim : *shape) {
      if (!dim.isKnown()) dim = Dim::symbolic(freeSymbol());
    }
    setShape(input, *shape);
  }

  std::string freeSymbol() {
    if (takenSymbols_.empty()) {
      for (size_t id = 0; id < model_.valueIdLimit(); ++id) {
        for (const Dim& dim : model_.valueWithId(id)->type().shape.value_or(Shape()))
          takenSymbols_.insert(dim.expression());
      }
    }
    while (takenSymbols_.contains(cat('s', symbolCount_))) ++symbolCount_;
    return *takenSymbols_.insert(cat('s', symbolCount_)).first;
  }

  static void setShape(Value& value, const Shape& shape) {
    if (value.type().shape == shape) return;
    Type type = value.type();
    type.shape = shape;
    value.producer()->graph().setType(&value, type);
  }

  /// The interpreter works sizes out as inference does, so the file's count only where that says less.
  static void learn(Value& value, const std::optional<Shape>& inferred) {
    const std::optional<Shape>& stated = value.type().shape;
    if (!value.type().isTensor() || (!stated && !inferred)) return;
    Shape shape = inferred ? *inferred : *stated;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      Dim& dim = shape[axis];
      const Dim old = stated && stated->size() == shape.size() ? (*stated)[axis] : Dim();
      if (!dim.isKnown() || (old.isStatic() && mentionsMadeUpSize(dim))) dim = old;
      if (!dim.isKnown()) dim = Dim::symbolic(cat(kMadeUpPrefix, value.id(), '_', axis));
    }
    setShape(value, shape);
  }

  static void forgetSizes(Value& value) {
    if (value.type().shape) setShape(value, Shape(value.type().shape->size()));
  }

  /// For a call whose sizes inference does not know.
  bool maySizesVary(const Node& call) {
    const auto hasOpenSize = [](const Value* operand) {
      const Shape shape = operand->type().shape.value_or(Shape());
      return !std::all_of(shape.begin(), shape.end(), std::mem_fn(&Dim::isStatic));
    };
    const Signature* signature = operators_.signatureOf(call);
    return call.hasSubgraphs() || call.op().starts_with("Flex") || isAmong(call.op(), kSizedByData) ||
           (signature && sizeRuleFor(*signature)) ||
           std::any_of(call.operands().begin(), call.operands().end(), hasOpenSize);
  }

  void refineCalls(const Graph& graph) {
    for (const Node* node : graph.nodes()) {
      const std::vector<std::optional<Shape>> shapes = node->hasSubgraphs() ? refineOwner(*node) : shapesOf(*node);
      for (Value* result : node->results()) {
        if (doubted_.contains(result) && (!shapes.empty() || maySizesVary(*node))) forgetSizes(*result);
        learn(*result, result->index() < shapes.size() ? shapes[result->index()] : std::nullopt);
      }
      noteContent(*node);
    }
  }

  std::vector<std::optional<Shape>> shapesOf(const Node& node) {
    const std::vector<Shape> shapes = shapesOfResults(node, operators_, contents_).value_or(std::vector<Shape>());
    return {shapes.begin(), shapes.end()};
  }

  /// A body or a branch runs once on the owner's operands. The sizes in a loop may change with each iteration.
  std::vector<std::optional<Shape>> refineOwner(const Node& owner) {
    const bool isBranch = operators_.semantics().branchesOf(owner).has_value();
    const std::span<Value* const> passed = owner.operands().subspan(isBranch && !owner.operands().empty() ? 1 : 0);
    const bool runsOnce = isBranch || owner.body();
    for (const Graph* graph : owner.subgraphs()) {
      const std::vector<Value*> inputs = graph->inputs();
      for (size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i]->isWeight()) continue;
        if (doubted_.contains(inputs[i])) forgetSizes(*inputs[i]);
        learn(*inputs[i], runsOnce && i < passed.size() ? passed[i]->type().shape : std::nullopt);
      }
      refineCalls(*graph);
    }
    const std::span<Value* const> first = owner.subgraphs().front()->outputs();
    const std::span<Value* const> last = owner.subgraphs().back()->outputs();
    std::vector<std::optional<Shape>> shapes;
    for (size_t i = 0; runsOnce && i < std::min(first.size(), last.size()); ++i)
      shapes.push_back(first[i]->type().shape == last[i]->type().shape ? first[i]->type().shape : std::nullopt);
    return shapes;
  }

  void noteContent(const Node& node) {
    const auto holdsSizes = [&](const Value* operand) { return contents_.contains(operand); };
    const bool mayHoldSizes =
        isAmong(node.op(), "SHAPE RANK") || std::any_of(node.operands().begin(), node.operands().end(), holdsSizes);
    if (!mayHoldSizes || node.results().size() != 1 || node.argument(kUnknownOptions)) return;
    const Type& type = node.result()->type();
    if ((type.dtype != DType::I32 && type.dtype != DType::I64) || type.quantisation) return;
    guarded([&] {
      Sizes content = contentOfResult(TypedCall(node, operators_, contents_));
      const bool fits =
          content.size() <= limits::kRank && productOf(TypedCall::sizesOf(*node.result())).is(std::ssize(content));
      if (fits) contents_[node.result()] = std::move(content);
      return absl::OkStatus();
    }).IgnoreError();
  }

  Model& model_;
  Operators operators_;
  ValueSet doubted_;
  SizeContents contents_;
  StringSet takenSymbols_;
  size_t symbolCount_ = 0;
};

}  // namespace

std::vector<Type> inferTfliteResults(const Node& node, Operators& operators) {
  const Signature* signature = operators.signatureOf(node);
  if (!signature || signature->results.empty()) return {};
  const std::vector<Shape> shapes = orFail(shapesOfResults(node, operators, {}));
  std::vector<Type> types;
  for (size_t i = 0; i < node.results().size(); ++i) {
    Type type = elementsOfResult(node, i, *signature, operators);
    if (!shapes.empty()) type.shape = shapes[i];
    // It may be a resource.
    types.push_back(type.dtype == DType::Unknown && !type.shape ? Type() : type);
  }
  return types;
}

SizeContents refineTfliteTypes(Model& model, ValueSet doubted) { return Refiner(model, std::move(doubted)).refine(); }

bool mentionsMadeUpSize(const Dim& size) { return size.expression().find(kMadeUpPrefix) != std::string::npos; }

}  // namespace graphmatch::tflite
