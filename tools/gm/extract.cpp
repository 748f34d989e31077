#include "commands.h"
#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/subgraph/region.h"

namespace gm {

Exit run(const ExtractOptions& options) {
  graphmatch::Model& model = readModel(options.input);
  outputFormat(model, options.output);
  const size_t nodesBefore = model.nodeCount();
  const graphmatch::Region region =
      orFail(graphmatch::extractRegion(model, {options.starts, options.ends}), options.input.path);
  Outputs outputs(model, options.input);
  if (options.dryRun) {
    print(region.toString());
    outputs.rehearseModel(options.output);
  } else {
    outputs.addModel(options.output);
    outputs.commit();
  }
  note("nodes: " + std::to_string(nodesBefore) + " -> " + std::to_string(model.nodeCount()));
  return Exit::Done;
}

}  // namespace gm
