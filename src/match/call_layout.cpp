#include "match/call_layout.h"

#include <algorithm>

#include "dialect/binding.h"

namespace graphmatch {
namespace {

using Part = Pattern::Part;

Slot slotOf(const Argument& argument, const Parameter* parameter = nullptr) {
  return {.term = argument.term, .parameter = parameter, .given = &argument, .name = argument.name};
}

bool isHidden(const Argument& argument) {
  return argument.passing == Passing::Captured || argument.passing == Passing::Body;
}

/// One slot per value that the node reads. With `withGaps`, an omitted input keeps its place.
void listOperands(const Node& node, bool withGaps, std::vector<Slot>& slots) {
  for (const Argument& argument : node.arguments()) {
    if (isHidden(argument)) continue;
    if (withGaps && argument.term.isNone() && argument.passing == Passing::Positional)
      slots.push_back(slotOf(argument));
    forEachLeaf(argument.term, [&](const Term& leaf) {
      if (leaf.asValue()) slots.push_back({.term = leaf, .given = &argument, .name = argument.name});
    });
  }
}

/// Whether the call lists values only, so that it can be laid against a node's operands whatever their parameters.
bool listsOnlyValues(const Pattern& pattern, const Pattern::Call& call) {
  return call.rest == Pattern::kNone &&
         std::all_of(call.arguments.begin(), call.arguments.end(), [&](const auto& argument) {
           const Part& part = pattern.parts[argument.part];
           if (part.kind != Part::Kind::Variable) return argument.keyword.empty() && part.kind == Part::Kind::Result;
           const Pattern::Variable& variable = pattern.variables[part.index];
           const bool isValue = variable.kind != Pattern::Variable::Kind::Constant &&
                                (!variable.optional || variable.kind == Pattern::Variable::Kind::Defined);
           return argument.keyword.empty() && isValue;
         });
}

/// Drops ignorable operands, last first, until at most `wanted` are left.
void dropSurplus(size_t wanted, GraphFacts& facts, std::vector<Slot>& slots) {
  if (slots.size() <= wanted) return;
  size_t surplus = slots.size() - wanted;
  for (auto slot = slots.rbegin(); slot != slots.rend() && surplus > 0; ++slot) {
    if (!isIgnorable(slot->term, facts)) continue;
    slot->given = nullptr;
    --surplus;
  }
  std::erase_if(slots, [](const Slot& slot) { return !slot.given; });
}

/// Lists the arguments by parameter, and returns how many of the first ones a pattern can reach by position.
size_t listParameters(const Node& node, const Signature& signature, std::vector<Slot>& slots) {
  const Binding binding = bindArguments(signature, node.arguments());
  size_t positional = 0;
  bool open = true;
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    if (parameter.variadic) {
      for (const Argument* argument : binding.variadic) slots.push_back(slotOf(*argument, &parameter));
    } else {
      const Argument* given = binding.given[i];
      slots.push_back({given ? given->term : parameter.defaultValue.value_or(Term()), Pattern::kNone, &parameter, given,
                       parameter.name});
    }
    if (open && (parameter.attribute || !parameter.keywordOnly)) positional = slots.size();
    open = open && !parameter.variadic;
  }
  for (const Argument* argument : binding.extra) slots.push_back(slotOf(*argument));
  return positional;
}

/// The same for an operator with no signature.
size_t listAsGiven(const Node& node, std::vector<Slot>& slots) {
  for (const Argument& argument : node.arguments()) {
    if (!isHidden(argument) && argument.passing != Passing::Keyword) slots.push_back(slotOf(argument));
  }
  const size_t positional = slots.size();
  for (const Argument& argument : node.arguments()) {
    if (argument.passing == Passing::Keyword) slots.push_back(slotOf(argument));
  }
  return positional;
}

void assignParts(const Pattern::Call& call, size_t positional, std::vector<Slot>& slots) {
  size_t position = 0;
  for (const Pattern::Call::Argument& argument : call.arguments) {
    const auto isFree = [&](const Slot& slot) { return slot.name == argument.keyword && slot.part == Pattern::kNone; };
    const auto slot = !argument.keyword.empty() ? std::find_if(slots.begin(), slots.end(), isFree)
                      : position < positional   ? slots.begin() + static_cast<ptrdiff_t>(position++)
                                                : slots.end();
    if (slot != slots.end()) {
      slot->part = argument.part;
    } else {
      slots.push_back({.part = argument.part, .name = argument.keyword});
    }
  }
}

}  // namespace

bool isIgnorable(const Term& term, GraphFacts& facts) {
  bool ignorable = true;
  forEachLeaf(term, [&](const Term& leaf) {
    const Value* value = leaf.asValue();
    if (!value || !ignorable) return;
    const Type::Kind kind = value->type().kind;
    ignorable = value->isWeight() || kind == Type::Kind::Int || kind == Type::Kind::Float || facts.constant(value);
  });
  return ignorable;
}

void layOutCall(const Pattern& pattern, const Pattern::Call& call, const Node& node, GraphFacts& facts,
                std::vector<Slot>& slots) {
  slots.clear();
  if (pattern.mode == Pattern::Mode::Ports) {
    listOperands(node, facts.operators().traits().countsOmittedInputs, slots);
    return assignParts(call, slots.size(), slots);
  }
  if (pattern.mode == Pattern::Mode::Bare && listsOnlyValues(pattern, call)) {
    listOperands(node, false, slots);
    dropSurplus(call.arguments.size(), facts, slots);
    if (slots.size() >= call.arguments.size()) return assignParts(call, slots.size(), slots);
    slots.clear();
  }
  const Signature* signature = facts.operators().signatureOf(node);
  assignParts(call, signature ? listParameters(node, *signature, slots) : listAsGiven(node, slots), slots);
}

}  // namespace graphmatch
