#include <algorithm>

#include <absl/container/inlined_vector.h>

#include "base/string_map.h"
#include "base/word_list.h"
#include "graphmatch/base/limits.h"
#include "ir/clone.h"
#include "ir/edit_checks.h"
#include "pattern/evaluator.h"
#include "text/expr_checks.h"
#include "text/graph_readers.h"
#include "text/syntax.h"

namespace graphmatch {
namespace {

constexpr size_t kMentionsOfValue = 3;  // Usually: it is defined once, and read about twice.

class SsaReader {
 public:
  SsaReader(const Source& source, const GraphRegistry* registry, Model& model)
      : source_(source), registry_(registry), model_(model), syntax_(Lexer(source.text), scratch_) {}

  void read() {
    const bool statesDialect = syntax_.at("dialect");
    syntax_.dialectHeader(model_.info());
    syntax_.expect("graph");
    values_.reserve(static_cast<size_t>(std::ranges::count(source_.text, '%')) / kMentionsOfValue);
    readGraph(model_.graph(), 0);
    while (!syntax_.atEnd()) readFurtherGraph();
    for (const Promised& promised : promised_) {
      if (!promised.defined) failAt(promised.where, "there is no subgraph ", quote(promised.graph->name()), " below");
    }
    if (!statesDialect) model_.info().dialect = impliedDialect(model_);
  }

 private:
  using Arguments = absl::InlinedVector<Argument, 8>;
  using Values = absl::InlinedVector<Value*, 2>;

  /// A nested graph that a node mentions before the text defines it.
  struct Promised {
    Graph* graph;
    Location where;
    int depth;
    bool defined = false;
  };

  void readFurtherGraph() {
    if (syntax_.accept("function")) {
      Graph& function = model_.createGraph(syntax_.name("the function's name"));
      model_.addFunction(function);
      return readGraph(function, 0);
    }
    if (isAmong(syntax_.token().text, "where replace")) {
      failAt(syntax_.token().where, "this is a rule, not a model; pass it as a pattern");
    }
    if (!syntax_.accept("subgraph")) syntax_.failExpecting("'subgraph', 'function' or the end of the file");
    const Location where = syntax_.token().where;
    const std::string name = syntax_.name("the subgraph's name");
    const auto found = promisedByName_.find(name);
    if (found == promisedByName_.end()) failAt(where, "no node above mentions @", printable(name));
    Promised& promised = promised_[found->second];
    if (promised.defined) failAt(where, "the subgraph ", quote(name), " is defined twice");
    promised.defined = true;
    readGraph(*promised.graph, promised.depth);
  }

  void readGraph(Graph& graph, int depth) {
    graph_ = &graph;
    depth_ = depth;
    for (const Definition& input : syntax_.header()) readInput(input);
    while (!syntax_.at("return")) {
      readStatement(syntax_.statement());
      scratch_.clear();
    }
    const Location where = syntax_.token().where;
    graph.setArguments(graph.returnNode(), argumentsOf(syntax_.returnStatement()));
    values_.clear();
    const Node* owner = graph.owner();
    if (owner && owner->body() == &graph &&
        (!takesOperands(graph, owner->operands().size()) || graph.outputs().size() != owner->results().size())) {
      failAt(where, "this body and its operator differ in their inputs or outputs");
    }
  }

  ValueSpec specOf(const Definition& definition) {
    if (definition.name[0] != '%' || definition.optional) failAt(definition.where, "only a pattern can have this");
    const std::string_view name = std::string_view(definition.name).substr(1);
    if (!definition.type) return {name};
    return {name, typeOf(*definition.type)};
  }

  /// A model has few distinct types, so each spelling is evaluated once. Quantisations that are spelt alike may differ.
  const Type* typeOf(const Expr& expr) {
    const Type*& known = types_[expr.text];
    if (known && !known->quantisation) return known;
    checkFunctions(expr);
    known = model_.intern(orFailAt(expr.where, evaluator_.evaluateType(expr)));
    return known;
  }

