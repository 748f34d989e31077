#include "formats/codec.h"

#include "views/explorer/explorer.h"

namespace graphmatch::explorer {
namespace {

class ExplorerCodec final : public Codec {
 public:
  ExplorerCodec()
      : Codec({.format = Format::Explorer,
               .names = {"json"},
               .title = "Model Explorer JSON",
               .reach = Reach::ViewOnly,
               .isText = true}) {}

  absl::Status write(const Model& model, const Destination& destination, const EncodeOptions& options) const override {
    return destination.write([&](Output& out) { return explorer::write(model, options.view, out); });
  }
};

}  // namespace

const Codec& codec() {
  static const ExplorerCodec codec;
  return codec;
}

}  // namespace graphmatch::explorer
