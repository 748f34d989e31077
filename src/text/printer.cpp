#include <deque>

#include <absl/container/flat_hash_map.h>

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

bool isPassedFor(const Argument& argument, const Parameter& parameter) {
  const bool isByPosition = !parameter.keywordOnly && argument.passing != Passing::Keyword;
  return isByPosition && (argument.name.empty() || argument.name == parameter.name);
}

class Printer {
 public:
  Printer(const Model& model, Output& out) : operators_(model), out_(out), operatorSpellings_(model.opIdLimit()) {}

  /// Prints `root` and then the graphs nested in it, each after the one that mentions it.
  void print(const Graph& root, std::string_view heading) {
    printGraph(root, heading);
    for (; !pending_.empty(); pending_.pop_front()) {
      printGraph(*pending_.front().first, cat("\nsubgraph ", pending_.front().second));
    }
  }

 private:
  void printGraph(const Graph& graph, std::string_view heading) {
    names_.emplace(graph);
    const std::vector<Value*> inputs = graph.inputs();
    const auto input = [&](const Value* value) { return inputText(*value); };
    std::string header = join(inputs, ", ", input);
    const auto typed = [](const Value* value) { return value->type().kind != Type::Kind::Unknown; };
    if (header.size() > kLongestHeader && std::any_of(inputs.begin(), inputs.end(), typed)) {
      header = cat("\n        ", join(inputs, ",\n        ", input));
    }
    out_.write(cat(heading, '(', header, "):\n"));
    for (const Node* node : graph.nodes()) printStatement(*node);
    out_.write("    return ");
    printArguments(*graph.returnNode());
    out_.write('\n');
  }

  /// What follows the name where a value is defined.
  const std::string& annotationOf(const Type& type) {
    const auto [known, isNew] = annotations_.try_emplace(&type);
    if (isNew && type.kind != Type::Kind::Unknown) known->second = cat(": ", type.toString());
    return known->second;
  }

  const std::string& operatorOf(const Node& node) {
    std::string& spelling = operatorSpellings_[node.opId()];
    if (spelling.empty()) spelling = spellOperator(node.op());
    return spelling;
  }

  std::string inputText(const Value& value) {
    const Tensor* tensor = value.constant();
    if (!tensor) return valueReference((*names_)[&value]) + annotationOf(value.type());
    const std::string content = smallContent(*tensor);
    Type type = tensor->type();
    type.quantisation = value.type().quantisation;
    return cat("const ", valueReference((*names_)[&value]), ": ", type.toString(), content.empty() ? "" : " = ",
               content);
  }

  void printStatement(const Node& node) {
    out_.write("    ");
    for (const Value* result : node.results()) {
      if (result->index() > 0) out_.write(", ");
      printValue(result);
      out_.write(annotationOf(result->type()));
    }
    if (!node.results().empty()) out_.write(" = ");
    out_.write(operatorOf(node));
    printArguments(node);
    printComment(node);
    out_.write('\n');
  }

  /// The module and the rule of a node.
  void printComment(const Node& node) {
    const Scope* scope = node.origin().scope;
    const bool hasModule = scope && !scope->path.empty();
    if (hasModule) {
      out_.write("  # ");
      out_.write(printable(scope->path));
    }
    if (node.rule().empty()) return;
    out_.write(hasModule ? ", by " : "  # by ");
    out_.write(printable(node.rule()));
  }

  /// Names are left out as long as position says the same.
  void printArguments(const Node& node) {
    const Signature* signature = node.isCall() ? operators_.signatureOf(node) : nullptr;
    bool inOrder = signature != nullptr;
    out_.write('(');
    for (size_t i = 0; i < node.arguments().size(); ++i) {
      const Argument& argument = node.arguments()[i];
      inOrder = inOrder && i < signature->parameters.size() && isPassedFor(argument, signature->parameters[i]);
      if (i > 0) out_.write(", ");
      printArgument(argument, inOrder);
    }
    out_.write(')');
  }

  void printArgument(const Argument& argument, bool isInOrder) {
    bool showsName = !isInOrder;
    if (argument.passing == Passing::Captured || argument.passing == Passing::Body) {
      out_.write(argument.passing == Passing::Body ? "body " : "captures ");
      showsName = false;
    } else if (argument.passing == Passing::After) {
      out_.write("after ");
      showsName = true;
    }
    if (showsName && !argument.name.empty()) out_.write(wordOrString(argument.name) + '=');
    if (argument.term.asValue()) {
      printValue(argument.term.asValue());
    } else {
      out_.write(termText(argument.term));
    }
  }

  void printValue(const Value* value) {
    const std::string_view name = (*names_)[value];
    if (isPlainValueName(name)) {
      out_.write('%');
      out_.write(name);
    } else {
      out_.write(valueReference(name));
    }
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
  std::vector<std::string> operatorSpellings_;  // By opId.
  absl::flat_hash_map<const Type*, std::string> annotations_;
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
