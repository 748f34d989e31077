#include "run/interpreter.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/call.h"
#include "compute/tensors.h"
#include "graphmatch/base/limits.h"
#include "ir/waiting.h"

namespace graphmatch {
namespace {

using compute::Data;
using compute::Datum;

/// One run of one graph.
class Frame final : public compute::Machine {
 public:
  /// `attributes` are those of the call of the function that the graph is or lies in; null outside any such call.
  Frame(Operators& operators, const std::vector<Argument>* attributes, int depth)
      : operators_(operators), attributes_(attributes), depth_(depth) {
    if (depth > limits::kGraphNesting) failWith(overLimit("calls nest deeper than ", limits::kGraphNesting, " levels"));
  }

  void bind(const Value* value, Datum datum) { slots_[value].datum = std::move(datum); }

  void execute(const Program& program, const ValueObserver& observe) {
    for (const Value* result : program.results) ++slots_[result].usesLeft;
    for (const Node* node : program.nodes) {
      for (const Value* operand : node->operands()) ++slots_[operand].usesLeft;
    }
    for (const Node* node : program.nodes)
      inContext([&] { return placeInRun(*node, operators_); }, [&] { step(*node, observe); });
  }

  Data resultsOf(const Node& node) {
    compute::Budget::spendSteps(compute::kStepsPerCall);
    if (const Graph* body = node.body()) {
      Data operands;
      for (const Value* operand : readOperandsOf(node)) operands.push_back(valueOf(*operand));
      operands.resize(node.operands().size());
      return run(*body, operands);
    }
    const std::vector<Argument> arguments = argumentsOf(node);
    if (const Graph* function = operators_.functionOf(node)) return callFunction(*function, arguments);
    Datum results = operators_.evaluate(node, arguments, *this);
    if (results.kind == Datum::Kind::Several) return std::move(results.items);
    return {results};
  }

  Datum valueOf(const Value& operand) override {
    std::optional<Datum>& datum = slots_[&operand].datum;
    if (!datum) datum = inContext([&] { return quote(operand.name()); }, [&] { return storedDatumOf(operand); });
    return *datum;
  }

  Data run(const Graph& graph, const Data& inputs) override {
    return Frame(operators_, attributes_, depth_ + 1).runWhole(graph, inputs);
  }

  Operators& operators() override { return operators_; }

 private:
  struct Slot {
    std::optional<Datum> datum;
    size_t usesLeft = 0;
  };

  static Datum storedDatumOf(const Value& value) {
    if (value.role() == Role::Literal) return Datum::ofLiteral(value.stored().literal);
    if (!value.stored().tensor) failWith(absl::FailedPreconditionError("the model stores nothing for it"));
    return compute::arrayOf(*value.stored().tensor);
  }

  Data runWhole(const Graph& graph, const Data& given) {
    compute::Budget::spendSteps(compute::kStepsPerCall);
    std::vector<Value*> inputs = graph.inputs();
    // A merged operator passes the weights too.
    if (inputs.size() != given.size()) std::erase_if(inputs, std::mem_fn(&Value::isWeight));
    const bool mayOmitInputs = !graph.owner();
    if (given.size() > inputs.size() || (given.size() < inputs.size() && !mayOmitInputs))
      fail("the graph ", quote(graph.name()), " takes ", counted(inputs.size(), "input"), ", not ", given.size());
    for (size_t i = 0; i < inputs.size(); ++i) bind(inputs[i], i < given.size() ? given[i] : Datum());
    execute({{graph.nodes().begin(), graph.nodes().end()}, {graph.outputs().begin(), graph.outputs().end()}}, {});
    Data outputs;
    for (const Argument& output : graph.returnNode()->arguments())
      forEachLeaf(output.term, [&](const Term& leaf) { outputs.push_back(datumOf(leaf)); });
    return outputs;
  }

  Datum datumOf(const Term& term) { return term.asValue() ? valueOf(*term.asValue()) : Datum::ofLiteral(term); }

  /// The arguments of `node`, with the function's attributes in place of references to them.
  std::vector<Argument> argumentsOf(const Node& node) const {
    std::vector<Argument> arguments;
    for (const Argument& argument : node.arguments()) {
      const std::string_view name = operators_.semantics().attributeReferredTo(argument.term, operators_.model());
      if (name.empty()) {
        arguments.push_back(argument);
        continue;
      }
      if (!attributes_)
        compute::failUnknown(cat("the attribute ", quote(name), ", which each call of the function sets"));
      const auto isReferent = [&](const Argument& attribute) { return attribute.name == name; };
      const auto referent = std::find_if(attributes_->begin(), attributes_->end(), isReferent);
      if (referent == attributes_->end()) continue;
      if (referent->term.asGraph()) compute::failUnknown("a graph as the attribute of a function");
      arguments.push_back({argument.name, argument.passing, referent->term});
    }
    return arguments;
  }

  Data callFunction(const Graph& function, std::span<const Argument> arguments) {
    Data inputs;
    std::vector<Argument> attributes;
    for (const Argument& argument : arguments) {
      if (argument.passing == Passing::Positional) inputs.push_back(datumOf(argument.term));
      if (argument.passing == Passing::Keyword) attributes.push_back(argument);
    }
    const std::span<const Argument> defaults = operators_.semantics().defaultsOf(function);
    attributes.insert(attributes.end(), defaults.begin(), defaults.end());
    return Frame(operators_, &attributes, depth_ + 1).runWhole(function, inputs);
  }

  /// A dtype other than the recorded one means that the run is not the one that the framework would make.
  void checkRecord(const Value& value, const Datum& datum) const {
    const DType recorded = value.type().dtype;
    if (datum.kind != Datum::Kind::Tensor || recorded == DType::Unknown || recorded == datum.array.dtype) return;
    if (!operators_.semantics().recordsAllTypes(operators_.model().info())) return;
    fail("it gives ", datum.array.spell(), ", where the model records ", printable(value.type().toString()));
  }

  void step(const Node& node, const ValueObserver& observe) {
    Data results = resultsOf(node);
    for (const Value* operand : node.operands()) {
      Slot& slot = slots_[operand];
      --slot.usesLeft;
      if (slot.usesLeft == 0) slot.datum.reset();
    }
    for (const Value* result : node.results()) {
      if (result->type().kind == Type::Kind::None) {
        bind(result, Datum());
        continue;
      }
      if (result->index() >= results.size())
        fail("it gives ", counted(results.size(), "result"), ", not ", node.results().size());
      Datum& datum = results[result->index()];
      checkRecord(*result, datum);
      if (observe) observe(*result, datum);
      if (slots_[result].usesLeft > 0) bind(result, std::move(datum));
    }
  }

  Operators& operators_;
  const std::vector<Argument>* attributes_;
  int depth_;
  absl::flat_hash_map<const Value*, Slot> slots_;
};

}  // namespace

Data interpret(const Program& program, Bindings inputs, Operators& operators, const ValueObserver& observe) {
  Frame frame(operators, nullptr, 0);
  for (auto& input : inputs) frame.bind(input.first, std::move(input.second));
  frame.execute(program, observe);
  Data results;
  for (const Value* result : program.results) results.push_back(frame.valueOf(*result));
  return results;
}

Data interpretCall(const Node& call, const Bindings& operands, Operators& operators) {
  Frame frame(operators, nullptr, 0);
  for (const auto& [operand, datum] : operands) frame.bind(operand, datum);
  return frame.resultsOf(call);
}

std::string placeInRun(const Node& call, Operators& operators) {
  return cat(printable(operators.names().label(call.op())), ' ', quote(call.label()));
}

}  // namespace graphmatch
