#include "frameworks/tensorflow/dialect/types.h"

#include <algorithm>
#include <functional>

#include "base/failure.h"
#include "dialect/binding.h"
#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/dialect/dtypes.h"
#include "frameworks/tensorflow/dialect/file_facts.h"
#include "frameworks/tensorflow/dialect/size_rules.h"
#include "ir/waiting.h"
#include "typing/refinement.h"

namespace graphmatch::tensorflow {
namespace {

Type withoutShape(Type type) {
  type.shape.reset();
  return type;
}

/// Finds what the type variables of a signature stand for in one call.
class TypeVariables {
 public:
  TypeVariables(const Node& node, const Signature& signature, Operators& operators)
      : node_(node), signature_(signature), operators_(operators), operands_(operandsByParameter(node, signature)) {}

  /// Appends the types of the `count` results that `result` stands for.
  void addTypes(const ResultSignature& result, size_t count, std::vector<Type>& types) const {
    if (!result.typeVariable.empty()) {
      types.insert(types.end(), count, typeOf(result.typeVariable));
    } else if (result.lengthVariable.empty()) {
      types.insert(types.end(), count, Type());
    } else {
      std::vector<Type> list = typesOfList(result.lengthVariable);
      list.resize(count);
      types.insert(types.end(), list.begin(), list.end());
    }
  }

 private:
  Type typeOf(const std::string& variable) const {
    if (const Term* attribute = operators_.argumentOf(node_, variable)) return typeNamed(attribute->text());
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (signature_.parameters[i].typeVariable == variable && !operands_[i].empty())
        return withoutShape(operands_[i][0]->type());
    }
    const Term* content = node_.argument("value");
    return content && content->asTensor() ? withoutShape(content->asTensor()->type()) : typeNamed(variable);
  }

  /// For a variable that stands for a list of dtypes, such as the `T` of IdentityN.
  std::vector<Type> typesOfList(const std::string& variable) const {
    std::vector<Type> types;
    if (const Term* attribute = operators_.argumentOf(node_, variable)) {
      forEachLeaf(*attribute, [&](const Term& dtype) { types.push_back(typeNamed(dtype.text())); });
      return types;
    }
    for (size_t i = 0; i < operands_.size() && types.empty(); ++i) {
      if (signature_.parameters[i].lengthVariable != variable) continue;
      for (const Value* operand : operands_[i]) types.push_back(withoutShape(operand->type()));
    }
    return types;
  }

  const Node& node_;
  const Signature& signature_;
  Operators& operators_;
  std::vector<std::vector<Value*>> operands_;
};

/// The types of the results, without shapes. It is empty if the results do not fit the signature.
std::vector<Type> elementsOfResults(const Node& node, const Signature& signature, Operators& operators) {
  const TypeVariables variables(node, signature, operators);
  const std::vector<size_t> counts = resultCountsOf(node, signature);
  std::vector<Type> types;
  for (size_t i = 0; i < counts.size(); ++i) variables.addTypes(signature.results[i], counts[i], types);
  return types;
}

/// An attribute of a later release may change anything.
bool hasUnknownArguments(const Node& node, const Signature& signature) {
  return !bindArguments(signature, node.arguments()).extra.empty();
}

Shape fixedSizesOf(Shape shape) {
  std::ranges::replace_if(shape, std::mem_fn(&Dim::isSymbolic), Dim());
  return shape;
}

class Inference {
 public:
  Inference(Model& model, bool makesSymbols)
      : model_(model), operators_(model), openSizes_(model), makesSymbols_(makesSymbols) {}

  SizeContents infer() {
    for (const Graph* function : model_.functions()) inferFromInputs(*function);
    inferFromInputs(model_.graph());
    return std::move(contents_);
  }

 private:
  void inferFromInputs(const Graph& graph) {
    for (Value* input : graph.inputs()) {
      if (makesSymbols_) openSizes_.name(*input);
    }
    for (const Node* node : graph.nodes()) inferResults(*node);
  }

