#pragma once

#include <optional>
#include <vector>

#include "run/random_inputs.h"
#include "run/trial.h"

namespace graphmatch {

/// The content that a trial gives `value`: a constant, or what the model stores for a weight. Null if it has no data.
const Tensor* storedContentOf(const Value& value, GraphFacts& facts);

/// The inputs of both sides of `claim`, each once.
std::vector<const Value*> inputsOf(const Claim& claim);

/// One way to make up the inputs of a claim.
struct InputPlan {
  SymbolValues::Choice sizes;

  /// Whether the sizes, and the numbers of integer vectors, are those that the graph computes from made-up inputs of
  /// its own. That costs a run of all that comes before, but works where the recorded types do not say enough.
  bool isTraced;

  /// What the symbolic sizes must exceed.
  int64_t floorOfSizes = 0;
};

/// The numbers up to `most` in size that either side holds as literals, or in constants of a few elements.
std::vector<double> numbersIn(const Claim& claim, GraphFacts& facts, double most);

/// The plans that are worth trying, the best first.
std::vector<InputPlan> inputPlansFor(const Claim& claim, GraphFacts& facts);

/// The inputs of a claim under one plan. Its members throw Failure.
class TrialInputs {
 public:
  TrialInputs(const Claim& claim, InputPlan plan, GraphFacts& facts, const TrialOptions& options);

  /// New random numbers, in the same sizes each time.
  Bindings draw(const Spread& spread);

  /// Inputs under which a result has other sizes than the model records cannot occur. It is about the last draw.
  absl::Status checkAgainstRecord(const Value& value, const compute::Datum& datum);

 private:
  compute::Datum storedOrRandom(const Value& input, SymbolValues& symbols, const Spread& spread);
  void trace(const RunLimits& limits);

  std::vector<const Value*> inputs_;
  GraphFacts& facts_;
  SymbolValues symbols_;
  std::optional<SymbolValues> drawn_;
  bool isTraced_;
  RandomInputs random_;
  Bindings traced_;
};

}  // namespace graphmatch
