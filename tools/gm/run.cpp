#include "graphmatch/run/run.h"

#include <unistd.h>

#include <algorithm>

#include "commands.h"
#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/io/arrays.h"
#include "reports.h"

namespace gm {
namespace {

void noteInputs(const std::vector<std::string>& names, const std::string& source) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ", ") + graphmatch::printable(name);
  if (!names.empty()) note(list + ": " + source);
}

/// How many arrays the run is sure to give. A sequence gives one for each of its items, which may be none.
size_t leastArraysOf(const graphmatch::Model& model, const RunOptions& options) {
  if (!options.feed.run.outputs.empty()) return options.feed.run.outputs.size();
  size_t count = 0;
  for (const graphmatch::Argument& output : model.graph().returnNode()->arguments()) {
    if (!graphmatch::isReturnedToCaller(output, model.graph())) continue;
    forEachLeaf(output.term, [&](const graphmatch::Term& leaf) {
      const graphmatch::Value* value = leaf.asValue();
      if (value ? value->type().isTensor() || value->type().isScalar() : leaf.isNumberOrBool()) ++count;
    });
  }
  return count;
}

/// A run may take minutes, so writing empty arrays is rehearsed first. That finds a bad path, and a .npy for several.
void requireWritable(const RunOptions& options, const graphmatch::Model& model) {
  const graphmatch::Tensor empty = orFail(graphmatch::Tensor::fromInts(graphmatch::DType::I64, {0}, {}));
  const std::vector<graphmatch::NamedTensor> arrays(std::max<size_t>(leastArraysOf(model, options), 1),
                                                    {"empty", empty});
  Outputs outputs(model, options.input, filesOf(options.feed));
  graphmatch::OutputSet& files = outputs.files();
  orFail(files.rehearse([&] { return graphmatch::addArrays(arrays, options.output, files); }));
}

}  // namespace

Exit run(const RunOptions& options) {
  if (options.output == "-" && options.json) throw Failure("--json and -o - would both write to standard output");
  if (options.output == "-" && ::isatty(STDOUT_FILENO) != 0)
    throw Failure("will not write arrays to a terminal; name a file with -o");
  const graphmatch::Model& model = readModel(options.input);
  const graphmatch::RunOptions settings = readFeed(options.feed);
  if (!options.output.empty()) requireWritable(options, model);

  const graphmatch::RunResult result = orFail(graphmatch::runModel(model, settings), options.input.path);
  noteInputs(result.exampleInputs, "not given, so the model's example is used");
  noteInputs(result.randomInputs, "not given, so random values are used, with --seed " + std::to_string(settings.seed));
  if (!options.output.empty()) {
    Outputs outputs(model, options.input, filesOf(options.feed));
    graphmatch::OutputSet& files = outputs.files();
    orFail(files.stage([&] { return graphmatch::addArrays(result.outputs, options.output, files); }));
    outputs.commit();
  }
  if (options.json) {
    print(outputsAsJson(result.outputs));
  } else if (options.output.empty()) {
    print(outputsAsText(result.outputs));
  }
  return Exit::Done;
}

}  // namespace gm
