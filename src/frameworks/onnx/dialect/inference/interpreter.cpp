#include "frameworks/onnx/dialect/inference/interpreter.h"

#include <algorithm>
#include <forward_list>
#include <utility>

#include "frameworks/onnx/dialect/inference/loop_types.h"
#include "frameworks/onnx/dialect/inference/rules.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::onnx::inference {
namespace {

// Functions are followed at each call, and may call each other exponentially often or without end.
constexpr size_t kMostUnvisitedSteps = 1'000'000;
constexpr int kMostDepth = 2 * limits::kGraphNesting;

// A few bytes of a file can describe a value with 64 long formulas. Past this much work, a model's remaining values
// keep the types that it states. It is enough for a million nodes with a dynamic batch.
constexpr size_t kMostWork = 8'000'000;
constexpr size_t kWorkPerFormula = 4;
constexpr size_t kMostResults = 10'000;

bool isLiteral(const Term& term) {
  bool hasValues = false;
  forEachLeaf(term, [&](const Term& leaf) { hasValues = hasValues || leaf.asValue(); });
  return !hasValues && !term.isNone();
}

size_t workIn(const std::optional<Sizes>& sizes) {
  if (!sizes) return 0;
  const auto isFormula = [](const Size& size) { return !size.number(); };
  return sizes->size() +
         (kWorkPerFormula - 1) * static_cast<size_t>(std::count_if(sizes->begin(), sizes->end(), isFormula));
}

/// The dtype of an input that has the type `variable`, or else the dtype that the variable names.
DType dtypeOfVariable(const std::string& variable, const Signature& signature, std::span<const Facts* const> inputs) {
  auto parameter = signature.parameters.begin();
  for (const Facts* input : inputs) {
    if (parameter == signature.parameters.end()) break;
    if (input && input->dtype != DType::Unknown && parameter->typeVariable == variable) return input->dtype;
    if (!parameter->variadic) ++parameter;
  }
  return dtypeNamed(variable).value_or(DType::Unknown);
}

/// Gives the results their dtypes. Those beyond the declared ones repeat the last.
void applySignature(const Signature& signature, std::span<const Facts* const> inputs, std::span<Facts> results) {
  if (signature.results.empty()) return;
  for (size_t r = 0; r < results.size(); ++r) {
    if (r >= signature.results.size()) {
      results[r].dtype = results[r - 1].dtype;
    } else if (const std::string& variable = signature.results[r].typeVariable; !variable.empty()) {
      results[r].dtype = dtypeOfVariable(variable, signature, inputs);
    }
  }
}

/// The facts about the results of an If, given those about the outputs of its two graphs.
std::vector<Facts> resultsOfIf(const Node& node, const Facts& condition, const std::vector<Facts>& first,
                               const std::vector<Facts>& second) {
  const Sizes truth = condition.values.value_or(Sizes());
  if (truth.size() == 1 && truth[0].number()) {
    const Term* taken = node.argument(truth[0].is(0) ? "else_branch" : "then_branch");
    const bool takesFirst = taken && taken->asGraph() == node.subgraphs().front();
    return takesFirst ? first : second;
  }
  std::vector<Facts> results(std::min(first.size(), second.size()));
  for (size_t i = 0; i < results.size(); ++i) results[i] = common(first[i], second[i]);
  return results;
}

/// The facts about each of `inputs`, those of `graph`. `passed` and `captured` are about the first and the last that
/// are no weights.
std::vector<Facts> factsOfInputs(const Graph& graph, std::span<Value* const> inputs, std::vector<const Facts*> passed,
                                 const std::vector<const Facts*>& captured) {
  const bool isBody = graph.owner() && graph.owner()->body() == &graph;
  const auto isGiven = [&](const Value* input) { return isBody || !input->isWeight(); };
  const auto givenCount = static_cast<size_t>(std::count_if(inputs.begin(), inputs.end(), isGiven));
  passed.resize(givenCount - std::min(givenCount, captured.size()));
  passed.insert(passed.end(), captured.begin(), captured.end());

  std::vector<Facts> facts(inputs.size());
  auto next = passed.begin();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!isGiven(inputs[i])) continue;
    if (*next) facts[i] = **next;
    ++next;
  }
  return facts;
}

/// A value that some node has yet to read.
struct LiveValue {
  Facts facts;
  size_t usesLeft;
};

}  // namespace

Interpreter::Interpreter(const Model& model) : model_(model) {
  for (const Graph* function : model.functions()) functions_[function->name()] = function;
}

void Interpreter::runModel(const Visitor& visit) {
  visit_ = &visit;
  run(model_.graph(), {}, {});
  for (const Graph* function : model_.functions()) run(*function, {}, {});
  visit_ = nullptr;
}

std::vector<Facts> Interpreter::resultsOf(const Node& node) {
  absl::node_hash_map<const Value*, Facts> operands;
  for (const Value* operand : node.operands()) operands[operand] = statedFacts(*operand);
  return runNode(node, [&](const Value* value) -> const Facts& { return operands[value]; });
}

bool Interpreter::knowsOperatorOf(const Node& node) {
  const Operator& op = operatorOf(node);
  return op.rule || op.function;
}

