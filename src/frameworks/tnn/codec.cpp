#include "formats/codec.h"

#include "frameworks/tnn/tnn.h"

namespace graphmatch::tnn {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kWeightsAlone = "a .tnnmodel, which holds only weights; pass the .tnnproto beside it";

class TnnCodec final : public Codec {
 public:
  TnnCodec()
      : Codec({.format = Format::Tnn,
               .names = {"tnnproto"},
               .title = ".tnnproto",
               .reach = Reach::OthersAsView,
               .isText = true,
               .lookalikes = {{0, "\x02\0\xbc\xfa"sv, kWeightsAlone}, {0, "\x04\0\xbc\xfa"sv, kWeightsAlone}}}) {}

  Confidence recognise(std::string_view content) const override {
    return recognises(content) ? Confidence::Certain : Confidence::None;
  }

  std::string_view mismatch(std::string_view content) const override {
    if (content.empty()) return {};
    return " without the header of a .tnnproto; check the download, or export the model again";
  }

  absl::StatusOr<std::unique_ptr<Model>> read(const ModelSource& source) const override {
    return prefixed(source.shown + ":", tnn::read(source.bytes));
  }

  /// The weights are never read, but the model is nothing without them.
  std::vector<Companion> companions(const Model& /*model*/, const std::filesystem::path& path) const override {
    if (path.empty()) return {};
    return {{std::filesystem::path(path).replace_extension(".tnnmodel"), OutputSet::Role::Data}};
  }

  absl::Status write(const Model& model, const Destination& destination, const EncodeOptions& options) const override {
    return destination.write(
        [&](Output& out) { return tnn::write(model.graph(), out, {.forceReencode = options.forceReencode}); });
  }
};

}  // namespace

const Codec& codec() {
  static const TnnCodec codec;
  return codec;
}

}  // namespace graphmatch::tnn
