#include "frameworks/tensorflow/read/arguments.h"

#include "frameworks/tensorflow/dialect/calls.h"
#include "frameworks/tensorflow/dialect/dtypes.h"
#include "frameworks/tensorflow/file/tensor_proto.h"

namespace graphmatch::tensorflow {
namespace {

/// The length that the attribute `variable` gives to a list: its number, or the number of its dtypes.
std::optional<size_t> statedLength(const NodeDef& def, std::string_view variable) {
  const std::optional<std::string_view> value = def.attribute(variable);
  if (!value) return std::nullopt;
  if (findField(*value, attr_value::kList)) return integersInList(*value, attr_value::kType).size();
  const int64_t length = integerField(*value, attr_value::kInt);
  if (length < 0) fail("the attribute ", variable, " cannot be ", length);
  return length;
}

bool namesFunction(std::string_view value) {
  return findField(value, attr_value::kFunction) ||
         findField(contentOf(value, attr_value::kList), attr_value::kFunctionInList);
}

}  // namespace

std::vector<Argument> ArgumentReader::argumentsWith(std::span<Value* const> operands) {
  std::vector<Argument> arguments = groupOperands(operands);
  for (const auto& [name, value] : def_.attributes) {
    const bool isNote = name.starts_with('_');
    if (isNote && name != kOutputShapes && namesFunction(value)) file_.hidesCalls = true;
    if (isNote || name.empty() || (signature_ && isDerived(name, *signature_))) continue;
    const Term term = attributes_.read(value);
    if (term.is(Term::Kind::Opaque) && namesFunction(value)) file_.hidesCalls = true;
    arguments.push_back(Argument::keyword(name, term));
  }
  return arguments;
}

/// The file lists all operands in a row. A list that is not the last parameter becomes one argument.
std::vector<Argument> ArgumentReader::groupOperands(std::span<Value* const> operands) {
  for (Value* operand : operands) values_.push_back(Term::value(operand));
  std::span<const Term> rest = values_;
  std::vector<Argument> arguments;
  for (const Parameter& parameter : signature_ ? std::span(signature_->parameters) : std::span<const Parameter>()) {
    if (parameter.attribute || parameter.variadic || (rest.empty() && !parameter.isList)) break;
    const size_t length = parameter.isList ? statedLength(def_, parameter.lengthVariable).value_or(0) : 1;
    if (length > rest.size())
      fail("it has too few operands for its attribute ", parameter.lengthVariable, " of ", length);
    arguments.push_back(Argument::positional(parameter.isList ? Term::list(rest.first(length)) : rest[0]));
    rest = rest.subspan(length);
  }
  for (const Term& operand : rest) arguments.push_back(Argument::positional(operand));
  return arguments;
}

size_t lengthOfResults(const NodeDef& def, const Signature& signature, std::string_view variable) {
  if (const std::optional<size_t> length = statedLength(def, variable)) return *length;
  const std::optional<size_t> position = signature.find(variable);
  const std::optional<Term> byDefault = position ? signature.parameters[*position].defaultValue : std::nullopt;
  if (!byDefault) fail("it lacks the attribute ", variable, ", which tells the number of its results");
  return byDefault->is(Term::Kind::Int) ? byDefault->asInt() : byDefault->items().size();
}

std::vector<Type> statedTypesOf(const NodeDef& def, const Parameter& parameter, size_t count) {
  std::vector<Type> types;
  if (parameter.typeVariable.empty()) {
    for (const int64_t code : integersInList(def.attribute(parameter.lengthVariable).value_or(""), attr_value::kType))
      types.push_back(typeOfCode(code));
  }
  const std::optional<std::string_view> value = def.attribute(parameter.typeVariable);
  types.resize(count, value ? typeOfCode(integerField(*value, attr_value::kType)) : typeNamed(parameter.typeVariable));
  return types;
}

std::optional<Tensor> contentOfConstant(const NodeDef& def, const Bytes& file) {
  const std::optional<std::string_view> content =
      messageField(def.attribute("value").value_or(""), attr_value::kTensor);
  if (!content) fail("it has no tensor as its value");
  return readTensor(*content, file);
}

}  // namespace graphmatch::tensorflow
