#include "commands.h"
#include "failure.h"
#include "files.h"

namespace gm {

Exit run(const EditOptions& options) {
  graphmatch::Model& model = readModel(options.input);
  outputFormat(model, options.output);
  for (const EditOptions::Step& step : options.steps) orFail(step.apply(model), options.input.path + ": " + step.words);
  Outputs outputs(model, options.input, options.files);
  outputs.finishWithModel(options.output, options.dryRun);
  return Exit::Done;
}

}  // namespace gm
