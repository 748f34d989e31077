#include "base/zip_writer.h"
#include "formats/pt2/envelope.h"
#include "formats/pt2/failure.h"
#include "formats/pt2/pt2.h"

namespace graphmatch::pt2 {

absl::Status write(const Model& model, Output& out, const WriteOptions& options) {
  const auto* envelope = model.envelope<Pt2Envelope>();
  if (!envelope) return invalid("only a model that was read from a .pt2 can be written as one");
  if (model.edited() || options.forceReencode) return absl::UnimplementedError("cannot write an edited .pt2");
  const Archive& archive = envelope->archive;
  ZipWriter zip(out);
  for (const ZipEntry* entry : archive.entries()) {
    GM_RETURN_IF_ERROR(zip.copy(archive.entryName(archive.pathOf(*entry)), *entry));
  }
  return zip.finish();
}

uint64_t estimatedSize(const Model& model) {
  const auto* envelope = model.envelope<Pt2Envelope>();
  return envelope ? envelope->archive.fileSize() : 0;
}

absl::StatusOr<std::optional<std::string>> operatorModule(const Model& /*model*/) { return std::nullopt; }

}  // namespace graphmatch::pt2
