#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/base/limits.h"
#include "graphmatch/ir/model.h"

// The reference evaluator. Integers are exact, and floats are computed in double precision and rounded to the dtype of
// each result. An error has the code Unimplemented for an operator, an argument or a dtype that it does not know, and
// ResourceExhausted past a limit.
#pragma GCC visibility push(default)
namespace graphmatch {

/// What one run may use. Each is checked before the work that would pass it.
struct RunLimits {
  uint64_t bytes = limits::kRunBytes;            ///< Of the tensors that are alive together, at 8 for each element.
  uint64_t steps = limits::kRunSteps;            ///< A multiply-add is 1, any other element 8 and a call 10,000.
  uint64_t iterations = limits::kRunIterations;  ///< Of all loops together.
};

/// What running, comparing and verifying have in common.
struct TrialOptions {
  /// Of the random inputs. One seed gives the same numbers everywhere.
  uint64_t seed = 0;

  /// The values of symbolic sizes that no given input decides. A name that the model lacks is an error.
  std::map<std::string, int64_t, std::less<>> dims;

  RunLimits limits;

  /// Where floats are compared: their allowed difference, relative to their size. By default it suits the dtype.
  std::optional<double> tolerance;
};

struct RunOptions : TrialOptions {
  /// By the names of the model's inputs; `arr_0`, `arr_1` and so on go by position. Each must have the input's dtype
  /// and sizes. For a dtype that NumPy lacks, such as bf16, a wider one will do.
  std::vector<NamedTensor> inputs;

  /// Whether an input that is not given gets the file's example, or else random values. Otherwise it is an error.
  bool fillsInputs = true;

  /// Values of the main graph to give in place of its outputs. Only what they depend on runs.
  std::vector<std::string> outputs;
};

struct RunResult {
  /// In order. The items of a sequence are `NAME.0`, `NAME.1` and so on, and a result that is None is left out.
  std::vector<NamedTensor> outputs;

  /// The inputs that were not given, by what they got.
  std::vector<std::string> exampleInputs;
  std::vector<std::string> randomInputs;
};

/// Whether the caller of `graph` gets `output`, an argument of its return node. It gets no wait, no gradient, and no
/// new content of a buffer or an input.
bool isReturnedToCaller(const Argument& output, const Graph& graph);

/// Computes the outputs of `model`, which stays as it is even if it writes to its buffers. An error names the node.
absl::StatusOr<RunResult> runModel(const Model& model, const RunOptions& options = {});

/// The range and the mean of the elements of a tensor that are not NaN. All three are NaN if there are none.
struct Statistics {
  double min;
  double max;
  double mean;
  int64_t nanCount;
};

absl::StatusOr<Statistics> statisticsOf(const Tensor& tensor);

struct RunComparison {
  struct Output {
    std::string name;         ///< In the first model.
    double largestError = 0;  ///< Infinite if the types differ, or if only one of two elements is finite.
    std::string difference;   ///< How the two disagree, for people. Empty if they agree.
  };

  std::vector<Output> outputs;

  /// If any output disagrees: the first value of the first model that disagrees with its namesake in the second.
  std::optional<Output> firstDifference;

  bool agrees() const;
};

/// Runs both models on the inputs of the first, and compares their outputs, and then the inputs and buffers that either
/// changes. The second takes its inputs by name, or by position if its names are others. Outputs are paired in order,
/// unless they have the same names in another order and callers go by those names.
absl::StatusOr<RunComparison> compareRuns(const Model& first, const Model& second, const RunOptions& options = {});

}  // namespace graphmatch
#pragma GCC visibility pop
