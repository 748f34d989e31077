#include "graphmatch/run/run.h"

#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/rounding.h"
#include "compute/rows.h"
#include "compute/tensors.h"
#include "run/model_run.h"

namespace graphmatch {
namespace {

void addOutput(const std::string& name, const compute::Datum& datum, std::vector<NamedTensor>& outputs) {
  for (size_t i = 0; i < datum.items.size(); ++i) addOutput(cat(name, '.', i), datum.items[i], outputs);
  if (datum.array.buffer) outputs.push_back({name, compute::tensorOf(datum.array)});
}

}  // namespace

absl::StatusOr<RunResult> runModel(const Model& model, const RunOptions& options) {
  return guarded([&]() -> absl::StatusOr<RunResult> {
    ModelRun run(model, options);
    RunResult result{.exampleInputs = run.exampleInputs(), .randomInputs = run.randomInputs()};
    const std::vector<NamedDatum> outputs = run.run();
    // An output may be a view that is far larger than its cells.
    const compute::Budget budget(options.limits.bytes, options.limits.steps, 0);
    for (const NamedDatum& output : outputs) {
      const std::string name = output.name.empty() ? "output" : output.name;
      inContext([&] { return cat("the output ", quote(name)); },
                [&] { addOutput(name, output.datum, result.outputs); });
    }
    return result;
  });
}

absl::StatusOr<Statistics> statisticsOf(const Tensor& tensor) {
  return guarded([&]() -> absl::StatusOr<Statistics> {
    Statistics statistics{.min = NAN, .max = NAN, .mean = 0, .nanCount = 0};
    forEachCell(wide(compute::arrayOf(tensor)), [&](const compute::Cell& cell) {
      statistics.min = std::fmin(statistics.min, cell.real);
      statistics.max = std::fmax(statistics.max, cell.real);
      if (std::isnan(cell.real)) {
        ++statistics.nanCount;
      } else {
        statistics.mean += cell.real;
      }
    });
    statistics.mean /= static_cast<double>(tensor.elementCount() - statistics.nanCount);
    return statistics;
  });
}

}  // namespace graphmatch
