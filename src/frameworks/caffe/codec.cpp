#include <algorithm>

#include "base/encoding.h"
#include "base/failure.h"
#include "base/log.h"
#include "base/output/paths.h"
#include "base/word_list.h"
#include "codecs/prototext/fields.h"
#include "codecs/prototext/scalars.h"
#include "frameworks/caffe/caffe.h"
#include "frameworks/caffe/file/source_file.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::caffe {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kGraphFields = "layer layers input input_dim input_shape";
constexpr std::string_view kOtherNetFields = "name state force_backward debug_info";
constexpr std::string_view kSolverFields = "net net_param train_net test_net base_lr max_iter lr_policy solver_mode";

/// The start of `content` as text, long enough to get past a licence; or nothing unless a comment or a field is first.
/// A stray control character does not matter here, so that the reader can point at it.
std::string startOfText(std::string_view content) {
  constexpr size_t kLength = size_t{256} << 10;
  const std::string start = decodeStart(content);
  const std::string_view first = trim(start).substr(0, 1);
  return first == "#" || prototext::isIdentifier(first) ? decodeText(content.substr(0, kLength)) : std::string();
}

bool hasLeadingField(std::string_view text, std::string_view names) {
  constexpr size_t kFields = 16;
  const auto isOne = [&](const prototext::Field& field) { return isAmong(field.name, names); };
  return std::ranges::any_of(prototext::leadingFields(text, kFields), isOne);
}

fs::path weightsBeside(const fs::path& text) { return fs::path(text).replace_extension(".caffemodel"); }

bool isSameFile(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

bool isPresent(const fs::path& path) {
  std::error_code missing;
  return fs::exists(fs::symlink_status(path, missing));
}

/// Empty if there are none. The text may be a link, with the weights beside its target.
fs::path findWeights(const ModelSource& source) {
  if (!source.weightsFile.empty() || source.path == "-") return source.weightsFile;
  for (const fs::path& text : {source.path, realPathOf(source.path)}) {
    if (weightsBeside(text) != text && isPresent(weightsBeside(text))) return weightsBeside(text);
  }
  return {};
}

/// Adds the .caffemodel that is read with the .prototxt at `text`.
void addWeights(const Files& files, const SourceFile* source, const fs::path& text, OutputSet& outputs) {
  const fs::path path = weightsBeside(text);
  const std::string shown = printable(path.string());
  if (path == text) fail("that is the name of its weights; call it a .prototxt");
  if (!files.weights) {
    if (!isPresent(path)) return;
    fail("this model has no weights file, but ", shown, " would be read as one; remove that, or choose another name");
  }
  if (isSameFile(path, source->weightsPath)) {
    if (files.copiesSourceWeights) return;
    if (!isSameFile(text, source->textPath))
      fail("its weights would replace the input ", shown, "; choose another name");
  } else if (isSameFile(text, source->textPath)) {
    if (isPresent(path)) fail("its weights would replace ", shown, ", which was not read; choose another name");
    if (!files.fitsSourceWeights)
      warn("its weights are now in ", shown, ", and ", printable(source->weightsPath.string()), " no longer fits it");
  }
  orFail(outputs.add(path, files.weights, {.role = OutputSet::Role::Derived, .permissionsOf = text}));
}

class CaffeCodec final : public Codec {
 public:
  CaffeCodec()
      : Codec({.format = Format::Caffe,
               .names = {"prototxt"},
               .title = ".prototxt",
               .reach = Reach::OwnModels,
               .isText = true,
               .takesWeightsFile = true}) {}

  Confidence recognise(std::string_view content) const override {
    const std::string text = startOfText(content);
    if (hasLeadingField(text, kGraphFields)) return Confidence::Likely;
    // What has a fault before its first layer is still read, so that the error has a place.
    prototext::Scanner scanner(text, text);
    scanner.takeSpace();
    const std::string_view first = scanner.takeName();
    return isAmong(first, kGraphFields) || isAmong(first, kOtherNetFields) ? Confidence::Possible : Confidence::None;
  }

  std::string_view diagnose(std::string_view content) const override {
    const std::string text = startOfText(content);
    if (hasLeadingField(text, kSolverFields))
      return "a Caffe solver, which holds the settings of training; pass the .prototxt that its `net` names";
    if (hasLeadingField(text, "item"))
      return "a label map, which names the classes of a detector; pass the model itself";
    if (!WeightsFile::resembles(content)) return {};
    return "a .caffemodel, which holds the weights of a net; pass its .prototxt, and name this with --weights-file";
  }

  std::string_view mismatch(std::string_view content) const override {
    return content.empty() ? "" : " that does not start with the fields of a Caffe net; check the path";
  }

  absl::StatusOr<std::unique_ptr<Model>> read(const ModelSource& source) const override {
    const fs::path weightsPath = findWeights(source);
    std::optional<Bytes> weights;
    if (!weightsPath.empty()) {
      GM_ASSIGN_OR_RETURN(weights, Bytes::fromFile(weightsPath));
    }
    return located(source, caffe::read(source.bytes, weights, source.path, weightsPath));
  }

  /// The weights may be replaced along with the text that they are named after. Others may serve several nets.
  std::vector<Companion> companions(const Model& model, const fs::path& /*path*/) const override {
    const auto* file = model.envelope<SourceFile>();
    if (!file || file->weightsPath.empty()) return {};
    const bool isOwn = isSameFile(weightsBeside(file->textPath), file->weightsPath) ||
                       isSameFile(weightsBeside(realPathOf(file->textPath)), file->weightsPath);
    return {{file->weightsPath, isOwn ? OutputSet::Role::Derived : OutputSet::Role::Data}};
  }

  absl::Status write(const Model& model, const Destination& destination, const EncodeOptions& options) const override {
    GM_ASSIGN_OR_RETURN(const Files files, encode(model, options.forceReencode));
    if (destination.kind == Destination::Kind::Stream && !files.fitsSourceWeights)
      return invalid("the edit needs a new .caffemodel, for which a stream has no place; write to a file");
    GM_RETURN_IF_ERROR(destination.write([&](Output& out) {
      out.stream(files.text);
      return absl::OkStatus();
    }));
    if (destination.kind != Destination::Kind::File) return absl::OkStatus();
    fs::path last;
    for (const fs::path& name : destination.names()) {
      const fs::path weights = realPathOf(weightsBeside(name));
      if (weights != last) addWeights(files, model.envelope<SourceFile>(), name, *destination.outputs);
      last = weights;
    }
    return absl::OkStatus();
  }
};

}  // namespace

const Codec& codec() {
  static const CaffeCodec codec;
  return codec;
}

}  // namespace graphmatch::caffe
