#include "frameworks/tflite/dialect/types.h"

#include <algorithm>

#include "base/failure.h"
#include "base/word_list.h"
#include "dialect/binding.h"
#include "frameworks/tflite/dialect/new_calls.h"
#include "frameworks/tflite/dialect/semantics.h"
#include "frameworks/tflite/dialect/size_rules.h"
#include "typing/refinement.h"

namespace graphmatch::tflite {
namespace {

// Inference has no rule for these, and the sizes that they give depend on the numbers that they get.
constexpr std::string_view kSizedByData =
    "DILATE EMBEDDING_LOOKUP_SPARSE MULTINOMIAL NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 RFFT2D SEGMENT_SUM "
    "SKIP_GRAM SPARSE_TO_DENSE UNIQUE UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD "
    "UNSORTED_SEGMENT_SUM READ_VARIABLE WHERE";

/// A shape for each result. It is empty if they are unknown.
absl::StatusOr<std::vector<Shape>> shapesOfResults(const Node& node, Operators& operators,
                                                   const SizeContents& contents) {
  const Signature* signature = operators.signatureOf(node);
  if (!signature || node.argument(kUnknownOptions)) return std::vector<Shape>();
  return typing::shapesByRule(sizeRuleFor(*signature), {node, *signature, contents});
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

/// The type of one result, without its shape.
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
  Refiner(Model& model, ValueSet doubted)
      : model_(model), operators_(model), doubted_(std::move(doubted)), openSizes_(model) {}

  SizeContents refine() {
    std::vector<Graph*> entryPoints = model_.functions();
    entryPoints.insert(entryPoints.begin(), &model_.graph());
    for (Graph* graph : entryPoints) {
      for (Value* input : graph->inputs()) openSizes_.name(*input);
      refineCalls(*graph);
    }
    return std::move(contents_);
  }

 private:
  static void forgetSizes(Value& value) {
    if (value.type().shape) typing::setShape(value, Shape(value.type().shape->size()));
  }

  /// Whether the sizes of the results, which inference has not found, may differ from run to run.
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
        typing::learnShape(*result, result->index() < shapes.size() ? shapes[result->index()] : std::nullopt);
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
        typing::learnShape(*inputs[i], runsOnce && i < passed.size() ? passed[i]->type().shape : std::nullopt);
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
    const Signature* signature = operators_.signatureOf(node);
    if (signature && !node.argument(kUnknownOptions))
      typing::noteContent(contentRuleFor(node), node, *signature, contents_);
  }

  Model& model_;
  Operators operators_;
  ValueSet doubted_;
  SizeContents contents_;
  typing::OpenSizeNamer openSizes_;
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
    // A result of which nothing is known may be a resource rather than a tensor.
    types.push_back(type.dtype == DType::Unknown && !type.shape ? Type() : type);
  }
  return types;
}

SizeContents refineTfliteTypes(Model& model, ValueSet doubted) { return Refiner(model, std::move(doubted)).refine(); }

}  // namespace graphmatch::tflite
