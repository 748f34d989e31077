#include "formats/pt2/archive_writer.h"
#include "formats/pt2/failure.h"
#include "formats/pt2/graph_writer.h"
#include "formats/pt2/program_writer.h"
#include "formats/pt2/pt2.h"
#include "formats/pt2/tensor_writer.h"

namespace graphmatch::pt2 {
namespace {

absl::Status checkWritable(const Model& model) {
  if (!model.envelope<Pt2Envelope>()) return invalid("only a model that was read from a .pt2 can be written as one");
  if (!model.functions().empty()) return invalid("a .pt2 cannot hold functions");
  return model.edited() ? model.verify() : absl::OkStatus();
}

void writeChanges(Writing& writing, ArchiveWriter& archive) {
  const Archive& base = writing.envelope.archive;
  // The graph goes first, so that a model that cannot be written is refused before its weights are copied.
  archive.putJson(base.graphPath(), [&](JsonWriter& json) { writeProgram(writing, json); });
  archive.remove(base.bodiesPath());
  if (!writing.mergedCalls.empty()) {
    archive.putJson(base.bodiesPath(), [&](JsonWriter& json) { GraphWriter::writeBodies(writing, json); });
  }
  writeSamples(writing, archive);
  for (const Table table : {Table::Weights, Table::Constants}) writeTensorTable(writing, table, archive);
}

}  // namespace

absl::Status write(const Model& model, Output& out, const WriteOptions& options) {
  GM_RETURN_IF_ERROR(checkWritable(model));
  return guarded([&] {
    const Pt2Envelope& envelope = *model.envelope<Pt2Envelope>();
    ArchiveWriter archive(envelope.archive, out);
    if (model.edited() || options.forceReencode) {
      Writing writing(model, envelope, options.forceReencode);
      writeChanges(writing, archive);
    }
    archive.finish();
    return absl::OkStatus();
  });
}

uint64_t estimatedSize(const Model& model) {
  const auto* envelope = model.envelope<Pt2Envelope>();
  return envelope ? envelope->archive.fileSize() : 0;
}

absl::StatusOr<std::optional<std::string>> operatorModule(const Model& model) {
  GM_RETURN_IF_ERROR(checkWritable(model));
  return guarded([&]() -> absl::StatusOr<std::optional<std::string>> {
    const MergedOperators merged(model);
    return merged.empty() ? std::nullopt : std::optional(merged.pythonModule());
  });
}

}  // namespace graphmatch::pt2
