#include <algorithm>
#include <filesystem>

#include <absl/strings/ascii.h>

#include "base/encoding.h"
#include "base/word_list.h"
#include "codecs/prototext/fields.h"
#include "frameworks/tensorflow/file/node_def.h"
#include "frameworks/tensorflow/file/source_file.h"
#include "frameworks/tensorflow/file/table.h"
#include "frameworks/tensorflow/tensorflow.h"

namespace graphmatch::tensorflow {
namespace {

/// Takes a delimited field of that number from the start of `rest`, and gives as much of its content as is there.
std::optional<std::string_view> takeStartOf(int number, std::string_view& rest) {
  if (!rest.starts_with(static_cast<char>(number << 3 | static_cast<int>(WireType::Delimited)))) return std::nullopt;
  rest.remove_prefix(1);
  const absl::StatusOr<uint64_t> size =
      guarded([&]() -> absl::StatusOr<uint64_t> { return protowire::takeVarint(rest); });
  if (!size.ok()) return std::nullopt;
  const std::string_view content = rest.substr(0, *size);
  rest.remove_prefix(content.size());
  return content;
}

bool isPlainWord(std::string_view text) { return !text.empty() && std::ranges::none_of(text, absl::ascii_iscntrl); }

/// Most writers start with a node, and a node with its name and its operator.
bool startsAsGraphDef(std::string_view content) {
  std::string_view node = takeStartOf(graph_def::kNode, content).value_or("");
  const std::string_view name = takeStartOf(node_def::kName, node).value_or("");
  const std::string_view op = takeStartOf(node_def::kOp, node).value_or("");
  return isPlainWord(name) && isPlainWord(op);
}

/// Whether its last node has a name and an operator, in whatever order the writer put the fields.
bool parsesAsGraphDef(std::string_view content) {
  const auto check = [&]() -> absl::StatusOr<bool> {
    const NodeDef node = NodeDef::parse(findField(content, graph_def::kNode).value_or(Field()).payload);
    return isPlainWord(node.name) && isPlainWord(node.op);
  };
  return !isText(decodeStart(content)) && guarded(check).value_or(false);
}

bool startsAsMetaGraph(std::string_view content) {
  return takeStartOf(meta_graph::kInfo, content) &&
         startsAsGraphDef(takeStartOf(meta_graph::kGraph, content).value_or(""));
}

/// Whether it is the fingerprint.pb of a SavedModel: five hashes, a version and perhaps an identifier.
bool isFingerprint(std::string_view content) {
  constexpr size_t kLargest = 256;
  constexpr int kHashes = 5;
  const auto check = [&]() -> absl::StatusOr<bool> {
    int hashes = 0;
    for (const Field& field : Fields(content)) hashes += field.number <= kHashes && field.varint > UINT32_MAX ? 1 : 0;
    return hashes >= kHashes - 1;  // A model without variables has no hash of a checkpoint.
  };
  return content.size() <= kLargest && guarded(check).value_or(false);
}

/// Whether `content` is a text whose first field has one of the space-separated `names`.
bool startsWithField(std::string_view content, std::string_view names) {
  const std::string start = decodeText(content.substr(0, size_t{1} << 20));
  const std::vector<prototext::Field> fields = prototext::leadingFields(start, 1);
  return !fields.empty() && isAmong(fields[0].name, names);
}

class TensorflowCodec : public Codec {
 public:
  using Codec::Codec;

  absl::StatusOr<std::unique_ptr<Model>> read(const ModelSource& source) const override {
    return located(source, tensorflow::read(source, traits().format));
  }

  absl::Status write(const Model& model, const Destination& destination, const EncodeOptions& options) const override {
    return tensorflow::write(model, traits().format, destination, options.forceReencode);
  }

  uint64_t estimateSize(const Model& model) const override {
    const auto* file = model.envelope<SourceFile>();
    return file ? file->bytes.size() : Codec::estimateSize(model);
  }
};

class GraphDefCodec final : public TensorflowCodec {
 public:
  GraphDefCodec()
      : TensorflowCodec({.format = Format::GraphDef,
                         .names = {"pb", "graphdef"},
                         .title = "GraphDef",
                         .reach = Reach::OwnModels,
                         .relatives = {Format::GraphDefText, Format::SavedModel}}) {}

  Confidence recognise(std::string_view content) const override {
    if (startsAsGraphDef(content)) return Confidence::Certain;
    return parsesAsGraphDef(content) ? Confidence::Likely : Confidence::None;
  }

