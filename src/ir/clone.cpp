#include "ir/clone.h"

#include "base/status.h"

namespace graphmatch {

Value* Cloner::operator[](const Value* value) const {
  const auto found = values_.find(value);
  return found == values_.end() ? nullptr : found->second;
}

ValueSpec Cloner::specOf(const Value& value) const {
  if (isOwn(value.producer()->graph())) return {value.name(), &value.type(), value.source()};
  return {value.name(), target_.model().intern(value.type())};
}

Term Cloner::copy(const Term& term) {
  if (term.asGraph()) return Term::graph(copy(*term.asGraph())).withWire(term.wire());
  if (term.asValue()) {
    GM_CHECK(values_.contains(term.asValue()));
    return Term::value((*this)[term.asValue()]).withWire(term.wire());
  }
  if (!term.is(Term::Kind::List)) return term;
  std::vector<Term>& items = lists_.emplace_back();
  for (const Term& item : term.items()) items.push_back(copy(item));
  return Term::list(items, term.listKind()).withWire(term.wire());
}

Graph& Cloner::copy(const Graph& graph) {
  Graph& twin = target_.model().createGraph(graph.name(), isOwn(graph) ? graph.source() : std::string_view());
  Cloner inner(twin);
  for (const Value* input : graph.inputs())
    inner.map(input, twin.addInput(specOf(*input), input->role(), input->stored()));
  for (const Node* node : graph.nodes()) twin.insert(inner.draft(*node));
  twin.setArguments(twin.returnNode(), inner.argumentsOf(*graph.returnNode()));
  return twin;
}

std::vector<Argument> Cloner::argumentsOf(const Node& node) {
  std::vector<Argument> arguments(node.arguments().begin(), node.arguments().end());
  for (Argument& argument : arguments) argument.term = copy(argument.term);
  return arguments;
}

Node* Cloner::draft(const Node& node) {
  const std::vector<Argument> arguments = argumentsOf(node);
  std::vector<ValueSpec> results;
  for (const Value* result : node.results()) results.push_back(specOf(*result));
  const bool own = isOwn(node.graph());
  Node* twin = target_.draft({.op = node.op(),
                              .name = node.name(),
                              .arguments = arguments,
                              .results = results,
                              .form = node.resultForm(),
                              .resultTree = node.resultTree() ? *node.resultTree() : Term(),
                              .origin = own ? &node.origin() : nullptr,
                              .rule = node.rule(),
                              .source = own ? node.source() : std::string_view()});
  for (const Value* result : node.results()) {
    map(result, twin->result(result->index()));
    if (result->stored().tensor) target_.setStored(twin->result(result->index()), result->stored());
  }
  return twin;
}

}  // namespace graphmatch
