#include "frameworks/tensorflow/file/attr_value.h"

#include <algorithm>
#include <array>

#include "base/failure.h"
#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/dialect/dtypes.h"
#include "frameworks/tensorflow/file/tensor_proto.h"
#include "ir/elements.h"
#include "ir/spelling.h"

namespace graphmatch::tensorflow {
namespace {

/// The field of an AttrValue that holds `term`, or else 0.
int fieldFor(const Term& term, const Parameter* parameter) {
  const std::string_view variable = parameter ? std::string_view(parameter->typeVariable) : "";
  const bool isDtype = term.wire() == kDtypeWire || (parameter && parameter->type == Parameter::Type::DType);
  switch (term.kind()) {
    case Term::Kind::Int: return attr_value::kInt;
    case Term::Kind::Float: return attr_value::kFloat;
    case Term::Kind::Bool: return attr_value::kBool;
    case Term::Kind::Tensor: return attr_value::kTensor;
    case Term::Kind::Enum: return term.enumKind() == Term::EnumKind::DType ? attr_value::kType : attr_value::kString;
    case Term::Kind::String:
      if (term.wire() == kFunctionWire || variable == kFunctionVariable) return attr_value::kFunction;
      return isDtype ? attr_value::kType : attr_value::kString;
    case Term::Kind::None:
    case Term::Kind::List: return term.wire() == kShapeWire || variable == kShapeVariable ? attr_value::kShape : 0;
    default: return 0;
  }
}

/// The one field for all items of `list`. Integers among floats are floats.
int fieldForItems(const Term& list, const Parameter* parameter) {
  const std::span<const Term> items = list.items();
  const auto isFloat = [](const Term& item) { return item.is(Term::Kind::Float); };
  if (std::ranges::all_of(items, &Term::isNumber))
    return std::ranges::any_of(items, isFloat) ? attr_value::kFloat : attr_value::kInt;
  const int number = fieldFor(items[0], parameter);
  return std::ranges::all_of(items, [&](const Term& item) { return fieldFor(item, parameter) == number; }) ? number : 0;
}

bool isListAttribute(const Term& term, const Parameter* parameter) {
  const bool takesOneShape =
      parameter && parameter->typeVariable == kShapeVariable && parameter->type == Parameter::Type::Int;
  return term.is(Term::Kind::List) && term.wire() != kShapeWire && !takesOneShape;
}

std::optional<Shape> shapeIn(const Term& term) {
  if (term.isNone()) return std::nullopt;
  Shape shape;
  for (const Term& size : term.items()) shape.emplace_back(size.asInt());
  return shape;
}

void addItem(Rope& message, int number, const Term& term, bool inList) {
  Rope nested;
  switch (number) {
    case attr_value::kInt:
    case attr_value::kBool: return message.addInteger(number, term.asInt());
    case attr_value::kFloat: return message.addFloat(number, static_cast<float>(roundedTo(DType::F32, term.asFloat())));
    case attr_value::kString: return message.addText(number, term.text());
    case attr_value::kShape: return message.addMessage(number, encodeShape(shapeIn(term)));
    case attr_value::kTensor: return message.addMessage(number, encodeTensor(*term.asTensor()));
    case attr_value::kFunction:
      nested.addText(named_function::kName, term.text());
      return message.addMessage(inList ? attr_value::kFunctionInList : number, std::move(nested));
    case attr_value::kType:
      if (const std::optional<int64_t> code = codeOfType(typeNamed(term.text())))
        return message.addInteger(number, *code);
      fail("TensorFlow has no dtype ", quote(term.text()));
    default: fail("an attribute cannot be ", spell(term));
  }
}

}  // namespace

Term AttributeReader::read(std::string_view value) {
  std::optional<Field> last;  // The fields are a oneof, of which the last counts.
  for (const Field& field : Fields(value)) last = field;
  std::vector<Term> items;
  if (!last) return Term::opaque(value);
  if (last->number != attr_value::kList)
    return addItems(*last, false, items) && items.size() == 1 ? items[0] : Term::opaque(value);
  for (const Field& field : Fields(last->bytes())) {
    if (!addItems(field, true, items)) return Term::opaque(value);
  }
  return keep(std::move(items));
}

/// Returns whether terms can hold all of `field`.
bool AttributeReader::addItems(const Field& field, bool inList, std::vector<Term>& items) {
  bool isWhole = true;
  const auto addDtype = [&](int64_t code) {
    const std::optional<Term> dtype = termOfCode(code);
    isWhole = isWhole && dtype;
    items.push_back(dtype.value_or(Term()).withWire(kDtypeWire));
  };
  if (field.number == attr_value::kString) {
    items.push_back(Term::string(field.bytes()));
  } else if (field.number == attr_value::kInt) {
    field.forEachInteger([&](int64_t number) { items.push_back(Term::integer(number)); });
  } else if (field.number == attr_value::kBool) {
    field.forEachInteger([&](int64_t number) { items.push_back(Term::boolean(number != 0)); });
  } else if (field.number == attr_value::kFloat) {
    for (int64_t i = 0; i < std::ssize(field.payload) / 4; ++i)
      items.push_back(Term::floating(loadReal(DType::F32, field.payload.data(), i)));
  } else if (field.number == attr_value::kType) {
    field.forEachInteger(addDtype);
  } else if (field.number == attr_value::kShape) {
    items.push_back(shapeOf(field.bytes()));
  } else if (field.number == attr_value::kTensor) {
    std::optional<Tensor> tensor = readTensor(field.bytes(), file_);
    isWhole = tensor && tensor->storage;
    if (isWhole) items.push_back(Term::tensor(tensors_.emplace_back(*std::move(tensor))));
  } else if (field.number == (inList ? attr_value::kFunctionInList : attr_value::kFunction)) {
    isWhole = !findField(field.bytes(), named_function::kAttribute);
    items.push_back(Term::string(textField(field.bytes(), named_function::kName)).withWire(kFunctionWire));
  } else {
    return false;
  }
  return isWhole;
}

Term AttributeReader::shapeOf(std::string_view message) {
  const std::optional<Shape> shape = readShape(message);
  if (!shape) return Term().withWire(kShapeWire);
  std::vector<Term> sizes;
  for (const Dim& size : *shape) sizes.push_back(Term::integer(size.isStatic() ? size.size() : -1));
  return keep(std::move(sizes)).withWire(kShapeWire);
}

Term AttributeReader::keep(std::vector<Term> items) { return Term::list(lists_.emplace_back(std::move(items))); }

std::vector<int64_t> integersInList(std::string_view value, int number) {
  std::vector<int64_t> numbers;
  for (const Field& field : Fields(contentOf(value, attr_value::kList))) {
    if (field.number == number) field.forEachInteger([&](int64_t each) { numbers.push_back(each); });
  }
  return numbers;
}

std::vector<std::optional<Shape>> shapesInList(std::string_view value) {
  std::vector<std::optional<Shape>> shapes;
  for (const std::string_view shape : repeatedField(contentOf(value, attr_value::kList), attr_value::kShape))
    shapes.push_back(readShape(shape));
  return shapes;
}

Rope encodeAttribute(const Term& term, const Parameter* parameter) {
  Rope value;
  if (term.is(Term::Kind::Opaque)) {
    value.append(term.text());
  } else if (isListAttribute(term, parameter)) {
    const int number = fieldForItems(term, parameter);
    if (number == 0) fail("an attribute cannot be ", spell(term));
    Rope list;
    for (const Term& item : term.items()) addItem(list, number, item, true);
    value.addMessage(attr_value::kList, std::move(list));
  } else {
    addItem(value, fieldFor(term, parameter), term, false);
  }
  return value;
}

std::string typeOfAttribute(const Term& term) {
  constexpr std::array<std::string_view, 11> kByField = {"",     "",      "string", "int", "float", "bool",
                                                         "type", "shape", "tensor", "",    "func"};
  if (isListAttribute(term, nullptr)) return cat("list(", kByField.at(fieldForItems(term, nullptr)), ')');
  return std::string(kByField.at(fieldFor(term, nullptr)));
}

Rope integerAttribute(int number, int64_t value) {
  Rope attribute;
  attribute.addInteger(number, value);
  return attribute;
}

Rope messageAttribute(int number, Rope message) {
  Rope attribute;
  attribute.addMessage(number, std::move(message));
  return attribute;
}

}  // namespace graphmatch::tensorflow