  void readInput(const Definition& input) {
    const ValueSpec spec = specOf(input);
    if (values_.contains(spec.name)) failAt(input.where, printable(input.name), " is listed twice");
    if (!input.constant) return define(input, graph_->addInput(spec));
    if (!input.type) failAt(input.where, "a constant needs a type, such as f32[8]");
    const Term content = constantOf(input.asTensor());
    const Node* owner = graph_->owner();
    const bool isPassed = owner && (owner->body() != graph_ || values_.size() < owner->operands().size());
    define(input,
           graph_->addInput(spec, isPassed ? Role::Input : Role::Parameter, {spec.name, content.asTensor(), true}));
  }

  void define(const Definition& definition, Value* value) {
    const std::string_view given = std::string_view(definition.name).substr(1);
    const std::string_view name = value->name() == given ? value->name() : model_.intern(given);
    if (!values_.insert_or_assign(name, value).second) {
      source_.warnAt(definition.where,
                     cat(printable(definition.name), " is defined again; later lines see the new one"));
    }
  }

  void readStatement(Statement statement) {
    Expr& call = statement.expr;
    if (call.is(Expr::Kind::Function)) call = asCall(std::move(call));
    if (statement.keep) failAt(statement.where, "only a pattern can have 'keep'");
    if (!call.is(Expr::Kind::Call)) failAt(call.where, "expected a call such as Add(%a, %b), found ", quote(call.text));
    absl::InlinedVector<ValueSpec, 2> specs;
    for (const Definition& definition : statement.definitions) specs.push_back(specOf(definition));
    const Values results = appendCall(call, specs);
    for (size_t i = 0; i < specs.size(); ++i) define(statement.definitions[i], results[i]);
  }

  Values appendCall(const Expr& call, std::span<const ValueSpec> results) {
    if (!call.otherNames.empty()) failAt(call.where, "only a pattern can offer several operators");
    if (model_.nodeIdLimit() > limits::kNodes) failAt(call.where, "the model has more than ", limits::kNodes, " nodes");
    const Arguments arguments = argumentsOf(call.children);
    if (const auto fragment = registry_ ? registry_->getGraph(call.name) : nullptr) {
      return inlineGraph(call, *fragment, arguments, results);
    }
    Node* node = graph_->append({.op = call.name, .name = call.label, .arguments = arguments, .results = results});
    const bool isConstant = node->op() == semanticsOf(*graph_).traits().constantOperator;
    const Term* content = isConstant && results.size() == 1 ? node->argument("value") : nullptr;
    if (content && content->asTensor())
      graph_->setStored(node->result(), {.tensor = content->asTensor(), .constant = true});
    return {node->results().begin(), node->results().end()};
  }

  Values inlineGraph(const Expr& call, const Graph& fragment, const Arguments& arguments,
                     std::span<const ValueSpec> results) {
    const std::vector<Value*> inputs = fragment.inputs();
    if (inputs.size() != arguments.size() || fragment.outputs().size() != results.size()) {
      failAt(call.where, quote(call.name), " takes ", counted(inputs.size(), "value"), " and gives ",
             fragment.outputs().size());
    }
    Cloner cloner(*graph_);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!arguments[i].term.asValue()) failAt(call.children[i].where, quote(call.name), " takes only values");
      cloner.map(inputs[i], arguments[i].term.asValue());
    }
    for (const Node* node : fragment.nodes()) graph_->insert(cloner.draft(*node));
    Values outputs;
    for (const Value* output : fragment.outputs()) {
      outputs.push_back(cloner[output]);
      if (output->role() == Role::Result) graph_->setName(outputs.back(), results[outputs.size() - 1].name);
    }
    return outputs;
  }

