#include <deque>

#include "analysis/operators.h"
#include "ir/elements.h"
#include "ir/names.h"
#include "ir/spelling.h"
#include "pattern/evaluator.h"
#include "text/graph_readers.h"
#include "text/lexer.h"
#include "text/spelling.h"
#include "text/text_model.h"

namespace graphmatch {
namespace {

constexpr int64_t kMostElementsShown = 16;
constexpr size_t kLongestHeader = 100;

/// The elements of a small tensor as a list; otherwise empty.
std::string smallContent(const Tensor& tensor) {
  if (tensor.elementCount() > kMostElementsShown || !isStorable(tensor.dtype) || tensor.dtype == DType::U64) return "";
  if (isFloating(tensor.dtype)) {
    const absl::StatusOr<std::vector<double>> numbers = tensor.toDoubles();
    return numbers.ok() ? cat('[', join(*numbers, ", "), ']') : "";
  }
  const absl::StatusOr<std::vector<int64_t>> numbers = tensor.toInts();
  return numbers.ok() ? cat('[', join(*numbers, ", "), ']') : "";
}

/// The module and the rule of a node.
std::string commentOn(const Node& node) {
  std::string comment;
  const Scope* scope = node.origin().scope;
  if (scope && !scope->path.empty()) append(comment, "  # ", printable(scope->path));
  if (!node.rule().empty()) append(comment, comment.empty() ? "  # " : ", ", "by ", printable(node.rule()));
  return comment;
}

class Printer {
 public:
  Printer(const Model& model, Output& out) : operators_(model), out_(out) {}

  /// Prints `root` and then the graphs nested in it, each after the one that mentions it.
  void print(const Graph& root, std::string_view heading) {
    printGraph(root, heading);
    for (; !pending_.empty(); pending_.pop_front()) {
      printGraph(*pending_.front().first, cat("\nsubgraph ", pending_.front().second));
    }
  }

 private:
  void printGraph(const Graph& graph, std::string_view heading) {
    UniqueNames taken;
    names_.emplace(graph, taken);
    const std::vector<Value*> inputs = graph.inputs();
    const auto input = [&](const Value* value) { return inputText(*value); };
    std::string header = join(inputs, ", ", input);
    const auto typed = [](const Value* value) { return value->type().kind != Type::Kind::Unknown; };
    if (header.size() > kLongestHeader && std::any_of(inputs.begin(), inputs.end(), typed)) {
      header = cat("\n        ", join(inputs, ",\n        ", input));
    }
    out_.write(cat(heading, '(', header, "):\n"));
    for (const Node* node : graph.nodes()) out_.write(statementText(*node));
    out_.write(cat("    return (", argumentsText(*graph.returnNode()), ")\n"));
  }

  std::string definitionText(const Value& value) const {
    const std::string name = valueReference((*names_)[&value]);
    return value.type().kind == Type::Kind::Unknown ? name : cat(name, ": ", value.type().toString());
  }

  std::string inputText(const Value& value) const {
    const Tensor* tensor = value.constant();
    if (!tensor) return definitionText(value);
    const std::string content = smallContent(*tensor);
    Type type = tensor->type();
    type.quantisation = value.type().quantisation;
    return cat("const ", valueReference((*names_)[&value]), ": ", type.toString(), content.empty() ? "" : " = ",
               content);
  }

  std::string statementText(const Node& node) {
    const std::string results =
        join(node.results(), ", ", [&](const Value* result) { return definitionText(*result); });
    return cat("    ", results, results.empty() ? "" : " = ", spellOperator(node.op()), '(', argumentsText(node), ')',
               commentOn(node), '\n');
  }

  /// Names are left out as long as position says the same.
  std::string argumentsText(const Node& node) {
    const Signature* signature = node.isCall() ? operators_.signatureOf(node) : nullptr;
    size_t position = 0;
    bool inOrder = signature != nullptr;
    return join(node.arguments(), ", ", [&](const Argument& argument) {
      const Parameter* parameter =
          inOrder && position < signature->parameters.size() ? &signature->parameters[position] : nullptr;
      ++position;
      inOrder = parameter && !parameter->keywordOnly && argument.passing != Passing::Keyword &&
                (argument.name.empty() || argument.name == parameter->name);
      const std::string term = termText(argument.term);
      if (argument.passing == Passing::Captured) return cat("captures ", term);
      if (argument.passing == Passing::Body) return cat("body ", term);
      if (argument.passing == Passing::After)
        return cat("after ", argument.name.empty() ? "" : wordOrString(argument.name) + '=', term);
      return inOrder || argument.name.empty() ? term : cat(wordOrString(argument.name), '=', term);
    });
  }

  std::string termText(const Term& term) {
    return spell(term, [&](const Term& leaf) -> std::string {
      if (leaf.asValue()) return valueReference((*names_)[leaf.asValue()]);
      if (const Tensor* tensor = leaf.asTensor()) {
        const std::string content = smallContent(*tensor);
        return cat("tensor(", tensor->type().toString(), content.empty() ? "" : ", ", content, ')');
      }
      const std::string_view name = leaf.asGraph()->name();
      pending_.emplace_back(leaf.asGraph(), wordOrString(graphNames_.claim(name.empty() ? "g" : name)));
      return cat('@', pending_.back().second);
    });
  }

  Operators operators_;
  Output& out_;
  std::optional<ValueNames> names_;
  UniqueNames graphNames_;
  std::deque<std::pair<const Graph*, std::string>> pending_;
};

std::string dialectHeader(const Model& model) {
  const ModelInfo& info = model.info();
  std::vector<std::string> facts;
  facts.reserve(info.opsets.size());
  for (const auto& [domain, version] : info.opsets) {
    facts.push_back(domain.empty() ? cat(version) : cat(wordOrString(domain), '=', version));
  }
  if (info.functional) facts.emplace_back("functional");
  if (facts.empty() && info.dialect == impliedDialect(model)) return "";
  return cat("dialect ", nameOf(info.dialect), facts.empty() ? "" : cat('(', join(facts, ", "), ')'), '\n');
}

}  // namespace

void printModel(const Model& model, Output& out) {
  out.write(dialectHeader(model));
  Printer printer(model, out);
  printer.print(model.graph(), "graph");
  for (const Graph* function : model.functions())
    printer.print(*function, cat("\nfunction ", wordOrString(function->name())));
}

std::string toText(const Term& term) { return spell(term); }

std::string toText(const Graph& graph) {
  StringOutput out;
  Printer(graph.model(), out).print(graph, "graph");
  return out.take();
}

}  // namespace graphmatch
