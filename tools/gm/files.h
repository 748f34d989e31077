#pragma once

#include <string>
#include <vector>

#include "console.h"
#include "graphmatch/base/output_set.h"
#include "graphmatch/ir/model.h"
#include "options.h"

// The commands' way in and out. Each function throws Failure.
namespace gm {

/// The model lives until the process ends, which frees it faster than its destructor would.
graphmatch::Model& readModel(const InputOptions& input);

/// Whether the further programs of its file are functions of `model`, as a .tflite's signatures are.
bool holdsAllPrograms(const graphmatch::Model& model);

/// For a command that covers only one program, unless the user chose it.
void warnOfOtherPrograms(const graphmatch::Model& model, const InputOptions& input);

/// `feed.run` with the arrays of the files that `feed` names; and the paths of those.
graphmatch::RunOptions readFeed(const FeedOptions& feed);
std::vector<std::string> filesOf(const FeedOptions& feed);

/// The format that `output` asks for; `standardOutput` if it names neither a format nor a file. Fails if `model`
/// cannot be written in it, so a command may ask before it starts on its work.
graphmatch::Format outputFormat(const graphmatch::Model& model, const OutputOptions& output,
                                graphmatch::Format standardOutput = graphmatch::Format::Text);

/// Fails if `--around` names no call of `model`, which was read from `inputPath`.
void checkCentre(const graphmatch::Model& model, const OutputOptions& output, std::string_view inputPath);

/// Adds a file that holds `text`. Messages call it `label`, if there is one.
absl::Status addTextFile(graphmatch::OutputSet& files, const std::string& path, std::string_view text,
                         std::string label = {});

/// All that a command writes. Nothing appears before `commit`, and nothing replaces what the command read.
class Outputs {
 public:
  /// `model` was read from `input`. `otherInputs` are files of rules and plugins; an empty path is none.
  Outputs(const graphmatch::Model& model, const InputOptions& input, const std::vector<std::string>& otherInputs = {});

  /// For files other than the model.
  graphmatch::OutputSet& files() { return files_; }

  /// Adds the model in the format of `outputFormat`.
  void addModel(const OutputOptions& output, graphmatch::Format standardOutput = graphmatch::Format::Text);

  /// Fails as `addModel` would, and adds nothing. If `output` says nothing, the model's own format is tried, since
  /// that is what a dry run leads up to.
  void rehearseModel(const OutputOptions& output);

  /// As `addModel`, but it fails for any format that is not a view.
  void addView(const OutputOptions& output, graphmatch::Format standardOutput);

  /// Adds a view in which `groups` of nodes are coloured. It fails for any other format.
  void addColouredView(OutputOptions output, std::vector<std::vector<const graphmatch::Node*>> groups);

  void commit();

  /// Adds the model and commits, or in a dry run only rehearses.
  void finishWithModel(const OutputOptions& output, bool isDryRun);

 private:
  const graphmatch::Model& model_;
  std::string inputPath_;
  bool isHosted_;
  ProgressBar bar_;
  graphmatch::OutputSet files_;
};

}  // namespace gm
