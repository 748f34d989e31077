#include "match/trail.h"

#include <algorithm>

namespace graphmatch {

Trail::Trail(const RuleData& rule) {
  match_.rule = &rule;
  match_.slots.resize(rule.pattern.variables.size());
  match_.bound.resize(rule.pattern.variables.size());
  match_.calls.resize(rule.pattern.calls.size());
  match_.rests.resize(rule.pattern.calls.size());
}

void Trail::bindVariable(int variable, const Term& term) {
  match_.slots[variable] = term;
  match_.bound[variable] = true;
  variables_.push_back(variable);
}

void Trail::bindCall(int call, Node& node) {
  match_.calls[call] = &node;
  nodes_.insert(&node);
  calls_.push_back(call);
  const std::vector<int>& results = match_.rule->pattern.calls[call].results;
  for (size_t port = 0; port < results.size(); ++port) {
    if (results[port] != Pattern::kNone) bindVariable(results[port], Term::value(node.result(port)));
  }
}

void Trail::undoTo(Mark mark) {
  while (variables_.size() > mark.variables) {
    match_.slots[variables_.back()] = Term();
    match_.bound[variables_.back()] = false;
    variables_.pop_back();
  }
  while (calls_.size() > mark.calls) {
    nodes_.erase(match_.calls[calls_.back()]);
    match_.calls[calls_.back()] = nullptr;
    calls_.pop_back();
  }
}

void Trail::complete() {
  const Pattern& pattern = match_.rule->pattern;
  for (const Pattern::Sink& synonym : pattern.synonyms) {
    const int variable = pattern.parts[synonym.part].index;
    for (const int call : synonym.calls) {
      const Node* node = match_.calls[call];
      if (node && !match_.bound[variable]) bindVariable(variable, Term::value(node->result(synonym.port)));
    }
  }
  match_.nodes.clear();
  for (const int call : calls_) match_.nodes.push_back(match_.calls[call]);
  std::sort(match_.nodes.begin(), match_.nodes.end(), precedes);
}

}  // namespace graphmatch