  std::string_view diagnose(std::string_view content) const override {
    if (isTable(content))
      return "the index of a TensorFlow checkpoint, which holds weights but no graph; pass a SavedModel or a frozen "
             "graph";
    if (startsAsMetaGraph(content))
      return "the .meta file of a TensorFlow checkpoint, a graph for training; export a SavedModel or a frozen graph";
    return {};
  }

  std::string_view mismatch(std::string_view /*content*/) const override {
    return ", not a GraphDef, a SavedModel or an ONNX model; check the download, or export the model again";
  }
};

class GraphDefTextCodec final : public TensorflowCodec {
 public:
  GraphDefTextCodec()
      : TensorflowCodec({.format = Format::GraphDefText,
                         .names = {"pbtxt"},
                         .title = ".pbtxt",
                         .reach = Reach::OwnModels,
                         .isText = true,
                         .relatives = {Format::GraphDef, Format::SavedModel}}) {}

  /// Any text may be one with a fault at its start, which the reader can point to.
  Confidence recognise(std::string_view content) const override {
    if (!isText(decodeStart(content))) return Confidence::None;
    return startsWithField(content, "node library versions version debug_info") ? Confidence::Likely
                                                                                : Confidence::Possible;
  }

  std::string_view diagnose(std::string_view content) const override {
    if (startsWithField(content, "model_checkpoint_path"))
      return "the list of TensorFlow checkpoints in a folder, not a model; pass a SavedModel or a frozen graph";
    if (startsWithField(content, "meta_info_def graph_def"))
      return "the MetaGraph of a TensorFlow checkpoint, a graph for training; export a SavedModel or a frozen graph";
    if (startsWithField(content, "model train_config"))
      return "the configuration of a training pipeline, not a model; pass the SavedModel or the frozen graph beside it";
    return {};
  }
};

class SavedModelCodec final : public TensorflowCodec {
 public:
  SavedModelCodec()
      : TensorflowCodec({.format = Format::SavedModel,
                         .names = {"saved_model"},
                         .title = "SavedModel",
                         .reach = Reach::OwnModels,
                         .holdsPrograms = true,
                         .isFolder = true}) {}

  /// An ONNX model of the first IR version starts with the same three bytes, but then has the name of its producer.
  Confidence recognise(std::string_view content) const override {
    constexpr std::string_view kSchemaVersion = "\x08\x01";
    // It starts like an ONNX model, whose reader would call it corrupt. So it is claimed here, for `read` to refuse.
    if (isFingerprint(content)) return Confidence::Certain;
    if (!content.starts_with(kSchemaVersion))
      return startsWithField(content, "saved_model_schema_version meta_graphs") ? Confidence::Likely : Confidence::None;
    content.remove_prefix(kSchemaVersion.size());
    std::string_view metaGraph = takeStartOf(saved_model::kMetaGraph, content).value_or("");
    for (int number = meta_graph::kInfo; number <= meta_graph::kObjectGraph; ++number) {
      if (takeStartOf(number, metaGraph)) return Confidence::Certain;
    }
    return Confidence::None;
  }

  absl::StatusOr<std::unique_ptr<Model>> read(const ModelSource& source) const override {
    if (!isFingerprint(source.bytes.view())) return TensorflowCodec::read(source);
    return invalid(source.shown, ": this is the fingerprint of a SavedModel, not its graph; pass the folder");
  }

  std::optional<std::filesystem::path> fileIn(const std::filesystem::path& folder) const override {
    for (const char* name : {"saved_model.pb", "saved_model.pbtxt"}) {
      std::error_code missing;
      if (std::filesystem::exists(folder / name, missing)) return folder / name;
    }
    return std::nullopt;
  }

  std::vector<Companion> companions(const Model& model, const std::filesystem::path& /*path*/) const override {
    const auto* file = model.envelope<SourceFile>();
    if (!file) return {};
    std::vector<Companion> files;
    for (const std::filesystem::path& name : file->companions) {
      std::error_code missing;
      if (!std::filesystem::is_directory(file->folder / name, missing))
        files.push_back({file->folder / name, OutputSet::Role::Data});
    }
    return files;
  }
};

}  // namespace

const Codec& graphDefCodec() {
  static const GraphDefCodec codec;
  return codec;
}

const Codec& graphDefTextCodec() {
  static const GraphDefTextCodec codec;
  return codec;
}

const Codec& savedModelCodec() {
  static const SavedModelCodec codec;
  return codec;
}

}  // namespace graphmatch::tensorflow
