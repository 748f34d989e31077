#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/base/bytes.h"
#include "graphmatch/base/output_set.h"
#include "graphmatch/formats/view.h"
#include "graphmatch/ir/model.h"

#pragma GCC visibility push(default)
namespace graphmatch {

struct LoadOptions {
  /// Which program of a .pt2 that holds several. Empty picks `model`, or the only one. In a .tflite, the signature
  /// whose subgraph is the main graph. In a SavedModel, the tags of a MetaGraph, joined by commas.
  std::string program;
  /// The .caffemodel of a .prototxt. By default it is the one beside it with the same stem, if there is one.
  std::filesystem::path weightsFile;
};

/// Opens a .pt2, ONNX, .tflite, GraphDef, SavedModel, .prototxt, .tnnproto, SSA text or TextGraph, told apart by
/// content. "-" is standard input. Weights stay in the file until they are needed. An error starts with the path.
absl::StatusOr<std::unique_ptr<Model>> loadModel(const std::filesystem::path& path, const LoadOptions& options = {});

/// The same for bytes at hand. `path` names them in messages, and its folder is where ONNX external data is sought.
absl::StatusOr<std::unique_ptr<Model>> loadModel(const Bytes& bytes, const std::filesystem::path& path,
                                                 const LoadOptions& options = {});

struct SaveOptions {
  /// By default the path decides: see `formatToSave`.
  std::optional<Format> format;

  ViewOptions view;

  /// Encodes every node and value anew, even those that could be copied from the input. It exists to test encoders.
  bool forceReencode = false;

  /// Called as a long write proceeds, with the bytes written and an estimate of their total.
  std::function<void(uint64_t written, uint64_t total)> progress;

  /// Whether the file may take the place of an input model that the `OutputSet` protects.
  bool mayReplaceInput = true;
};

/// The format with this name or extension, in any case and without the dot: `json`, `txt`, `dot`, `svg`, `tnnproto`,
/// `pt2`, `onnx`, `tflite`, `pb`, `pbtxt`, `saved_model`, `prototxt`.
absl::StatusOr<Format> formatNamed(std::string_view name);

/// The usual name of each format.
std::vector<std::string> formatNames();

/// Whether files of this format are binary, and so unfit for a terminal.
bool isBinary(Format format);

/// Whether a model in this format is a folder.
bool isFolder(Format format);

/// The format in which `saveModel` would write to `path`: `wanted`, or else that of the extension. No extension, or an
/// unknown one that the model's own file had too, means the model's own format. Fails for any other extension, and
/// for a format that would need the operators translated.
absl::StatusOr<Format> formatToSave(const Model& model, const std::filesystem::path& path,
                                    std::optional<Format> wanted = std::nullopt);

/// Writes `model` in its own format or as a view; operators are never translated between frameworks. "-" is standard
/// output. The file appears whole or not at all, so `path` may be the model's own input. ONNX external data, a
/// .caffemodel, and the `STEM_ops.py` of a .pt2 with merged operators go beside it and appear with it. It refuses to
/// replace a data file of `model`.
absl::Status saveModel(const Model& model, const std::filesystem::path& path, const SaveOptions& options = {});

/// The same into a string. It fails for a model that needs files beside it.
absl::StatusOr<std::string> saveToString(const Model& model, Format format, const SaveOptions& options = {});

/// As `saveModel`, but adds the files to `outputs`, so that they appear together with others. Call it within
/// `OutputSet::stage`, or within `OutputSet::rehearse` for a dry run.
absl::Status addModel(const Model& model, const std::filesystem::path& path, OutputSet& outputs,
                      const SaveOptions& options = {});

/// The files beside the one that `model` was read from that hold its weights or assets. They are read on demand, so
/// they must not change while it lives. One may be missing.
std::vector<std::filesystem::path> dataFilesOf(const Model& model);

/// Declares to `outputs` that `model` was read from `path`. Nothing can then replace that file or those that go with
/// it, except that a model of the same format may take its place.
void protectInput(const Model& model, const std::filesystem::path& path, OutputSet& outputs);

/// Fails if `model` cannot be saved to any file, in `options.format` or else its own. It writes nothing, and does not
/// read the weights that would only be copied.
absl::Status checkSavable(const Model& model, const SaveOptions& options = {});

/// What `gm info` shows. It owns its data, so it may outlive the model.
struct ModelSummary {
  /// An input or an output of the main graph.
  struct Port {
    std::string name;  ///< Empty for an output that is a literal.
    std::string type;  ///< As SSA text spells it; for a literal, its value.
    std::string role;  ///< Empty for an ordinary one; otherwise such as `token` or `buffer_mutation:bn.running_mean`.
  };

  /// Weights that are counted together. Tied weights count once.
  struct Weights {
    DType dtype = DType::Unknown;
    uint64_t tensors = 0;
    uint64_t elements = 0;
    uint64_t bytes = 0;
  };

  struct OperatorCount {
    std::string op;
    uint64_t count = 0;
  };

  ModelInfo info;
  std::vector<Port> inputs;  ///< Without the weights.
  std::vector<Port> outputs;
  Weights weights;                       ///< All of them, with no dtype.
  std::vector<Weights> weightsByDType;   ///< Largest first.
  std::vector<OperatorCount> operators;  ///< Most frequent first, then by name.
  uint64_t nodes = 0;                    ///< Like `operators`, with nested graphs and functions but not merged bodies.
  uint64_t nestedGraphs = 0;
  uint64_t functions = 0;

  /// For people and for programs. Both end in a newline.
  std::string toText() const;
  std::string toJson() const;
};

/// Takes stock of `model` in O(N), without reading a weight.
ModelSummary summarize(const Model& model);

}  // namespace graphmatch
#pragma GCC visibility pop
