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
  const graphmatch::RunComparison comparison = orFail(graphmatch::compareRuns(first, second, readFeed(options.feed)));
  print(options.json ? comparisonAsJson(comparison) : comparisonAsText(comparison));
  return comparison.agrees() ? Exit::Done : Exit::Missed;
}

}  // namespace gm
