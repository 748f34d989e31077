#pragma once

#include <string>
#include <vector>

#include "analysis/graph_facts.h"
#include "compute/budget.h"
#include "graphmatch/run/run.h"
#include "run/interpreter.h"

namespace graphmatch {

struct NamedDatum {
  std::string name;
  compute::Datum datum;
};

compute::Budget budgetFor(const RunLimits& limits);

/// The inputs that a caller passes, in order: no weights.
std::vector<const Value*> userInputsOf(const Graph& graph);

/// What a run may leave behind besides its outputs: an input or a buffer, or the new content that it returns for one.
struct StateSlot {
  std::string_view name;
  const Value* value;
  bool changes;
};

std::vector<StateSlot> stateSlotsOf(const Model& model);

/// A model with its inputs, which can run any number of times. Its members throw Failure.
class ModelRun {
 public:
  ModelRun(const Model& model, const RunOptions& options, std::vector<StateSlot> state = {});

  /// The outputs and then the `state`, or the values that the options name.
  std::vector<NamedDatum> run(const ValueObserver& observe = {});

  /// What each input got, if it is needed; and the names of those that were not given.
  const Bindings& inputs() const { return inputs_; }
  const std::vector<std::string>& exampleInputs() const { return exampleInputs_; }
  const std::vector<std::string>& randomInputs() const { return randomInputs_; }

 private:
  void chooseInputs();
  Bindings freshBindings();

  const Graph& graph_;
  const RunOptions& options_;
  std::vector<StateSlot> state_;
  Operators operators_;
  GraphFacts facts_;
  Program program_;
  Bindings inputs_;
  std::vector<std::string> exampleInputs_;
  std::vector<std::string> randomInputs_;
};

/// `datum` in cells of its own, laid out as `type` records, so that a write to either leaves the other alone.
compute::Datum copyOfDatum(const compute::Datum& datum, const Type& type = {});

}  // namespace graphmatch
