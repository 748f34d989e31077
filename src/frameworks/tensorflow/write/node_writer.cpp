#include "frameworks/tensorflow/write/node_writer.h"

#include <algorithm>
#include <map>

#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/dialect/dtypes.h"
#include "frameworks/tensorflow/file/attr_value.h"
#include "frameworks/tensorflow/file/tensor_proto.h"

namespace graphmatch::tensorflow {
namespace {

using Attributes = std::map<std::string_view, Rope>;

Rope dtypeAttribute(const Value& value) { return integerAttribute(attr_value::kType, dtypeCodeOf(value)); }

Rope dtypesAttribute(std::span<const Value* const> values) {
  Rope list;
  for (const Value* value : values) list.addInteger(attr_value::kType, dtypeCodeOf(*value));
  return messageAttribute(attr_value::kList, std::move(list));
}

/// TensorFlow refuses a node that is to be placed with one that is gone.
bool namesLostNode(const NodeDef& source, const NodeNaming& names) {
  constexpr std::string_view kPrefix = "loc:@";
  const std::string_view list = contentOf(source.attribute(kColocation).value_or(""), attr_value::kList);
  return std::ranges::any_of(repeatedField(list, attr_value::kString), [&](std::string_view group) {
    return group.starts_with(kPrefix) && !names.contains(group.substr(kPrefix.size()));
  });
}

bool hasSameWiring(const NodeDef& source, const NodePlace& place) {
  const auto isSame = [](std::string_view a, std::string_view b) { return Edge::parse(a) == Edge::parse(b); };
  return source.name == place.name && std::ranges::equal(source.inputs, place.inputs, isSame);
}

/// The attributes that the operands and the results imply. What is unknown stays as the source has it.
class DerivedAttributes {
 public:
  DerivedAttributes(const Signature& signature, Attributes& attributes)
      : signature_(signature), attributes_(attributes) {}

  void addFor(const Node& node, size_t backEdges) {
    const std::vector<std::vector<Value*>> operands = operandsByParameter(node, signature_);
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!signature_.parameters[i].attribute) add(signature_.parameters[i], operands[i], backEdges);
    }
    std::span<Value* const> rest = node.results();
    const std::vector<size_t> counts = resultCountsOf(node, signature_);
    for (size_t i = 0; i < counts.size(); ++i) {
      add(signature_.results[i], rest.first(counts[i]), 0);
      rest = rest.subspan(counts[i]);
    }
  }

 private:
  /// `port` is a parameter or a result.
  void add(const auto& port, std::span<Value* const> values, size_t backEdges) {
    const bool areKnown =
        std::ranges::all_of(values, [](const Value* value) { return codeOfType(value->type()).has_value(); });
    const auto isDue = [&](const std::string& name, bool canTell) {
      return isDerived(name, signature_) && (canTell || !attributes_.contains(name)) && added_.insert(name).second;
    };
    const bool isFixed = codeOfType(typeNamed(port.typeVariable)).has_value();
    if (!values.empty() && !isFixed && isDue(port.typeVariable, areKnown))
      attributes_[port.typeVariable] = dtypeAttribute(*values[0]);
    if (port.typeVariable.empty()) {
      if (isDue(port.lengthVariable, areKnown)) attributes_[port.lengthVariable] = dtypesAttribute(values);
    } else if (isDue(port.lengthVariable, true)) {
      attributes_[port.lengthVariable] =
          integerAttribute(attr_value::kInt, static_cast<int64_t>(values.size() + backEdges));
    }
  }

  const Signature& signature_;
  Attributes& attributes_;
  ViewSet added_;
};

/// TensorFlow does not infer shapes through the call of a function.
void addShapesOfResults(const Node& node, Attributes& attributes) {
  Rope shapes;
  for (const Value* result : node.results()) {
    if (hasPort(*result)) shapes.addMessage(attr_value::kShape, encodeShape(result->type().shape));
  }
  attributes[kOutputShapes] = messageAttribute(attr_value::kList, std::move(shapes));
}

