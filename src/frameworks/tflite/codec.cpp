#include "formats/codec.h"

#include "frameworks/tflite/file/source_file.h"
#include "frameworks/tflite/tflite.h"

namespace graphmatch::tflite {
namespace {

class TfliteCodec final : public Codec {
 public:
  TfliteCodec()
      : Codec({.format = Format::Tflite,
               .names = {"tflite", "lite"},
               .title = ".tflite",
               .reach = Reach::OwnModels,
               .holdsPrograms = true,
               .lookalikes = {{0, "LITERTLM", "a .litertlm bundle; unpack it, and pass one of its .tflite files"}}}) {}

  /// The identifier follows the offset of the root, which is far too small to be text.
  Confidence recognise(std::string_view content) const override {
    const bool hasIdentifier = content.size() >= 8 && content.substr(4, 4) == kFileIdentifier;
    return hasIdentifier && content[3] == '\0' ? Confidence::Certain : Confidence::None;
  }

  std::string_view mismatch(std::string_view /*content*/) const override {
    return ", not a TFLite model; check the download, or convert the model again";
  }

  absl::StatusOr<std::unique_ptr<Model>> read(const ModelSource& source) const override {
    return prefixed(source.shown + ": ", tflite::read(source.bytes, source.program));
  }

  absl::Status write(const Model& model, const Destination& destination, const EncodeOptions& options) const override {
    return destination.write([&](Output& out) { return tflite::write(model, out, options.forceReencode); });
  }

  uint64_t estimateSize(const Model& model) const override {
    const auto* file = model.envelope<SourceFile>();
    return file ? file->bytes.size() : Codec::estimateSize(model);
  }
};

}  // namespace

const Codec& codec() {
  static const TfliteCodec codec;
  return codec;
}

}  // namespace graphmatch::tflite
