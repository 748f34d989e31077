#include "diff/arguments.h"

#include <algorithm>

#include "base/text.h"
#include "dialect/binding.h"

namespace graphmatch {
namespace {

using NamedTerms = std::vector<std::pair<std::string, Term>>;

NamedTerms namedArgumentsOf(const Node& call, Operators& operators) {
  NamedTerms terms;
  size_t position = 0;
  const auto addAsGiven = [&](const Argument& argument) {
    const bool hasName = !argument.name.empty() && argument.passing != Passing::After;
    terms.emplace_back(hasName ? std::string(argument.name) : cat("operand ", position++), argument.term);
  };
  const Signature* signature = call.isCall() && !call.body() ? operators.signatureOf(call) : nullptr;
  if (signature) {
    const Binding binding = bindArguments(*signature, call.arguments());
    for (size_t i = 0; i < binding.given.size(); ++i) {
      const Parameter& parameter = signature->parameters[i];
      const Argument* given = binding.given[i];
      const bool isLeftOut = !given || isDefault(parameter, given->term);
      terms.emplace_back(parameter.name, isLeftOut ? parameter.defaultValue.value_or(Term()) : given->term);
    }
    for (const Argument* item : binding.variadic) addAsGiven({.term = item->term});
    for (const Argument* extra : binding.extra) addAsGiven(*extra);
  }
  size_t waits = 0;
  for (const Argument& argument : call.arguments()) {
    if (argument.passing == Passing::Body) terms.emplace_back("body", argument.term);
    if (argument.passing == Passing::After) terms.emplace_back(cat("wait ", waits++), argument.term);
    if (!signature && !isHidden(argument)) addAsGiven(argument);
  }
  return terms;
}

}  // namespace

std::vector<ArgumentPair> pairArgumentsOf(const Node& first, Operators& ofFirst, const Node& second,
                                          Operators& ofSecond) {
  std::vector<ArgumentPair> pairs;
  StringMap<std::vector<size_t>> unpaired;  // A name may repeat.
  for (auto& [name, term] : namedArgumentsOf(first, ofFirst)) pairs.push_back({std::move(name), term, Term()});
  for (size_t i = pairs.size(); i-- > 0;) unpaired[pairs[i].name].push_back(i);
  for (auto& [name, term] : namedArgumentsOf(second, ofSecond)) {
    std::vector<size_t>& places = unpaired[name];
    if (places.empty()) {
      pairs.push_back({std::move(name), Term(), term});
    } else {
      pairs[places.back()].second = term;
      places.pop_back();
    }
  }
  return pairs;
}

}  // namespace graphmatch