void addAttributesOfCall(const Node& node, const NodePlace& place, Attributes& attributes) {
  const Signature* signature = node.body() ? nullptr : builtinSignature(node.graph().model().info(), node.op());
  std::erase_if(attributes, [&](const auto& attribute) {
    return !attribute.first.starts_with('_') && !(signature && isDerived(attribute.first, *signature));
  });
  if (signature) DerivedAttributes(*signature, attributes).addFor(node, place.backEdges);
  if (node.body() && !place.dropsNotes) addShapesOfResults(node, attributes);
  for (const Argument& argument : node.arguments()) {
    if (argument.passing == Passing::Positional && !argument.term.asValue() && !argument.term.is(Term::Kind::List))
      fail("an operand must be a tensor; give any other argument a name");
    if (argument.passing != Passing::Keyword) continue;
    const std::optional<size_t> position = signature ? signature->find(argument.name) : std::nullopt;
    const Parameter* parameter = position ? &signature->parameters[*position] : nullptr;
    const bool isShape = argument.term.wire() == kShapeWire || (parameter && parameter->typeVariable == kShapeVariable);
    if (!argument.term.isNone() || isShape) attributes[argument.name] = encodeAttribute(argument.term, parameter);
  }
}

/// Sets the attributes of the node for an input or a weight, and returns the operator of that node.
std::string_view addAttributesOfInput(const Value& input, const NodeDef& source, Attributes& attributes) {
  const Tensor* content = input.stored().tensor;
  if (!input.isWeight()) {
    attributes.erase(kOutputShapes);
    attributes["dtype"] = dtypeAttribute(input);
    attributes["shape"] = messageAttribute(attr_value::kShape, encodeShape(input.type().shape));
    return "Placeholder";
  }
  // The content of a variable is in the checkpoint, and that of strings only in the source.
  const bool isContentElsewhere = source.op == "Const" ? !content || !content->storage : isVariable(input);
  if (!source.op.empty() && isContentElsewhere) return source.op;
  if (!content) fail("it has no content");
  if (source.op != "Const") attributes.clear();
  attributes.erase(kOutputShapes);
  attributes["dtype"] = dtypeAttribute(input);
  attributes["value"] = messageAttribute(attr_value::kTensor, encodeTensor(*content));
  return "Const";
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the values are moved
Rope assemble(const NodePlace& place, std::string_view op, std::string_view device, Attributes attributes) {
  Rope message;
  message.addText(node_def::kName, place.name);
  message.addText(node_def::kOp, op);
  for (const std::string& input : place.inputs) message.addText(node_def::kInput, input);
  if (!device.empty()) message.addText(node_def::kDevice, device);
  for (auto& [name, value] : attributes) addEntry(message, node_def::kAttribute, name, std::move(value));
  return message;
}

}  // namespace

int64_t dtypeCodeOf(const Value& value) {
  const std::optional<int64_t> code = codeOfType(value.type());
  if (!code) fail("the dtype of ", quote(value.name()), " is unknown");
  return *code;
}

Rope encodeNode(const Node& node, const NodePlace& place, const NodeNaming& names) {
  const NodeDef source = NodeDef::parse(sourceOf(node));
  const bool losesNeighbour = namesLostNode(source, names);
  const bool isEdited = node.isCall() ? node.edited() : node.result()->edited();
  if (!isEdited && !place.reencodes && !place.dropsNotes && !losesNeighbour && hasSameWiring(source, place))
    return Rope::borrowing(source.bytes);

  Attributes attributes;
  for (const auto& [name, value] : source.attributes) attributes[name] = Rope::borrowing(value);
  if (losesNeighbour || place.dropsNotes) attributes.erase(kColocation);
  if (place.dropsNotes) attributes.erase(kOutputShapes);
  std::string_view op = place.op.empty() ? node.op() : place.op;
  if (node.isCall()) {
    addAttributesOfCall(node, place, attributes);
  } else {
    op = addAttributesOfInput(*node.result(), source, attributes);
  }
  Rope message = assemble(place, op, node.isCall() ? node.origin().metadata : source.device, std::move(attributes));
  if (!place.dropsNotes)
    message.carry(source.bytes,
                  {node_def::kName, node_def::kOp, node_def::kInput, node_def::kDevice, node_def::kAttribute});
  return message;
}

Rope encodeForwarder(std::span<const Value* const> values, const NodePlace& place) {
  if (isToken(*values[0])) return assemble(place, "NoOp", "", {});
  Attributes attributes;
  attributes["T"] = values.size() == 1 ? dtypeAttribute(*values[0]) : dtypesAttribute(values);
  return assemble(place, values.size() == 1 ? "Identity" : "IdentityN", "", std::move(attributes));
}

}  // namespace graphmatch::tensorflow
