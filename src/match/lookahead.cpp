#include "match/lookahead.h"

#include <algorithm>

namespace graphmatch {

Lookahead::Lookahead(const Pattern& pattern, OperatorTable& table) : table_(table) {
  for (const int call : pattern.sinks[0].calls) {
    Head& head = heads_.emplace_back(Head{call});
    for (const Pattern::Call::Argument& argument : pattern.calls[call].arguments) {
      const Pattern::Part& part = pattern.parts[argument.part];
      if (part.kind == Pattern::Part::Kind::List && part.spreads.empty()) {
        for (const int item : part.children) addNeed(pattern, item, head);
      } else {
        addNeed(pattern, argument.part, head);
      }
    }
  }
}

/// Adds nothing unless each alternative of `part` is the result of a call.
void Lookahead::addNeed(const Pattern& pattern, int part, Head& head) {
  using Kind = Pattern::Part::Kind;
  constexpr size_t kMostParts = 64;  // Choices may share their alternatives, and so unfold to very many.
  Producers producers;
  absl::InlinedVector<int, 8> parts = {part};
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts.size() > kMostParts) return;
    const Pattern::Part& next = pattern.parts[parts[i]];
    if (next.kind == Kind::Result) {
      producers.push_back(next.index);
    } else if (next.kind == Kind::Choice) {
      parts.insert(parts.end(), next.children.begin(), next.children.end());
    } else if (next.kind == Kind::Variable && pattern.variables[next.index].kind == Pattern::Variable::Kind::Defined) {
      parts.push_back(pattern.variables[next.index].definition);
    } else {
      return;
    }
  }
  head.needs.push_back(std::move(producers));
}

bool Lookahead::mayFitAt(const Node& root) {
  const auto isRead = [&](const Producers& producers) { return isReadBy(producers, root); };
  return std::ranges::any_of(heads_, [&](const Head& head) {
    return accepts(head.call, root.opId()) && std::ranges::all_of(head.needs, isRead);
  });
}

bool Lookahead::isReadBy(const Producers& producers, const Node& node) {
  for (const Value* operand : node.operands()) {
    for (const int call : producers) {
      if (accepts(call, operand->producer()->opId())) return true;
    }
  }
  return false;
}

bool Lookahead::mayFitIn(const Model& model) {
  const auto occurs = [&](int call) { return occursIn(call, model); };
  const auto anyOccurs = [&](const Producers& producers) { return std::ranges::any_of(producers, occurs); };
  return std::ranges::any_of(
      heads_, [&](const Head& head) { return occurs(head.call) && std::ranges::all_of(head.needs, anyOccurs); });
}

bool Lookahead::occursIn(int call, const Model& model) {
  for (uint32_t opId = 0; opId < model.opIdLimit(); ++opId) {
    if (model.mayHaveOp(opId) && accepts(call, opId)) return true;
  }
  return false;
}

}  // namespace graphmatch
