#include "plugins/op_infos.h"

#include <algorithm>

#include "base/status.h"
#include "base/string_map.h"
#include "dialect/binding.h"

namespace graphmatch {
namespace {

bool isWhole(const Term& term) { return term.is(Term::Kind::Int) || term.is(Term::Kind::Bool); }
bool isText(const Term& term) { return term.is(Term::Kind::String) || term.is(Term::Kind::Enum); }

template <typename Item, typename Read>
Param listParam(std::span<const Term> items, Read read) {
  std::vector<Item> list;
  for (const Term& item : items) list.emplace_back(std::invoke(read, item));
  return list;
}

std::optional<Param> paramOf(const Term& term) {
  if (term.is(Term::Kind::Bool)) return term.asBool();
  if (term.is(Term::Kind::Int)) return term.asInt();
  if (term.is(Term::Kind::Float)) return term.asFloat();
  if (isText(term)) return std::string(term.text());
  if (!term.is(Term::Kind::List)) return std::nullopt;
  const std::span<const Term> items = term.items();
  const auto all = [&](auto test) { return std::all_of(items.begin(), items.end(), test); };
  if (all(isWhole)) return listParam<int64_t>(items, &Term::asInt);
  if (all(std::mem_fn(&Term::isNumber))) return listParam<double>(items, &Term::asFloat);
  if (all(isText)) return listParam<std::string>(items, &Term::text);
  return std::nullopt;
}

struct ParamLowering {
  Scratch& scratch;

  Term operator()(bool flag) const { return Term::boolean(flag); }
  Term operator()(int64_t number) const { return Term::integer(number); }
  Term operator()(double number) const { return Term::floating(number); }
  Term operator()(const std::string& text) const { return Term::string(text); }

  template <typename Item>
  Term operator()(const std::vector<Item>& list) const {
    std::vector<Term> items(list.size());
    std::transform(list.begin(), list.end(), items.begin(), *this);
    return scratch.list(items);
  }
};

}  // namespace

OpInfo describeForPlugin(const Node& node, GraphFacts& facts) {
  OpInfo info{&node};
  const auto add = [&](std::string name, const Term& term) {
    const Tensor* tensor = term.asValue() ? facts.constant(term.asValue()) : term.asTensor();
    if (!tensor && term.asValue() && term.asValue()->isWeight()) tensor = term.asValue()->stored().tensor;
    if (tensor) {
      info.constants.append(std::move(name), *tensor);
    } else if (std::optional<Param> param = paramOf(term)) {
      info.attributes.append(std::move(name), *std::move(param));
    }
  };
  std::vector<std::string> names;
  for (const Argument& argument : node.arguments())
    names.push_back(argument.name.empty() ? cat(names.size()) : std::string(argument.name));
  const Signature* signature = facts.operators().signatureOf(node);
  const Binding binding = signature ? bindArguments(*signature, node.arguments()) : Binding();
  for (size_t i = 0; i < binding.given.size(); ++i) {
    if (binding.given[i]) names[binding.given[i] - node.arguments().data()] = signature->parameters[i].name;
  }
  for (size_t i = 0; i < names.size(); ++i) {
    if (node.arguments()[i].passing != Passing::After) add(names[i], node.arguments()[i].term);
  }
  for (size_t i = 0; i < binding.given.size(); ++i) {
    const Parameter& parameter = signature->parameters[i];
    if (!binding.given[i] && parameter.defaultValue) add(parameter.name, *parameter.defaultValue);
  }
  return info;
}

absl::StatusOr<std::vector<Argument>> argumentsFrom(const ParserOp& op, Scratch& scratch) {
  std::vector<Argument> arguments;
  for (const auto& [name, param] : op.params)
    arguments.push_back(Argument::keyword(name, std::visit(ParamLowering{scratch}, param)));
  for (const auto& [name, tensor] : op.constants) {
    GM_RETURN_IF_ERROR(within(cat("the constant ", quote(name)), tensor.validate()));
    arguments.push_back(Argument::keyword(name, Term::tensor(tensor)));
  }
  ViewSet names;
  for (const Argument& argument : arguments) {
    if (argument.name.empty()) return invalid("a param or constant has no name");
    if (!names.insert(argument.name).second)
      return invalid("two params or constants are called ", quote(argument.name));
  }
  return arguments;
}

}  // namespace graphmatch
