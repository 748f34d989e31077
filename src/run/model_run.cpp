#include "run/model_run.h"

#include <algorithm>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/tensors.h"
#include "compute/views.h"
#include "run/forecast.h"
#include "run/given_inputs.h"
#include "run/program.h"
#include "run/random_inputs.h"

namespace graphmatch {
namespace {

using compute::Datum;
using ValueSet = absl::flat_hash_set<const Value*>;

/// The leaves of the outputs that a caller gets, without the new contents of buffers.
std::vector<Term> userOutputsOf(const Graph& graph) {
  std::vector<Term> leaves;
  for (const Argument& output : graph.returnNode()->arguments()) {
    if (isReturnedToCaller(output, graph)) forEachLeaf(output.term, [&](const Term& leaf) { leaves.push_back(leaf); });
  }
  return leaves;
}

std::vector<const Value*> valuesNamed(const Graph& graph, const std::vector<std::string>& names) {
  ViewMap<const Value*> byName;
  for (const Value* input : graph.inputs()) byName.emplace(input->name(), input);
  for (const Node* node : graph.nodes()) {
    for (const Value* result : node->results()) byName.emplace(result->name(), result);
  }
  std::vector<const Value*> values;
  for (const std::string& name : names) {
    if (!byName.contains(name)) {
      std::vector<std::string_view> known;
      for (const auto& entry : byName) known.push_back(entry.first);
      std::sort(known.begin(), known.end());
      fail("the main graph has no value ", quote(name), didYouMean(name, known));
    }
    values.push_back(byName[name]);
  }
  return values;
}

Program programFor(const Graph& graph, const std::vector<std::string>& names, const std::vector<StateSlot>& state,
                   GraphFacts& facts) {
  if (!names.empty()) return programForValues(valuesNamed(graph, names), facts);
  std::vector<const Value*> outputs;
  for (const Term& leaf : userOutputsOf(graph)) {
    if (leaf.asValue()) outputs.push_back(leaf.asValue());
  }
  for (const StateSlot& slot : state) outputs.push_back(slot.value);
  return programForOutputs(graph, std::move(outputs), facts);
}

}  // namespace

bool isReturnedToCaller(const Argument& output, const Graph& graph) {
  if (output.passing == Passing::After) return false;
  return output.name.empty() || output.name == semanticsOf(graph).traits().returnedRole;
}

compute::Budget budgetFor(const RunLimits& limits) { return {limits.bytes, limits.steps, limits.iterations}; }

std::vector<const Value*> userInputsOf(const Graph& graph) {
  std::vector<const Value*> inputs;
  for (const Value* input : graph.inputs()) {
    if (input->role() == Role::Input || input->role() == Role::Literal) inputs.push_back(input);
  }
  return inputs;
}

std::vector<StateSlot> stateSlotsOf(const Model& model) {
  Operators operators(model);
  GraphFacts facts(model.graph(), operators);
  std::vector<StateSlot> slots;
  for (const Value* input : model.graph().inputs()) slots.push_back({input->name(), input, facts.isWritten(input)});
  for (const Argument& output : model.graph().returnNode()->arguments()) {
    if (output.passing == Passing::After || isReturnedToCaller(output, model.graph())) continue;
    const Value* value = output.term.asValue();
    if (value && value->type().isTensor()) slots.push_back({output.name, value, true});
  }
  return slots;
}

Datum copyOfDatum(const Datum& datum, const Type& type) {
  Datum copy = datum;
  if (datum.kind == Datum::Kind::Tensor) copy.array = packedLike(copyOf(datum.array), type);
  return copy;
}

ModelRun::ModelRun(const Model& model, const RunOptions& options, std::vector<StateSlot> state)
    : graph_(model.graph()),
      options_(options),
      state_(std::move(state)),
      operators_(model),
      facts_(graph_, operators_),
      program_(programFor(graph_, options.outputs, state_, facts_)) {
  const compute::Budget budget = budgetFor(options.limits);
  chooseInputs();
}

void ModelRun::chooseInputs() {
  SymbolValues::check(graph_.model(), options_.dims);
  SymbolValues symbols(graph_.model(), options_.dims, SymbolValues::Choice::Example);
  inputs_ = bindGivenInputs(graph_, options_.inputs, symbols);
  checkRunFitsLimitsByInference(program_, symbols, graph_.model(), options_.limits);

  const std::vector<const Value*> read = inputsOf(program_);
  ValueSet lacking(read.begin(), read.end());
  for (const auto& [given, datum] : inputs_) lacking.erase(given);
  std::vector<const Value*> missing = userInputsOf(graph_);
  std::erase_if(missing,
                [&](const Value* input) { return input->role() == Role::Literal || !lacking.contains(input); });
  if (!missing.empty() && !options_.fillsInputs) fail("the input ", quote(missing[0]->name()), " is missing");

  RandomInputs random(options_.seed);
  for (const Value* input : missing) {
    const Tensor* example = input->stored().tensor;
    const bool fits =
        example && example->storage && symbols.learn(input->type().shape.value_or(Shape()), example->dims).ok();
    const auto makeUp = [&] { return fits ? compute::arrayOf(*example) : random.datum(input->type(), symbols, {}); };
    inputs_.emplace_back(
        input, inContext([&] { return cat("the input ", quote(input->name()), " is missing, and cannot be made up"); },
                         makeUp));
    (fits ? exampleInputs_ : randomInputs_).emplace_back(input->name());
  }
}

/// Copies of the inputs; and the weights that the run writes to, of which some may share their storage.
Bindings ModelRun::freshBindings() {
  Bindings bindings;
  for (const auto& [input, datum] : inputs_) bindings.emplace_back(input, copyOfDatum(datum, input->type()));
  absl::flat_hash_map<std::pair<const Storage*, DType>, compute::Array> storages;
  for (const Value* weight : inputsOf(program_)) {
    const Tensor* content = weight->stored().tensor;
    const auto isWeight = [&](const auto& given) { return given.first == weight; };
    if (!weight->isWeight() || !content || !content->storage || !facts_.isWritten(weight)) continue;
    if (std::any_of(inputs_.begin(), inputs_.end(), isWeight)) continue;
    const auto [entry, isNew] = storages.try_emplace({content->storage.get(), content->dtype});
    if (isNew) entry->second = compute::storageOf(*content);
    bindings.emplace_back(weight,
                          restride(entry->second, content->dims, compute::layoutOf(*content).strides, content->offset));
  }
  return bindings;
}

std::vector<NamedDatum> ModelRun::run(const ValueObserver& observe) {
  const compute::Budget budget = budgetFor(options_.limits);
  std::vector<NamedDatum> outputs;
  if (options_.outputs.empty()) {
    const compute::Data results = interpret(program_, freshBindings(), operators_, observe);
    auto next = results.begin();
    for (const Term& leaf : userOutputsOf(graph_)) {
      if (leaf.asValue()) outputs.push_back({std::string(leaf.asValue()->name()), *next++});
      if (leaf.isNumberOrBool()) outputs.push_back({"", Datum::ofLiteral(leaf)});
    }
    for (const StateSlot& slot : state_) outputs.push_back({std::string(slot.name), *next++});
    return outputs;
  }
  // An inner value is copied as soon as it is computed, since a later call may write to it.
  const ValueSet wanted(program_.results.begin(), program_.results.end());
  absl::flat_hash_map<const Value*, Datum> seen;
  const auto keep = [&](const Value& value, const Datum& datum) {
    if (observe) observe(value, datum);
    if (wanted.contains(&value)) seen[&value] = copyOfDatum(datum);
  };
  interpret({program_.nodes}, freshBindings(), operators_, keep);
  for (const Value* value : program_.results) {
    if (!seen.contains(value)) seen[value] = interpret({{}, {value}}, inputs_, operators_)[0];
    outputs.push_back({std::string(value->name()), seen[value]});
  }
  return outputs;
}

}  // namespace graphmatch
