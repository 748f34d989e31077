#include "dialect/binding.h"

namespace graphmatch {

Binding bindArguments(const Signature& signature, std::span<const Argument> arguments) {
  const std::vector<Parameter>& parameters = signature.parameters;
  Binding binding;
  binding.given.resize(parameters.size());
  size_t next = 0;
  for (const Argument& argument : arguments) {
    if (isHidden(argument)) continue;
    while (next < parameters.size() && (parameters[next].keywordOnly || parameters[next].attribute)) ++next;
    // Files name arguments in order, so the next parameter is nearly always the one.
    const bool isNext = argument.name.empty() || (next < parameters.size() && parameters[next].name == argument.name);
    const size_t slot = isNext ? next : signature.find(argument.name).value_or(parameters.size());
    if (slot == parameters.size() || binding.given[slot]) {
      binding.extra.push_back(&argument);
    } else if (parameters[slot].variadic) {
      binding.variadic.push_back(&argument);
    } else {
      binding.given[slot] = &argument;
      if (isNext) ++next;
    }
  }
  return binding;
}

}  // namespace graphmatch
