#include "commands.h"
#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/base/messages.h"
#include "graphmatch/text/parser.h"
#include "reports.h"

namespace gm {
namespace {

void addParts(const graphmatch::Parts& parts, const PartitionOptions& options, graphmatch::OutputSet& files) {
  const auto add = [&] { return parts.addTo(files, options.parts); };
  orFail(options.dryRun ? files.rehearse(add) : files.stage(add));
  note(graphmatch::counted(parts.parts().size(), "part") + " in " + graphmatch::quote(options.parts));
}

}  // namespace

Exit run(const PartitionOptions& options) {
  if (options.json && options.output.takesStandardOutput())
    throw Failure("--json prints, so name a file for the model with -o");
  const std::vector<graphmatch::Rule> supported = orFail(graphmatch::loadSupported(options.supported));
  graphmatch::Model& model = readModel(options.input);
  outputFormat(model, options.output);
  std::optional<graphmatch::Parts> parts;
  if (!options.parts.empty())
    parts = orFail(graphmatch::Parts::of(model, supported, options.regions), options.input.path);
  const size_t nodesBefore = model.nodeCount();
  const std::vector<graphmatch::Node*> regions =
      orFail(graphmatch::partition(model, supported, options.regions), options.input.path);
  std::string listing = options.dryRun ? regionsAsText(regions) : "";
  if (options.json) listing = regionsAsJson(regions, nodesBefore, model.nodeCount());
  if (options.noBody) orFail(graphmatch::dropBodies(model), options.input.path);
  note(graphmatch::counted(regions.size(), "region") + ", and " +
       graphmatch::counted(model.nodeCount() - regions.size(), "call") + " outside");

  Outputs outputs(model, options.input, {options.supported});
  if (parts) addParts(*parts, options, outputs.files());
  const bool wantsModel = options.output.given() || (!parts && !options.json);
  if (wantsModel) {
    outputs.finishWithModel(options.output, options.dryRun);
  } else {
    outputs.commit();
  }
  print(listing);
  return Exit::Done;
}

}  // namespace gm