  void inferResults(const Node& node) {
    const Signature* signature = operators_.signatureOf(node);
    const std::vector<Type> elements =
        signature ? elementsOfResults(node, *signature, operators_) : std::vector<Type>();
    const bool isUnderstood = signature && !hasUnknownArguments(node, *signature);
    std::vector<Shape> shapes;
    if (isUnderstood)
      shapes = typing::shapesByRule(sizeRuleFor(*signature), {node, *signature, contents_}).value_or(shapes);
    const Graph* callee = node.body() ? node.body() : operators_.functionOf(node);
    for (Value* result : node.results()) {
      const size_t index = result->index();
      if (index < elements.size()) learnElements(*result, elements[index]);
      if (callee && index < callee->outputs().size()) learnFromCallee(*result, callee->outputs()[index]->type());
      // This result is working memory, whose rank depends on the device.
      const bool isScratch = index == 5 && node.op() == "FusedBatchNormV3";
      learnShape(*result, index < shapes.size() && !isScratch ? std::optional(shapes[index]) : std::nullopt);
    }
    if (isUnderstood && !node.results().empty() && !mayBeFed(*node.result()))
      typing::noteContent(contentRuleFor(node.op()), node, *signature, contents_);
  }

  static void learnElements(Value& value, Type type) {
    if (type.kind == Type::Kind::Unknown || isToken(value)) return;
    if (type.isTensor()) type.shape = value.type().shape;
    if (type != value.type()) value.producer()->graph().setType(&value, type);
  }

  /// The symbols of a function mean other sizes in each call.
  static void learnFromCallee(Value& value, const Type& returned) {
    if (value.type().dtype == DType::Unknown) learnElements(value, withoutShape(returned));
    if (value.type().isTensor() && !value.type().shape && returned.shape)
      typing::setShape(value, fixedSizesOf(*returned.shape));
  }

  void learnShape(Value& value, std::optional<Shape> inferred) const {
    if (makesSymbols_) return typing::learnShape(value, inferred);
    if (!inferred || !value.type().isTensor()) return;
    const Shape stated = value.type().shape.value_or(Shape());
    for (size_t axis = 0; axis < stated.size() && stated.size() == inferred->size(); ++axis) {
      if (!(*inferred)[axis].isKnown()) (*inferred)[axis] = stated[axis];
    }
    typing::setShape(value, *inferred);
  }

  Model& model_;
  Operators operators_;
  typing::OpenSizeNamer openSizes_;
  bool makesSymbols_;
  SizeContents contents_;
};

/// The file repeats the dtype of each operand in an attribute.
void checkDtypesAreKnown(const Node& node, const Signature& signature) {
  const std::vector<std::vector<Value*>> operands = operandsByParameter(node, signature);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (codeOfType(typeNamed(signature.parameters[i].typeVariable))) continue;
    for (const Value* operand : operands[i]) {
      if (codeOfType(operand->type())) continue;
      fail("the dtype of ", quote(operand->name()),
           " is unknown; give it a line of its own and state that, as in %t: f32[*] = ...");
    }
  }
}

}  // namespace

std::vector<Type> inferNewResults(const Node& node, Operators& operators) {
  const Signature* signature = operators.signatureOf(node);
  if (!signature || !isBuiltinOperator(Dialect::Tensorflow, node.op())) return {};
  checkDtypesAreKnown(node, *signature);
  std::vector<Type> types = elementsOfResults(node, *signature, operators);
  if (types.empty()) fail("its arguments do not give it ", counted(node.results().size(), "result"));
  const std::vector<Shape> shapes = orFail(typing::shapesByRule(sizeRuleFor(*signature), {node, *signature, {}}));
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (types[i].isTensor()) types[i].shape = shapes[i];
  }
  return types;
}

void inferTypes(Model& model) { Inference(model, false).infer(); }

SizeContents refineTensorflowTypes(Model& model) { return Inference(model, true).infer(); }

}  // namespace graphmatch::tensorflow
