#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/pt2.h"
#include "frameworks/torch/write/archive_writer.h"
#include "frameworks/torch/write/bodies_writer.h"
#include "frameworks/torch/write/module_source.h"
#include "frameworks/torch/write/program_writer.h"
#include "frameworks/torch/write/sample_writer.h"
#include "frameworks/torch/write/table_writer.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::pt2 {
namespace {

absl::Status checkWritable(const Model& model) {
  if (!model.envelope<Pt2Envelope>()) return invalid("only a model that was read from a .pt2 can be written as one");
  if (!model.functions().empty()) return invalid("a .pt2 cannot hold functions");
  return absl::OkStatus();
}

void writeChanges(WritePlan& plan, ArchiveWriter& archive) {
  const Archive& base = plan.envelope.archive;
  // The graph goes first, so that a model that cannot be written is refused before its weights are copied.
  archive.putJson(base.graphPath(), [&](JsonWriter& json) { writeProgram(plan, json); });
  archive.remove(base.bodiesPath());
  if (!plan.mergedCalls.empty()) {
    archive.putJson(base.bodiesPath(), [&](JsonWriter& json) { writeBodies(plan, json); });
  }
  writeSamples(plan, archive);
  for (const Table table : {Table::Weights, Table::Constants}) writeTensorTable(plan, table, archive);
}

/// PyTorch loads every program of an archive, so the module must have the merged operators of all.
void addOtherPrograms(const Archive& archive, std::vector<std::string>& definitions) {
  size_t count = 0;
  for (const std::string_view program : archive.programs()) {
    const ZipEntry* bodies = program == archive.program() ? nullptr : archive.find(archive.bodiesPath(program));
    if (!bodies) continue;
    if (++count > limits::kMergedPrograms) {
      failWith(overLimit("more than ", limits::kMergedPrograms, " other programs have merged operators"));
    }
    const std::unique_ptr<Model> other = orFail(read(bodies->archive, program));
    const MergedOperators merged(*other);
    definitions.insert(definitions.end(), merged.definitions().begin(), merged.definitions().end());
  }
}

}  // namespace

absl::Status write(const Model& model, Output& out, const WriteOptions& options) {
  GM_RETURN_IF_ERROR(checkWritable(model));
  return guarded(corruptArchive, [&] {
    const Pt2Envelope& envelope = *model.envelope<Pt2Envelope>();
    ArchiveWriter archive(envelope.archive, out);
    if (model.edited() || options.forceReencode) {
      WritePlan plan(model, envelope, options.forceReencode);
      writeChanges(plan, archive);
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
  return guarded(corruptArchive, [&]() -> absl::StatusOr<std::optional<std::string>> {
    std::vector<std::string> definitions = MergedOperators(model).definitions();
    addOtherPrograms(model.envelope<Pt2Envelope>()->archive, definitions);
    return definitions.empty() ? std::nullopt : std::optional(pythonModule(definitions));
  });
}

}  // namespace graphmatch::pt2
