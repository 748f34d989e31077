#include "files.h"

#include <unistd.h>

#include <functional>

#include "failure.h"
#include "graphmatch/io/arrays.h"
#include "graphmatch/rewrite/rewrite.h"
#include "host.h"

namespace gm {
namespace {

using graphmatch::Format;
using graphmatch::Model;

bool toStandardOutput(const OutputOptions& output) { return output.pathOrDash() == "-"; }

bool isPicture(Format format) { return format == Format::Svg || format == Format::Dot; }

bool isView(Format format) { return format == Format::Explorer || isPicture(format); }

absl::StatusOr<Format> formatAskedFor(const Model& model, const OutputOptions& output, Format standardOutput) {
  const std::optional<Format> wanted =
      toStandardOutput(output) ? output.format.value_or(standardOutput) : output.format;
  return graphmatch::formatToSave(model, output.pathOrDash(), wanted);
}

}  // namespace

Model& readModel(const InputOptions& input) {
  if (input.host) return input.host->model;
  if (input.path == "-" && ::isatty(STDIN_FILENO) != 0) note("Reading a model from standard input; Ctrl-D ends it.");
  static auto* const kept = new std::vector<std::unique_ptr<Model>>;  // Reachable, so no leak checker minds.
  return *kept->emplace_back(orFail(graphmatch::loadModel(input.path, input.load)));
}

bool holdsAllPrograms(const Model& model) { return model.functions().size() >= model.info().otherPrograms.size(); }

void warnOfOtherPrograms(const Model& model, const InputOptions& input) {
  if (!input.load.program.empty()) return;
  for (const std::string& program : model.info().otherPrograms) {
    const std::string text = graphmatch::quote(program) + " is left out; choose it with --model";
    graphmatch::Logger::instance().log(graphmatch::LogLevel::Warning, text);
  }
}

graphmatch::RunOptions readFeed(const FeedOptions& feed) {
  graphmatch::RunOptions options = feed.run;
  for (const std::string& path : feed.archives) {
    for (graphmatch::NamedTensor& array : orFail(graphmatch::loadArrays(path)))
      options.inputs.push_back(std::move(array));
  }
  for (const auto& [name, path] : feed.arrays) options.inputs.push_back({name, orFail(graphmatch::loadArray(path))});
  return options;
}

std::vector<std::string> filesOf(const FeedOptions& feed) {
  std::vector<std::string> paths = feed.archives;
  for (const FeedOptions::Array& array : feed.arrays) paths.push_back(array.path);
  return paths;
}

Format outputFormat(const Model& model, const OutputOptions& output, Format standardOutput) {
  const Format format = orFail(formatAskedFor(model, output, standardOutput));
  if (output.narrowsPicture() && !isPicture(format)) throw Failure("--depth and --around need a .svg or .dot output");
  if (toStandardOutput(output) && graphmatch::isBinary(format) && ::isatty(STDOUT_FILENO) != 0) {
    throw Failure("will not write a binary model to a terminal; name a file with -o");
  }
  return format;
}

void checkCentre(const Model& model, const OutputOptions& output, std::string_view inputPath) {
  const std::string& centre = output.view.around;
  if (centre.empty()) return;
  const absl::Status status = graphmatch::findNode(model, centre).status();
  if (status.ok()) return;
  for (const graphmatch::Value* input : model.graph().inputs()) {
    if (input->name() != centre) continue;
    throw Failure(graphmatch::printable(inputPath) + ": --around takes a call, and " + graphmatch::quote(centre) +
                  (input->isWeight() ? " is a weight" : " is an input") + "; name a call that reads it");
  }
  orFail(status, inputPath);
}

absl::Status addTextFile(graphmatch::OutputSet& files, const std::string& path, std::string_view text,
                         std::string label) {
  const auto produce = [&](graphmatch::Output& out) {
    out.write(text);
    return absl::OkStatus();
  };
  return files.add(path, produce, {.label = std::move(label)});
}

Outputs::Outputs(const Model& model, const InputOptions& input, const std::vector<std::string>& otherInputs)
    : model_(model), inputPath_(input.path), isHosted_(input.host != nullptr) {
  graphmatch::protectInput(model, input.path, files_);
  for (const std::string& path : otherInputs) {
    if (!path.empty()) files_.protect(path);
  }
}

void Outputs::addModel(const OutputOptions& output, Format standardOutput) {
  if (isHosted_ && !output.given()) return;
  checkCentre(model_, output, inputPath_);
  graphmatch::SaveOptions options{.format = outputFormat(model_, output, standardOutput), .view = output.view};
  if (!toStandardOutput(output)) options.progress = std::bind_front(&ProgressBar::update, &bar_);
  orFail(files_.stage(
      [this, options, path = output.pathOrDash()] { return graphmatch::addModel(model_, path, files_, options); }));
}

void Outputs::rehearseModel(const OutputOptions& output) {
  if (output.given()) {
    checkCentre(model_, output, inputPath_);
    const graphmatch::SaveOptions options{.format = outputFormat(model_, output), .view = output.view};
    return orFail(files_.rehearse([&] { return graphmatch::addModel(model_, output.pathOrDash(), files_, options); }));
  }
  const absl::Status status = graphmatch::checkSavable(model_);
  if (status.ok()) return;
  throw Failure(graphmatch::printable(inputPath_) + ": the result could not be written as " +
                std::string(graphmatch::nameOf(model_.info().format)) + ": " + std::string(status.message()));
}

void Outputs::addView(const OutputOptions& output, Format standardOutput) {
  // The library's own hint for a wrong extension would also list the formats that are no views.
  const absl::StatusOr<Format> format = formatAskedFor(model_, output, standardOutput);
  if (!format.ok() || !isView(*format)) throw Failure("this command writes a view; name a .svg, .json or .dot file");
  addModel(output, *format);
}

void Outputs::addColouredView(OutputOptions output, std::vector<std::vector<const graphmatch::Node*>> groups) {
  output.view.highlights = std::move(groups);
  addView(output, Format::Explorer);
}

void Outputs::finishWithModel(const OutputOptions& output, bool isDryRun) {
  if (isDryRun) return rehearseModel(output);
  addModel(output);
  commit();
}

void Outputs::commit() {
  bar_.erase();
  orFail(files_.commit());
}

}  // namespace gm
