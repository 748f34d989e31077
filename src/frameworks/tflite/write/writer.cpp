#include "codecs/zip/writer.h"

#include <algorithm>

#include "base/failure.h"
#include "base/log.h"
#include "frameworks/tflite/tflite.h"
#include "frameworks/tflite/write/metadata.h"

namespace graphmatch::tflite {
namespace {

/// The main graph and the functions, in the order that they had, so that the first subgraph stays first.
std::vector<const Graph*> outermostGraphs(const Model& model, const SourceFile& source) {
  std::vector<const Graph*> graphs = {&model.graph()};
  graphs.insert(graphs.end(), model.functions().begin(), model.functions().end());
  const auto rankOf = [&](const Graph* graph) { return source.indexOf(*graph).value_or(SIZE_MAX); };
  const auto wasFirst = [&](const Graph* graph) { return rankOf(graph) == 0; };
  // If the first subgraph is gone, the main graph takes its place.
  const auto sorted = graphs.begin() + (std::any_of(graphs.begin(), graphs.end(), wasFirst) ? 0 : 1);
  std::stable_sort(sorted, graphs.end(), [&](const Graph* a, const Graph* b) { return rankOf(a) < rankOf(b); });
  return graphs;
}

Record recordOfModel(WriteState& state) {
  const SourceFile& source = state.source();
  const std::vector<const Graph*> graphs = outermostGraphs(state.model(), source);
  std::vector<int64_t> indices;
  indices.reserve(graphs.size());
  for (const Graph* graph : graphs) indices.push_back(state.reserveSubgraph(*graph));
  if (indices[0] != 0) fail("the first subgraph cannot be dropped from a model that has fields from a newer schema");
  std::vector<EntryPoint> entryPoints;
  for (size_t i = 0; i < graphs.size(); ++i) {
    WrittenSubgraph written = writeSubgraph(*graphs[i], state);
    entryPoints.push_back(entryPointOf(*graphs[i], indices[i], written, source));
    state.setSubgraph(indices[i], std::move(written.record));
  }
  Record root(source.root);
  if (!source.root) root.setInteger("version", kSchemaVersion);
  if (source.root.has("signature_defs")) root.setTables("signature_defs", signaturesOf(entryPoints, source));
  setMetadata(root, entryPoints[0], state);
  state.finish(root);
  return root;
}

absl::Status writeEnd(const SourceFile& source, const FileForm& form, uint64_t start, Output& out) {
  if (!form.keepsOldBytes) out.stream(source.trailer);
  if (!source.zip) return absl::OkStatus();
  ZipWriter zip(out, start);
  for (const ZipEntry& entry : source.zip->entries()) GM_RETURN_IF_ERROR(zip.copy(entry.name, entry));
  return zip.finish();
}

/// It tries the most compact form first. Nothing is written, and no weight is read, until one fits.
absl::Status writeAnew(const Model& model, const SourceFile& source, FileForm form, Output& out) {
  WriteState state(model, source, form);
  const Record root = recordOfModel(state);
  if (!form.keepsOldBytes && root.needsOldBytes()) {
    return writeAnew(model, source, {.keepsOldBytes = true, .hasPayloads = form.hasPayloads}, out);
  }
  if (!root.isChanged()) return Blob::of(source.bytes).write(out);
  if (!state.file().finish(root, kFileIdentifier)) {
    if (form.hasPayloads)
      return overLimit("even without its weights, the model exceeds the 2 GB that a FlatBuffer can hold");
    form.hasPayloads = true;
    return writeAnew(model, source, form, out);
  }
  for (const std::string& warning : state.warnings) warn(warning);
  if (form.keepsOldBytes)
    warn("the model has fields from a newer schema, so weights that it no longer needs stay in the file");
  const uint64_t start = out.position();
  GM_RETURN_IF_ERROR(state.file().write(out));
  return writeEnd(source, form, start, out);
}

}  // namespace

absl::Status write(const Model& model, Output& out, bool forceReencode) {
  if (model.info().dialect != Dialect::Tflite)
    return invalid("cannot write ", nameOf(model.info().dialect), " operators as TFLite");
  const SourceFile none;
  const auto* envelope = model.envelope<SourceFile>();
  const SourceFile& source = envelope ? *envelope : none;
  if (!source.root.bytes("external_buffers").empty())
    warn("the model has weights in other files, which are not copied with it");
  if (envelope && !model.edited() && model.functions().size() == source.functionCount && !forceReencode)
    return Blob::of(source.bytes).write(out);
  if (!source.obstacle.empty()) return invalid("an edit of this model cannot be saved: ", source.obstacle);
  return guarded(
      [&] { return writeAnew(model, source, {.hasPayloads = source.hasPayloads, .reencodes = forceReencode}, out); });
}

}  // namespace graphmatch::tflite
