#include "formats/codec.h"

#include "views/dot/dot.h"

namespace graphmatch::dot {
namespace {

class DotCodec final : public Codec {
 public:
  DotCodec()
      : Codec(
            {.format = Format::Dot, .names = {"dot", "gv"}, .title = "DOT", .reach = Reach::ViewOnly, .isText = true}) {
  }

  absl::Status write(const Model& model, const Destination& destination, const EncodeOptions& options) const override {
    return destination.write([&](Output& out) { return dot::write(model, options.view, out); });
  }
};

}  // namespace

const Codec& codec() {
  static const DotCodec codec;
  return codec;
}

}  // namespace graphmatch::dot
