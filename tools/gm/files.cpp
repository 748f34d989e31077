#include "files.h"

#include <unistd.h>

#include <filesystem>

#include "console.h"
#include "failure.h"
#include "graphmatch/base/output.h"

namespace gm {
namespace {

using graphmatch::Format;
using graphmatch::Model;

bool toStandardOutput(const OutputOptions& output) { return output.path.empty() || output.path == "-"; }

}  // namespace

Model& readModel(const InputOptions& input) {
  if (input.path == "-" && ::isatty(STDIN_FILENO) != 0) note("Reading a model from standard input; Ctrl-D ends it.");
  static auto* const kept = new std::vector<std::unique_ptr<Model>>;  // Reachable, so no leak checker minds.
  return *kept->emplace_back(orFail(graphmatch::loadModel(input.path, input.load)));
}

Format outputFormat(const Model& model, const OutputOptions& output, Format standardOutput) {
  if (!toStandardOutput(output)) return orFail(graphmatch::formatToSave(model, output.path, output.format));
  const Format format = orFail(graphmatch::formatToSave(model, "-", output.format.value_or(standardOutput)));
  if ((format == Format::Pt2 || format == Format::Onnx) && ::isatty(STDOUT_FILENO) != 0) {
    throw Failure("will not write a binary model to a terminal; name a file with -o");
  }
  return format;
}

void writeModel(const Model& model, const OutputOptions& output, Format standardOutput) {
  ProgressBar bar;
  graphmatch::SaveOptions options{.format = outputFormat(model, output, standardOutput), .view = output.view};
  if (toStandardOutput(output)) return orFail(graphmatch::saveModel(model, "-", options));
  options.progress = [&](uint64_t written, uint64_t total) { bar.update(written, total); };
  orFail(graphmatch::saveModel(model, output.path, options));
}

bool isSameFile(const std::string& a, const std::string& b) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (a.empty() || a == "-" || b.empty() || fs::is_other(a, error)) return false;
  const fs::path first = fs::weakly_canonical(fs::absolute(a), error);
  return !error && first == fs::weakly_canonical(fs::absolute(b), error);
}

}  // namespace gm
