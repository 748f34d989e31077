#include <algorithm>

#include "base/failure.h"
#include "base/log.h"
#include "compute/budget.h"
#include "compute/functions.h"
#include "compute/rounding.h"
#include "graphmatch/run/run.h"
#include "run/closeness.h"
#include "run/counterparts.h"
#include "run/model_run.h"

namespace graphmatch {
namespace {

using compute::Datum;
using Compared = RunComparison::Output;

/// What `work` returns. An error says which model it is about.
template <typename Work>
auto about(const Model& model, std::string_view role, const Work& work) {
  const std::string& file = model.info().fileName;
  return inContext(
      [&] { return file.empty() ? cat("the ", role, " model") : cat("the ", role, " model, ", printable(file)); },
      work);
}

/// Says so if agreement on `outputs` means nothing.
void warnIfBlank(const std::vector<NamedDatum>& outputs) {
  for (const auto& [name, datum] : outputs) {
    if (datum.kind == Datum::Kind::Tensor && !compareResults(datum, datum, 0).sawNumbers)
      warn(quote(name), datum.array.count() == 0 ? " is empty" : " is all NaN",
           " on these inputs, so its agreement says little");
  }
}

class RunComparer {
 public:
  RunComparer(const Model& first, const Model& second, const RunOptions& options)
      : first_(first), second_(second), options_(options) {
    const auto state = commonState(first, second);
    about(first, "first", [&] { firstRun_.emplace(first, options, state.first); });
    secondOptions_ = optionsForSecond(*firstRun_, first, second, options);
    about(second, "second", [&] { secondRun_.emplace(second, secondOptions_, state.second); });
  }

  RunComparison compare() {
    const std::vector<NamedDatum> expected = runFirst();
    const std::vector<NamedDatum> actual = runSecond();
    warnIfBlank(expected);
    warnIfCalledDifferently(first_, second_);
    RunComparison comparison{compareOutputs(expected, actual, {})};
    if (comparison.agrees()) return comparison;
    if (!options_.tolerance) comparison.outputs = compareOutputs(expected, actual, runFirstUnrounded());
    if (!comparison.agrees()) comparison.firstDifference = firstDifference();
    return comparison;
  }

 private:
  std::vector<NamedDatum> runFirst(const ValueObserver& observe = {}) {
    return about(first_, "first", [&] { return firstRun_->run(observe); });
  }

  std::vector<NamedDatum> runSecond(const ValueObserver& observe = {}) {
    return about(second_, "second", [&] { return secondRun_->run(observe); });
  }

  /// Nothing if the run takes another course without rounding, and fails.
  std::vector<NamedDatum> runFirstUnrounded() {
    const compute::WithoutRounding exactly;
    return guarded([&]() -> absl::StatusOr<std::vector<NamedDatum>> { return runFirst(); })
        .value_or(std::vector<NamedDatum>());
  }

  std::vector<Compared> compareOutputs(const std::vector<NamedDatum>& expected, const std::vector<NamedDatum>& actual,
                                       const std::vector<NamedDatum>& unrounded) const {
    const compute::Budget budget(options_.limits.bytes, options_.limits.steps, 0);
    std::vector<Compared> outputs;
    const std::vector<size_t> twins = twinsOfOutputs(first_, expected, second_, actual);
    for (size_t i = 0; i < twins.size(); ++i) {
      const size_t twin = twins[i];
      const Datum* exact = i < unrounded.size() ? &unrounded[i].datum : nullptr;
      const Closeness closeness = compareResults(expected[i].datum, actual[twin].datum, options_.tolerance, exact);
      Compared& output = outputs.emplace_back(Compared{expected[i].name, closeness.largestError, closeness.difference});
      if (twin != i && output.difference.empty() && bothOrderOutputs(first_, second_))
        output.difference = cat("it is output ", twin, " of the second model, not ", i);
    }
    for (size_t i = outputs.size(); i < expected.size(); ++i)
      outputs.push_back({expected[i].name, compute::kInfinity, "only the first model has it"});
    for (size_t i = outputs.size(); i < actual.size(); ++i)
      outputs.push_back({actual[i].name, compute::kInfinity, "only the second model has it"});
    return outputs;
  }

  /// It keeps the first model's values a batch at a time, since all of them may not fit the memory.
  std::optional<Compared> firstDifference() {
    ViewSet namesOfSecond;
    for (const Node* node : second_.graph().nodes()) {
      for (const Value* result : node->results()) namesOfSecond.insert(result->name());
    }
    for (size_t start = 0, total = 1; start < total;) {
      std::vector<NamedDatum> batch;
      uint64_t bytes = 0;
      total = 0;
      runFirst([&](const Value& value, const Datum& datum) {
        if (!namesOfSecond.contains(value.name())) return;
        const bool wasInEarlierBatch = total < start;
        ++total;
        if (wasInEarlierBatch || bytes > options_.limits.bytes / 4) return;
        batch.push_back({std::string(value.name()), copyOfDatum(datum)});
        bytes += datum.array.count() * sizeof(compute::Cell);
      });
      if (std::optional<Compared> found = firstDifferenceIn(batch)) return found;
      start += std::max<size_t>(batch.size(), 1);
    }
    return std::nullopt;
  }

  std::optional<Compared> firstDifferenceIn(const std::vector<NamedDatum>& batch) {
    ViewMap<size_t> positions;
    for (size_t i = 0; i < batch.size(); ++i) positions.emplace(batch[i].name, i);
    size_t earliest = batch.size();
    std::optional<Compared> found;
    runSecond([&](const Value& value, const Datum& datum) {
      const auto position = positions.find(value.name());
      if (position == positions.end() || position->second >= earliest) return;
      const Closeness closeness = compareResults(batch[position->second].datum, datum, options_.tolerance);
      if (closeness.difference.empty()) return;
      earliest = position->second;
      found = {batch[earliest].name, closeness.largestError, closeness.difference};
    });
    return found;
  }

  const Model& first_;
  const Model& second_;
  const RunOptions& options_;
  RunOptions secondOptions_;
  std::optional<ModelRun> firstRun_;
  std::optional<ModelRun> secondRun_;
};

}  // namespace

bool RunComparison::agrees() const {
  return std::all_of(outputs.begin(), outputs.end(), [](const Compared& output) { return output.difference.empty(); });
}

absl::StatusOr<RunComparison> compareRuns(const Model& first, const Model& second, const RunOptions& options) {
  return guarded([&]() -> absl::StatusOr<RunComparison> { return RunComparer(first, second, options).compare(); });
}

}  // namespace graphmatch
