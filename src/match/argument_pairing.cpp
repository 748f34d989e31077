#include "match/argument_pairing.h"

#include <algorithm>
#include <utility>

#include "dialect/binding.h"

namespace graphmatch {
namespace {

using Part = Pattern::Part;

PairedArgument unpaired(const Argument& argument, const Parameter* parameter = nullptr) {
  return {.term = argument.term, .parameter = parameter, .given = &argument, .name = argument.name};
}

/// One pair per value that the node reads. With `withGaps`, an omitted input keeps its place.
void listOperands(const Node& node, bool withGaps, std::vector<PairedArgument>& pairs) {
  for (const Argument& argument : node.arguments()) {
    if (isHidden(argument)) continue;
    if (withGaps && argument.term.isNone() && argument.passing == Passing::Positional)
      pairs.push_back(unpaired(argument));
    forEachLeaf(argument.term, [&](const Term& leaf) {
      if (leaf.asValue()) pairs.push_back({.term = leaf, .given = &argument, .name = argument.name});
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
void dropSurplus(size_t wanted, GraphFacts& facts, std::vector<PairedArgument>& pairs) {
  if (pairs.size() <= wanted) return;
  size_t surplus = pairs.size() - wanted;
  for (auto pair = pairs.rbegin(); pair != pairs.rend() && surplus > 0; ++pair) {
    if (!isIgnorable(pair->term, facts)) continue;
    pair->given = nullptr;
    --surplus;
  }
  std::erase_if(pairs, [](const PairedArgument& pair) { return !pair.given; });
}

/// Lists the arguments by parameter, and returns how many of the first ones a pattern can reach by position.
size_t listParameters(const Node& node, const Signature& signature, std::vector<PairedArgument>& pairs) {
  const Binding binding = bindArguments(signature, node.arguments());
  size_t positional = 0;
  bool open = true;
  for (size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter& parameter = signature.parameters[i];
    if (parameter.variadic) {
      for (const Argument* argument : binding.variadic) pairs.push_back(unpaired(*argument, &parameter));
    } else {
      const Argument* given = binding.given[i];
      pairs.push_back({given ? given->term : parameter.defaultValue.value_or(Term()), Pattern::kNone, &parameter, given,
                       parameter.name});
    }
    if (open && (parameter.attribute || !parameter.keywordOnly)) positional = pairs.size();
    open = open && !parameter.variadic;
  }
  for (const Argument* argument : binding.extra) pairs.push_back(unpaired(*argument));
  return positional;
}

/// The same for an operator with no signature.
size_t listAsGiven(const Node& node, std::vector<PairedArgument>& pairs) {
  for (const Argument& argument : node.arguments()) {
    if (!isHidden(argument) && argument.passing != Passing::Keyword) pairs.push_back(unpaired(argument));
  }
  const size_t positional = pairs.size();
  for (const Argument& argument : node.arguments()) {
    if (argument.passing == Passing::Keyword) pairs.push_back(unpaired(argument));
  }
  return positional;
}

/// Puts one list in the place of the first `positional` pairs, as far as they are no attributes.
void packOperands(size_t positional, Scratch& scratch, std::vector<PairedArgument>& pairs) {
  const auto isAttribute = [](const PairedArgument& pair) { return pair.parameter && pair.parameter->attribute; };
  const auto end = std::find_if(pairs.begin(), pairs.begin() + static_cast<ptrdiff_t>(positional), isAttribute);
  std::vector<Term> operands;
  for (auto pair = pairs.begin(); pair != end; ++pair) operands.push_back(pair->term);
  while (!operands.empty() && operands.back().isNone()) operands.pop_back();
  const Argument* first = pairs.empty() ? nullptr : pairs[0].given;
  pairs.insert(pairs.erase(pairs.begin(), end), {.term = scratch.list(operands), .given = first});
}

void assignParts(const Pattern::Call& call, size_t positional, std::vector<PairedArgument>& pairs) {
  size_t position = 0;
  for (const Pattern::Call::Argument& argument : call.arguments) {
    auto pair = pairs.end();
    if (!argument.keyword.empty()) {
      pair = std::find_if(pairs.begin(), pairs.end(), [&](const PairedArgument& candidate) {
        return candidate.name == argument.keyword && candidate.part == Pattern::kNone;
      });
    } else if (position < positional) {
      pair = pairs.begin() + static_cast<ptrdiff_t>(position);
      ++position;
    }
    if (pair == pairs.end()) {
      pairs.push_back({.part = argument.part, .name = argument.keyword});
    } else {
      pair->part = argument.part;
    }
  }
}

/// Makes `pairs` look as if the call were spelt as `paraphrase` says, unless the pattern mentions what that replaces.
void respell(const Paraphrase& paraphrase, Scratch& scratch, std::vector<PairedArgument>& pairs) {
  const auto isReplaced = [&](const PairedArgument& pair) {
    return std::ranges::count(paraphrase.replaced, pair.name) > 0;
  };
  const auto isMentioned = [&](const PairedArgument& pair) { return isReplaced(pair) && pair.part != Pattern::kNone; };
  if (std::ranges::any_of(pairs, isMentioned)) return;
  const Argument* source = nullptr;
  for (PairedArgument& pair : pairs) {
    if (!isReplaced(pair) || !pair.given) continue;
    source = std::exchange(pair.given, nullptr);
    pair.term = pair.parameter ? pair.parameter->defaultValue.value_or(Term()) : Term();
  }
  for (const auto& [name, terms] : paraphrase.arguments) {
    const auto pair = std::ranges::find(pairs, name, &PairedArgument::name);
    if (pair == pairs.end()) continue;
    pair->term = terms.size() == 1 ? terms[0] : scratch.list(terms);
    pair->given = source;
  }
}

/// A pattern that asks about a parameter must not be told a default that other arguments override.
void respellAsAsked(const Node& node, const Semantics& semantics, Scratch& scratch,
                    std::vector<PairedArgument>& pairs) {
  for (const PairedArgument& pair : pairs) {
    if (pair.given || !pair.parameter || pair.part == Pattern::kNone) continue;
    if (const std::optional<Paraphrase> paraphrase = semantics.paraphrase(node, pair.name))
      respell(*paraphrase, scratch, pairs);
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

void pairArguments(const Pattern& pattern, const Pattern::Call& call, const Node& node, GraphFacts& facts,
                   Scratch& scratch, std::vector<PairedArgument>& pairs) {
  pairs.clear();
  if (pattern.mode == Pattern::Mode::Ports) {
    listOperands(node, facts.operators().traits().countsOmittedInputs, pairs);
    return assignParts(call, pairs.size(), pairs);
  }
  if (pattern.mode == Pattern::Mode::Bare && listsOnlyValues(pattern, call)) {
    listOperands(node, false, pairs);
    dropSurplus(call.arguments.size(), facts, pairs);
    if (pairs.size() >= call.arguments.size()) return assignParts(call, pairs.size(), pairs);
    pairs.clear();
  }
  const Signature* signature = facts.operators().signatureOf(node);
  const size_t positional = signature ? listParameters(node, *signature, pairs) : listAsGiven(node, pairs);
  if (call.listsOperands) packOperands(positional, scratch, pairs);
  assignParts(call, positional, pairs);
  respellAsAsked(node, facts.operators().semantics(), scratch, pairs);
}

}  // namespace graphmatch
