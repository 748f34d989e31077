#include "formats/codec.h"

#include <system_error>

#include "base/encoding.h"
#include "frameworks/onnx/file/source_file.h"
#include "frameworks/onnx/onnx.h"

namespace graphmatch::onnx {
namespace {

constexpr Lookalike kOrtFile = {3, std::string_view("\0ORTM", 5),
                                "an ONNX Runtime .ort file; pass the .onnx that it was made from"};

class OnnxCodec final : public Codec {
 public:
  OnnxCodec()
      : Codec({.format = Format::Onnx,
               .names = {"onnx"},
               .title = "ONNX",
               .reach = Reach::OwnModels,
               .lookalikes = {kOrtFile}}) {}

  Confidence recognise(std::string_view content) const override {
    return !isText(decodeStart(content)) && recognises(content) ? Confidence::Likely : Confidence::None;
  }

  std::string_view mismatch(std::string_view /*content*/) const override {
    return ", not an ONNX model; check the download, or export the model again";
  }

  absl::StatusOr<std::unique_ptr<Model>> read(const ModelSource& source) const override {
    std::error_code missing;
    const bool isFile = source.path != "-" && std::filesystem::is_regular_file(source.path, missing);
    return prefixed(source.shown + ": ", onnx::read(source.bytes, isFile ? source.path : source.path.parent_path()));
  }

  std::vector<Companion> companions(const Model& model, const std::filesystem::path& /*path*/) const override {
    const auto* file = model.envelope<SourceFile>();
    if (!file) return {};
    std::vector<Companion> files;
    for (std::filesystem::path& path : file->externalData.paths()) {
      files.push_back({std::move(path), OutputSet::Role::Data});
    }
    return files;
  }

  absl::Status write(const Model& model, const Destination& destination, const EncodeOptions& options) const override {
    return destination.write([&](Output& out) {
      return onnx::write(model, out, {&destination, options.forceReencode});
    });
  }

  uint64_t estimateSize(const Model& model) const override {
    uint64_t size = Codec::estimateSize(model);
    for (const Graph* graph : model.graphs(/*withBodies=*/false)) {
      for (const Value* input : graph->inputs()) {
        if (const Tensor* tensor = input->stored().tensor) size += tensor->byteSize();
      }
    }
    return size;
  }
};

}  // namespace

const Codec& codec() {
  static const OnnxCodec codec;
  return codec;
}

}  // namespace graphmatch::onnx
