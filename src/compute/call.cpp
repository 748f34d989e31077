#include "compute/call.h"

#include <algorithm>

#include "base/failure.h"
#include "base/word_list.h"
#include "compute/rounding.h"
#include "dialect/binding.h"
#include "ir/spelling.h"

namespace graphmatch::compute {
namespace {

std::span<const Term> itemsOf(const Term& term) {
  if (!term.is(Term::Kind::List)) return {&term, term.isNone() ? 0U : 1U};
  if (term.listKind() != Term::ListKind::Plain) failUnknown(cat("the argument ", quote(spell(term))));
  return term.items();
}

}  // namespace

Call::Call(const Node& node, std::span<const Argument> arguments, const Signature* signature, int64_t version,
           Machine& machine)
    : node_(node), signature_(signature), version_(version), machine_(machine) {
  if (!signature) {
    for (const Argument& argument : arguments) {
      if (!isHidden(argument)) slots_.push_back({argument.name, argument.term, true});
    }
    return;
  }
  const Binding binding = bindArguments(*signature, arguments);
  for (const Argument* extra : binding.extra) {
    if (extra->term.isNone()) continue;
    failUnknown(cat("the argument ", quote(extra->name.empty() ? spell(extra->term) : extra->name)));
  }
  for (const Argument* argument : binding.variadic) variadic_.push_back(argument->term);
  slots_.reserve(signature->parameters.size());
  for (size_t i = 0; i < signature->parameters.size(); ++i) {
    const Parameter& parameter = signature->parameters[i];
    const Argument* given = binding.given[i];
    if (parameter.variadic) {
      slots_.push_back({parameter.name, Term::list(variadic_), !variadic_.empty()});
    } else if (given) {
      slots_.push_back({parameter.name, given->term, !given->term.isNone() && !isDefault(parameter, given->term)});
    } else {
      slots_.push_back({parameter.name, parameter.defaultValue.value_or(Term())});
    }
  }
}

bool Call::wants(size_t result) const {
  return result < node_.results().size() && node_.result(result)->type().kind != Type::Kind::None;
}

DType Call::dtypeOfResult(size_t result) const {
  if (!wants(result) || node_.result(result)->type().dtype == DType::Unknown) failUnknown("the dtype of its result");
  return node_.result(result)->type().dtype;
}

Call::Slot* Call::find(const Key& key) {
  if (key.position >= 0) return key.position < parameterCount() ? &slots_[key.position] : nullptr;
  const auto found =
      std::find_if(slots_.begin(), slots_.end(), [&](const Slot& slot) { return slot.name == key.name; });
  return found == slots_.end() ? nullptr : &*found;
}

Term Call::term(Key key) {
  Slot* slot = find(key);
  if (!slot) return {};
  slot->needsReading = false;
  return slot->term;
}

bool Call::has(Key key) {
  const Term argument = term(key);
  return argument.asValue() ? !machine_.valueOf(*argument.asValue()).isNone() : !argument.isNone();
}

Term Call::required(const Key& key) {
  if (has(key)) return term(key);
  fail("the argument ", quote(nameOf(key)), " is missing");
}

std::string_view Call::nameOf(Key key) {
  const Slot* slot = find(key);
  return slot ? slot->name : key.name;
}

Datum Call::resolve(const Term& term) {
  Datum datum = term.asValue() ? machine_.valueOf(*term.asValue()) : Datum::ofLiteral(term);
  const bool isNarrowFloat =
      datum.kind == Datum::Kind::Tensor && datum.array.isReal() && datum.array.dtype != DType::F64;
  if (isNarrowFloat && floatOperands_ != DType::Unknown) return castTo(datum.array, floatOperands_);
  return datum;
}

Datum Call::datum(Key key) { return resolve(term(key)); }
Array Call::tensor(Key key) { return resolve(required(key)).asArray(); }

std::optional<Array> Call::optionalTensor(Key key) {
  if (!has(key)) return std::nullopt;
  return tensor(key);
}

int64_t Call::integer(Key key) {
  const Term argument = required(key);
  return argument.is(Term::Kind::Int) ? argument.asInt() : tensor(key).integer();
}

double Call::real(Key key) {
  const Term argument = required(key);
  return argument.isNumberOrBool() ? argument.asFloat() : tensor(key).real();
}

int64_t Call::integer(Key key, int64_t absent) { return has(key) ? integer(key) : absent; }
double Call::real(Key key, double absent) { return has(key) ? real(key) : absent; }
bool Call::flag(Key key, bool absent) { return has(key) ? real(key) != 0 : absent; }

std::string_view Call::text(Key key, std::string_view absent) {
  const Term argument = term(key);
  if (argument.isNone()) return absent;
  if (!argument.is(Term::Kind::String) && !argument.is(Term::Kind::Enum))
    fail("expected a text, found ", quote(spell(argument)));
  return argument.text();
}

const Graph& Call::graph(Key key) {
  const Term argument = required(key);
  if (!argument.asGraph()) fail("expected a graph, found ", quote(spell(argument)));
  return *argument.asGraph();
}

Data Call::data(Key key) {
  const Term argument = term(key);
  Data items;
  for (const Term& item : itemsOf(argument)) items.push_back(resolve(item));
  return items;
}

Dims Call::integers(Key key) {
  if (!has(key)) return {};
  const Term argument = term(key);
  if (!argument.is(Term::Kind::List)) return tensor(key).integers();
  Dims numbers;
  for (const Term& item : itemsOf(argument))
    numbers.push_back(item.is(Term::Kind::Int) ? item.asInt() : resolve(item).asArray().integer());
  return numbers;
}

std::vector<double> Call::reals(Key key) {
  if (!has(key)) return {};
  if (!term(key).is(Term::Kind::List)) return tensor(key).reals();
  std::vector<double> numbers;
  for (const Array& item : tensors(key)) numbers.push_back(item.real());
  return numbers;
}

Data Call::captures() {
  Data captured;
  for (const Argument& argument : node_.arguments()) {
    if (argument.passing == Passing::Captured) captured.push_back(resolve(argument.term));
  }
  return captured;
}

void Call::ignore(std::string_view names) {
  for (Slot& slot : slots_) {
    if (slot.needsReading && isAmong(slot.name, names)) slot.needsReading = false;
  }
}

void Call::requireAllRead() const {
  for (const Slot& slot : slots_) {
    if (slot.needsReading) failUnknown(cat("the argument ", quote(cat(slot.name, '=', spell(slot.term))), " here"));
  }
}

}  // namespace graphmatch::compute
