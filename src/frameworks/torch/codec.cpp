#include "formats/codec.h"

#include "base/status.h"
#include "frameworks/torch/pt2.h"
#include "frameworks/torch/view/fx_drawing.h"
#include "frameworks/torch/write/module_file.h"

namespace graphmatch::pt2 {
namespace {

class Pt2Codec final : public Codec {
 public:
  Pt2Codec()
      : Codec({.format = Format::Pt2,
               .names = {"pt2"},
               .title = ".pt2",
               .reach = Reach::OwnModels,
               .holdsPrograms = true}) {}

  Confidence recognise(std::string_view content) const override {
    return recognises(content) ? Confidence::Certain : Confidence::None;
  }

  std::string_view mismatch(std::string_view /*content*/) const override {
    return ", not a .pt2 archive; check the download, or export the model again with torch.export.save";
  }

  absl::StatusOr<std::unique_ptr<Model>> read(const ModelSource& source) const override {
    return prefixed(source.shown + ": ", pt2::read(source.bytes, source.program));
  }

  std::vector<Companion> companions(const Model& /*model*/, const std::filesystem::path& path) const override {
    std::vector<Companion> files;
    for (std::filesystem::path& module : existingModulesOf(path)) {
      files.push_back({std::move(module), OutputSet::Role::Derived});
    }
    return files;
  }

  absl::Status write(const Model& model, const Destination& destination, const EncodeOptions& options) const override {
    return destination.write([&](Output& out) {
      GM_ASSIGN_OR_RETURN(const std::optional<std::string> module, operatorModule(model));
      if (module) GM_RETURN_IF_ERROR(addModule(*module, destination));
      return pt2::write(model, out, {.forceReencode = options.forceReencode});
    });
  }

  uint64_t estimateSize(const Model& model) const override { return estimatedSize(model); }

  const explorer::Drawing* drawing() const override { return &fxDrawing(); }
};

}  // namespace

const Codec& codec() {
  static const Pt2Codec codec;
  return codec;
}

}  // namespace graphmatch::pt2