const Interpreter::Operator& Interpreter::operatorOf(const Node& node) {
  const auto [entry, isNew] = operators_.try_emplace(node.opId());
  Operator& op = entry->second;
  if (!isNew) return op;
  if (const auto function = functions_.find(node.op()); function != functions_.end()) op.function = function->second;
  // The variadic lists of the training operators mix dtypes under one variable.
  if (!node.op().starts_with("ai.onnx.preview")) op.signature = builtinSignature(model_.info(), node.op());
  op.rule = op.signature ? ruleFor(node.op()) : ruleOutsideOpset(node.op());
  if (!op.rule && op.signature && op.signature->pointwise) op.rule = inferBroadcast;
  op.opset = versionFor(model_.info(), node.op()).value_or(INT64_MAX);
  return op;
}

std::vector<Facts> Interpreter::run(const Graph& graph, const Inputs& passed, const Inputs& captured) {
  if (depth_ >= kMostDepth || (!visit_ && unvisitedSteps_ > kMostUnvisitedSteps)) return {};
  ++depth_;
  absl::node_hash_map<const Value*, LiveValue> live;
  const auto lookup = [&](const Value* value) -> const Facts& { return live[value].facts; };
  const auto define = [&](Value* value, Facts facts) {
    countSteps(1);
    if (work_ > kMostWork) return;
    settle(*value, facts);
    if (value->useCount() > 0) live[value] = {std::move(facts), value->useCount()};
  };

  const std::vector<Value*> inputs = graph.inputs();
  std::vector<Facts> given = factsOfInputs(graph, inputs, passed, captured);
  for (size_t i = 0; i < inputs.size(); ++i) define(inputs[i], std::move(given[i]));

  for (const Node* node : graph.nodes()) {
    countSteps(node->arguments().size() + 1);
    if (work_ > kMostWork) break;
    std::vector<Facts> results = runNode(*node, lookup);
    for (const Value* operand : node->operands()) {
      size_t& usesLeft = live[operand].usesLeft;
      --usesLeft;
      if (usesLeft == 0) live.erase(operand);
    }
    for (Value* result : node->results()) define(result, std::move(results[result->index()]));
  }

  std::vector<Facts> outputs;
  for (const Value* output : graph.outputs()) outputs.push_back(lookup(output));
  countSteps(outputs.size());
  --depth_;
  return outputs;
}

std::vector<Facts> Interpreter::runUnvisited(const Graph& graph, const Inputs& passed, const Inputs& captured) {
  const Visitor* outer = std::exchange(visit_, nullptr);
  std::vector<Facts> outputs = run(graph, passed, captured);
  visit_ = outer;
  return outputs;
}

std::vector<Facts> Interpreter::runNode(const Node& node, Lookup lookup) {
  Inputs inputs;
  Inputs captured;
  std::forward_list<Facts> literals;
  for (const Argument& argument : node.arguments()) {
    if (argument.passing != Passing::Positional && argument.passing != Passing::Captured) continue;
    Inputs& list = argument.passing == Passing::Captured ? captured : inputs;
    const Term& term = argument.term;
    if (isLiteral(term)) {
      list.push_back(&literals.emplace_front(Facts::ofLiteral(term)));
      continue;
    }
    forEachLeaf(term, [&](const Term& leaf) { list.push_back(leaf.asValue() ? &lookup(leaf.asValue()) : nullptr); });
  }
  const Operator& op = operatorOf(node);
  std::vector<Facts> results;
  if (node.body() || op.function) {
    if (node.body()) std::erase(inputs, nullptr);
    results = runUnvisited(node.body() ? *node.body() : *op.function, inputs, {});
  } else if (node.hasSubgraphs()) {
    results = runControlFlow(node, op.opset, inputs, captured);
  } else if (node.results().size() <= kMostResults) {
    results.resize(node.results().size());
    if (op.signature) applySignature(*op.signature, inputs, results);
    if (op.rule) applyRule(op.rule, Call(node, op.opset, inputs, results));
  }
  results.resize(node.results().size());
  std::for_each(results.begin(), results.end(), dropImpossibleSizes);
  return results;
}

std::vector<Facts> Interpreter::runControlFlow(const Node& node, int64_t opset, const Inputs& inputs,
                                               const Inputs& captured) {
  const std::vector<Graph*> graphs = node.subgraphs();
  if (graphs.size() == 1 && isLoop(node, opset)) {
    const auto runBody = [&](const Inputs& passed, bool isTrial) {
      return isTrial ? runUnvisited(*graphs[0], passed, captured) : run(*graphs[0], passed, captured);
    };
    return resultsOfLoop(node, inputs, runBody);
  }
  // The graphs of any other operator are run too, for the types of their own values.
  std::vector<std::vector<Facts>> outcomes;
  outcomes.reserve(graphs.size());
  for (const Graph* graph : graphs) outcomes.push_back(run(*graph, {}, captured));
  if (node.op() != "If" || graphs.size() != 2 || inputs.empty() || !inputs[0]) return {};
  return resultsOfIf(node, *inputs[0], outcomes[0], outcomes[1]);
}

/// Gives `facts` their final form, and charges for their size.
void Interpreter::settle(Value& value, Facts& facts) {
  const bool mayBeTensor = value.type().isTensor() || value.type().kind == Type::Kind::Unknown;
  if (value.constant()) {
    facts = Facts::of(*value.constant());
  } else if (visit_ && mayBeTensor) {
    (*visit_)(value, facts);
  }
  work_ += workIn(facts.shape) + workIn(facts.values);
  for (const Facts& item : facts.items) work_ += workIn(item.shape);
}

/// A value is visited once, so only the other runs can repeat without bound.
void Interpreter::countSteps(size_t steps) {
  if (!visit_) unvisitedSteps_ += steps;
}

}  // namespace graphmatch::onnx::inference
