#include "pattern/graph_lowering.h"

#include <string>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "base/text.h"

namespace graphmatch {
namespace {

using Part = Pattern::Part;
using Variable = Pattern::Variable;

class GraphLowering {
 public:
  GraphLowering(Pattern& pattern, Scratch& literals) : pattern_(pattern), literals_(literals) {}

  void addInput(const Value& input) {
    const std::string_view label = input.producer()->name();
    const std::string name = label.empty() ? cat('%', input.name()) : cat('@', label);
    const auto kind = input.constant() ? Variable::Kind::Constant : Variable::Kind::Operand;
    const int variable = pattern_.add(Variable{name, kind});
    variables_[&input] = variable;
    pattern_.inputs.push_back(variable);
  }

  /// Returns a part that stands for the node.
  int addNode(const Node& node, Location where) {
    Pattern::Call call{.ops = {std::string(node.op())}, .where = where};
    for (const Argument& argument : node.arguments()) {
      const std::string keyword(argument.passing == Passing::Positional ? "" : argument.name);
      call.arguments.push_back({keyword, partOf(argument.term, where)});
    }
    if (!node.name().empty()) call.label = pattern_.add(Variable{cat('@', node.name()), Variable::Kind::Label});
    const int index = pattern_.add(std::move(call));
    for (const Value* result : node.results()) {
      const std::string name = result->name().empty() ? "" : cat('%', result->name());
      variables_[result] = pattern_.defineResult(index, static_cast<int>(result->index()), name);
    }
    return pattern_.add(Part{Part::Kind::Result, where, index, Pattern::kNone});
  }

  int variableOf(const Value* value) const { return variables_.at(value); }

 private:
  int partOf(const Term& term, Location where) {
    if (term.asValue()) return pattern_.read(variableOf(term.asValue()), where);
    if (term.is(Term::Kind::List)) {
      Part list{Part::Kind::List, where};
      for (const Term& item : term.items()) list.children.push_back(partOf(item, where));
      return pattern_.add(std::move(list));
    }
    return pattern_.add(Part{.kind = Part::Kind::Literal, .where = where, .literal = own(term)});
  }

  Term own(const Term& term) {
    if (term.asTensor()) return literals_.tensor(*term.asTensor());
    if (term.is(Term::Kind::String)) return Term::string(literals_.text(term.text()));
    if (term.is(Term::Kind::Opaque)) return Term::opaque(literals_.text(term.text()));
    return term.is(Term::Kind::Enum) ? Term::enumerator(term.enumKind(), literals_.text(term.text())) : term;
  }

  Pattern& pattern_;
  Scratch& literals_;
  absl::flat_hash_map<const Value*, int> variables_;
};

}  // namespace

std::vector<int> addGraph(Pattern& pattern, const Graph& graph, const std::vector<Location>& locations,
                          Scratch& literals) {
  GraphLowering lowering(pattern, literals);
  for (const Value* input : graph.inputs()) lowering.addInput(*input);
  std::vector<int> statements;
  for (const Node* node : graph.nodes()) {
    statements.push_back(lowering.addNode(*node, locations.empty() ? Location() : locations[statements.size()]));
  }
  std::vector<int> tops;
  for (const Value* output : graph.outputs()) {
    pattern.outputs.push_back(lowering.variableOf(output));
    tops.push_back(pattern.read(pattern.outputs.back()));
  }
  tops.insert(tops.end(), statements.begin(), statements.end());
  return tops;
}

}  // namespace graphmatch
