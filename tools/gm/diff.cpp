#include "graphmatch/diff/diff.h"

#include "commands.h"
#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/run/run.h"
#include "reports.h"

namespace gm {

Exit run(const DiffOptions& options) {
  const graphmatch::Model& first = readModel(options.first);
  const graphmatch::Model& second = readModel(options.second);
  if (options.run) {
    const graphmatch::RunComparison comparison = orFail(graphmatch::compareRuns(first, second, readFeed(options.feed)));
    print(options.json ? comparisonAsJson(comparison) : comparisonAsText(comparison));
    return comparison.agrees() ? Exit::Done : Exit::Missed;
  }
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
