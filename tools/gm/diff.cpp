#include "graphmatch/diff/diff.h"

#include <algorithm>
#include <filesystem>
#include <limits>

#include "commands.h"
#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/run/run.h"
#include "reports.h"

namespace gm {
namespace {

using graphmatch::RunComparison;

/// Whether the flags mean nothing that only the main graph has, and both files can be read again.
bool canCompareAllPrograms(const DiffOptions& options) {
  const FeedOptions& feed = options.feed;
  const bool namesValues = !filesOf(feed).empty() || !feed.run.outputs.empty() || !feed.run.dims.empty();
  std::error_code ignored;
  return !namesValues && options.first.load.program.empty() &&
         std::filesystem::is_regular_file(options.first.path, ignored) &&
         std::filesystem::is_regular_file(options.second.path, ignored);
}

/// Adds the outputs of `program` to `whole`, as `program/output`.
void addComparisonOf(const std::string& program, DiffOptions options, RunComparison& whole) {
  options.first.load.program = program;
  options.second.load.program = program;
  const graphmatch::Model& first = readModel(options.first);
  const graphmatch::Model& second = readModel(options.second);
  RunComparison part = orFail(graphmatch::compareRuns(first, second, options.feed.run), program);
  for (RunComparison::Output& output : part.outputs) {
    output.name.insert(0, program + "/");
    whole.outputs.push_back(std::move(output));
  }
  if (whole.firstDifference || !part.firstDifference) return;
  whole.firstDifference = std::move(part.firstDifference);
  whole.firstDifference->name.insert(0, program + "/");
}

void addOtherPrograms(const graphmatch::Model& first, const graphmatch::Model& second, const DiffOptions& options,
                      RunComparison& whole) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<std::string>& ofFirst = first.info().otherPrograms;
  const std::vector<std::string>& ofSecond = second.info().otherPrograms;
  for (const std::string& program : ofFirst) {
    if (std::ranges::count(ofSecond, program) > 0) {
      addComparisonOf(program, options, whole);
    } else {
      whole.outputs.push_back({program + "/", kInfinity, "only the first model has it"});
    }
  }
  for (const std::string& program : ofSecond) {
    if (std::ranges::count(ofFirst, program) == 0)
      whole.outputs.push_back({program + "/", kInfinity, "only the second model has it"});
  }
}

Exit compareNumbers(const graphmatch::Model& first, const graphmatch::Model& second, const DiffOptions& options) {
  RunComparison comparison = orFail(graphmatch::compareRuns(first, second, readFeed(options.feed)));
  if (first.info().format == second.info().format && canCompareAllPrograms(options)) {
    addOtherPrograms(first, second, options, comparison);
  } else {
    warnOfOtherPrograms(first, options.first);
  }
  print(options.json ? comparisonAsJson(comparison) : comparisonAsText(comparison));
  return comparison.agrees() ? Exit::Done : Exit::Missed;
}

}  // namespace

Exit run(const DiffOptions& options) {
  const graphmatch::Model& first = readModel(options.first);
  const graphmatch::Model& second = readModel(options.second);
  if (options.run) return compareNumbers(first, second, options);
  if (!holdsAllPrograms(first)) warnOfOtherPrograms(first, options.first);
  const graphmatch::ModelDiff diff = orFail(graphmatch::compareModels(first, second));
  if (!options.folder.empty()) {
    Outputs outputs(first, options.first);
    graphmatch::OutputSet& files = outputs.files();
    graphmatch::protectInput(second, options.second.path, files);
    orFail(files.stage([&] { return diff.addViews(files, options.folder); }));
    outputs.commit();
  }
  print(options.json ? differencesAsJson(diff) : differencesAsText(diff));
  return diff.differences.empty() ? Exit::Done : Exit::Missed;
}

}  // namespace gm
