#include <set>

#include "commands.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/edit/edit.h"
#include "graphmatch/io/arrays.h"

namespace gm {
namespace {

std::vector<graphmatch::NamedTensor> chosenWeights(const graphmatch::Model& model, const ConvertOptions& options) {
  std::vector<graphmatch::NamedTensor> weights;
  std::set<std::string> earlierNames;
  for (const std::string& glob : options.weights) {
    for (graphmatch::NamedTensor& weight : orFail(graphmatch::weightsOf(model, glob), options.input.path)) {
      if (!earlierNames.contains(weight.name)) weights.push_back(std::move(weight));
    }
    for (const graphmatch::NamedTensor& weight : weights) earlierNames.insert(weight.name);
  }
  return weights;
}

}  // namespace

Exit run(const ConvertOptions& options) {
  const graphmatch::Model& model = readModel(options.input);
  Outputs outputs(model, options.input);
  if (options.weights.empty()) {
    outputs.addModel(options.output, graphmatch::Format::Explorer);
  } else {
    graphmatch::OutputSet& files = outputs.files();
    orFail(files.stage([&, weights = chosenWeights(model, options)] {
      return graphmatch::addArrays(weights, options.output.path, files);
    }));
  }
  outputs.commit();
  return Exit::Done;
}

}  // namespace gm
