#include "formats/text_codec.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/text.h"
#include "text/text_model.h"

namespace graphmatch {
namespace {

bool hasGraphHeader(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  return std::any_of(lines.begin(), lines.end(), [](std::string_view line) {
    return trim(line).starts_with("graph") && line.find('(') != std::string_view::npos;
  });
}

class TextCodec final : public Codec {
 public:
  TextCodec()
      : Codec({.format = Format::Text,
               .names = {"txt", "text"},
               .title = "text graph",
               .reach = Reach::AllModels,
               .isText = true}) {}

  /// Any word is a TextGraph of one node, so those cannot be told from junk.
  Confidence recognise(std::string_view content) const override {
    const std::string start = decodeStart(content);
    if (!isText(start)) return Confidence::None;
    return hasGraphHeader(start) ? Confidence::Likely : Confidence::Possible;
  }

  absl::StatusOr<std::unique_ptr<Model>> read(const ModelSource& source) const override {
    return readTextModel(source.bytes.view(), source.shown);
  }

  absl::Status write(const Model& model, const Destination& destination,
                     const EncodeOptions& /*options*/) const override {
    return destination.write([&](Output& out) {
      printModel(model, out);
      return absl::OkStatus();
    });
  }
};

}  // namespace

const Codec& textCodec() {
  static const TextCodec codec;
  return codec;
}

}  // namespace graphmatch
