#include "formats/codec.h"

#include <system_error>

#include "base/output/paths.h"
#include "base/status.h"

namespace graphmatch {

std::vector<std::filesystem::path> Destination::names() const {
  std::error_code missing;
  if (!std::filesystem::is_symlink(path, missing)) return {path};
  if (namesDescriptor(path)) return {realPathOf(path)};
  return {realPathOf(path), path};
}

absl::StatusOr<std::unique_ptr<Model>> Codec::read(const ModelSource& source) const {
  return invalid(source.shown, ": ", traits_.title, " cannot be read");
}

uint64_t Codec::estimateSize(const Model& model) const {
  constexpr uint64_t kBytesPerNode = 500;
  return model.nodeCount() * kBytesPerNode;
}

absl::StatusOr<std::unique_ptr<Model>> located(const ModelSource& source,
                                               absl::StatusOr<std::unique_ptr<Model>> model) {
  const bool hasCaret = messageOf(model.status()).ends_with('^');
  return prefixed(source.shown + (hasCaret ? ":" : ": "), std::move(model));
}

absl::StatusOr<std::unique_ptr<Model>> prefixed(std::string_view prefix, absl::StatusOr<std::unique_ptr<Model>> model) {
  if (model.ok()) return model;
  return absl::Status(model.status().code(), cat(prefix, messageOf(model.status())));
}

}  // namespace graphmatch
