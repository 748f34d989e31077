#include "graphmatch/diff/diff.h"

#include <filesystem>

#include "commands.h"
#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/base/logger.h"
#include "graphmatch/base/messages.h"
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
  return !namesValues && std::filesystem::is_regular_file(options.first.path, ignored) &&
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

Exit compareNumbers(const graphmatch::Model& first, const graphmatch::Model& second, const DiffOptions& options) {
  RunComparison comparison = orFail(graphmatch::compareRuns(first, second, readFeed(options.feed)));
  const bool wantsAll = options.first.load.program.empty() && first.info().format == second.info().format;
  for (const std::string& program : first.info().otherPrograms) {
    if (wantsAll && canCompareAllPrograms(options)) {
      addComparisonOf(program, options, comparison);
    } else if (options.first.load.program.empty()) {
      const std::string hint = graphmatch::quote(program) + " is not compared; compare it with --model";
      graphmatch::Logger::instance().log(graphmatch::LogLevel::Warning, hint);
    }
  }
  print(options.json ? comparisonAsJson(comparison) : comparisonAsText(comparison));
  return comparison.agrees() ? Exit::Done : Exit::Missed;
}

}  // namespace

Exit run(const DiffOptions& options) {
  const graphmatch::Model& first = readModel(options.first);
  const graphmatch::Model& second = readModel(options.second);
  if (options.run) return compareNumbers(first, second, options);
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