  Arguments argumentsOf(const std::vector<Expr>& exprs) {
    Arguments arguments;
    arguments.reserve(exprs.size());
    for (const Expr& expr : exprs) {
      const bool followsWait = !arguments.empty() && arguments.back().passing == Passing::After;
      const bool isWait = expr.passing == Passing::After;
      const bool endsWaits = expr.passing == Passing::Body && &expr == &exprs.back();
      if (followsWait && !isWait && !endsWaits) failAt(expr.where, "what a call waits for comes last");
      arguments.push_back({expr.keyword, expr.passing, termOf(expr)});
      if (isWait && !arguments.back().term.asValue()) failAt(expr.where, "only a value can be waited for");
    }
    return arguments;
  }

  Term constantOf(const Expr& expr) {
    checkFunctions(expr);
    return orFailAt(expr.where, evaluator_.evaluate(expr));
  }

  Term termOf(const Expr& expr) {
    if (expr.is(Expr::Kind::Variable) && expr.name[0] == '%' && !expr.optional) return Term::value(valueOf(expr));
    if (isClosed(expr)) return constantOf(expr);
    if (expr.is(Expr::Kind::Label) && expr.children.empty()) return Term::graph(promise(expr));
    if (expr.is(Expr::Kind::List) || (expr.is(Expr::Kind::Function) && isAmong(expr.name, "dict complex unknown"))) {
      Expr list{.kind = expr.kind, .where = expr.where, .name = expr.name};
      for (const Expr& item : expr.children) list.children.push_back({.literal = termOf(item)});
      return constantOf(list);
    }
    if (expr.is(Expr::Kind::Call) || expr.is(Expr::Kind::Function)) {
      const ValueSpec unnamed;
      return Term::value(appendCall(expr, {&unnamed, 1})[0]);
    }
    if (expr.is(Expr::Kind::Name)) failAt(expr.where, "unknown word ", quote(expr.name), "; a value starts with %");
    failAt(expr.where, "only a pattern can have ", quote(expr.text));
  }

  Value* valueOf(const Expr& variable) {
    const std::string_view name = std::string_view(variable.name).substr(1);
    if (const auto found = values_.find(name); found != values_.end()) return found->second;
    if (graph_->owner()) failAt(variable.where, printable(variable.name), " is not defined in this subgraph");
    source_.warnAt(variable.where, cat(printable(variable.name), " is not defined; it becomes a further input"));
    Value* input = graph_->addInput({name});
    values_[input->name()] = input;
    return input;
  }

  Graph& promise(const Expr& label) {
    if (depth_ >= limits::kGraphNesting)
      failAt(label.where, "graphs nest deeper than ", limits::kGraphNesting, " levels");
    if (!promisedByName_.emplace(label.name, promised_.size()).second) {
      failAt(label.where, "the subgraph ", quote(label.name), " already belongs to a node");
    }
    promised_.push_back({&model_.createGraph(label.name), label.where, depth_ + 1});
    return *promised_.back().graph;
  }

  const Source& source_;
  const GraphRegistry* registry_;
  Model& model_;
  Scratch scratch_;
  Evaluator evaluator_{scratch_, {}};
  Syntax syntax_;
  Graph* graph_ = nullptr;
  int depth_ = 0;
  ViewMap<Value*> values_;
  ViewMap<const Type*> types_;
  std::vector<Promised> promised_;
  StringMap<size_t> promisedByName_;
};

}  // namespace

bool startsWithKeyword(std::string_view text) {
  try {
    Lexer lexer(text);
    Token first = lexer.next();
    if (first.kind == Token::Kind::Newline) first = lexer.next();
    return isAmong(first.text, "graph dialect rule pattern op");
  } catch (const SyntaxError&) {
    return false;
  }
}

Dialect impliedDialect(const Model& model) {
  for (uint32_t opId = 0; opId < model.opIdLimit(); ++opId) {
    for (const Semantics* dialect : allSemantics()) {
      const std::string_view prefix = dialect->traits().telltalePrefix;
      if (!prefix.empty() && model.opName(opId).starts_with(prefix)) return dialect->traits().dialect;
    }
  }
  return Dialect::Generic;
}

void readSsa(const Source& source, const GraphRegistry* registry, Model& model) {
  SsaReader(source, registry, model).read();
}

}  // namespace graphmatch
