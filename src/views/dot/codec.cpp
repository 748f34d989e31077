#include "formats/codec.h"

#include "base/status.h"
#include "views/dot/dot.h"
#include "views/dot/graphviz.h"

namespace graphmatch::dot {
namespace {

class DotCodec final : public Codec {
 public:
  DotCodec()
      : Codec(
            {.format = Format::Dot, .names = {"dot", "gv"}, .title = "DOT", .reach = Reach::ViewOnly, .isText = true}) {
  }

  absl::Status write(const Model& model, const Destination& destination, const EncodeOptions& options) const override {
    return destination.write([&](Output& out) { return dot::write(model, options.view, Detail::Complete, out); });
  }
};

class SvgCodec final : public Codec {
 public:
  SvgCodec()
      : Codec({.format = Format::Svg,
               .names = {"svg"},
               .title = "picture in SVG",
               .reach = Reach::ViewOnly,
               .isText = true}) {}

  absl::Status write(const Model& model, const Destination& destination, const EncodeOptions& options) const override {
    return destination.write([&](Output& out) -> absl::Status {
      StringOutput digraph;
      GM_RETURN_IF_ERROR(dot::write(model, options.view, Detail::Readable, digraph));
      GM_ASSIGN_OR_RETURN(const std::string svg, renderSvg(digraph.take()));
      out.write(svg);
      return absl::OkStatus();
    });
  }
};

}  // namespace

const Codec& codec() {
  static const DotCodec codec;
  return codec;
}

const Codec& svgCodec() {
  static const SvgCodec codec;
  return codec;
}

}  // namespace graphmatch::dot
