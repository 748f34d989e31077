#include "commands.h"
#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/subgraph/region.h"
#include "host.h"
#include "reports.h"

namespace gm {
namespace {

void writePattern(const graphmatch::Model& model, const ExtractOptions& options) {
  const std::string pattern = orFail(graphmatch::patternOfCut(model, options.cut), options.input.path);
  if (options.dryRun) return print(pattern);
  Outputs outputs(model, options.input);
  graphmatch::OutputSet& files = outputs.files();
  orFail(files.stage([&] { return addTextFile(files, options.output.pathOrDash(), pattern); }));
  outputs.commit();
}

}  // namespace

Exit run(const ExtractOptions& options) {
  graphmatch::Model& model = readModel(options.input);
  if (options.asPattern) {
    writePattern(model, options);
    return Exit::Done;
  }
  outputFormat(model, options.output);
  const size_t nodesBefore = model.nodeCount();
  const graphmatch::Region region = orFail(graphmatch::extractCut(model, options.cut), options.input.path);
  if (options.dryRun) print(region.toString());
  if (options.input.host) options.input.host->report = cutAsJson(region, nodesBefore, model.nodeCount());
  Outputs(model, options.input).finishWithModel(options.output, options.dryRun);
  note("nodes: " + std::to_string(nodesBefore) + " -> " + std::to_string(model.nodeCount()));
  return Exit::Done;
}

}  // namespace gm
