#include <absl/container/flat_hash_map.h>
#include <climits>

#include "base/malformed.h"
#include "frameworks/onnx/onnx.h"
#include "frameworks/onnx/write/data_files.h"
#include "frameworks/onnx/write/encoded_model.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::onnx {
namespace {

// Protobuf parses nothing larger, and some of its parsers stop a few bytes short.
constexpr uint64_t kLargestMessage = INT_MAX - 1024;

absl::Status stateOfFiles(const ExternalData& data, const std::set<DataRange>& ranges) {
  for (const DataRange& range : ranges) GM_RETURN_IF_ERROR(data.file(range.location).state);
  return absl::OkStatus();
}

absl::Status writeRepacked(const Model& model, const SourceFile& file, bool reencode, DataFiles& files, Output& out) {
  Repacking repacking{.location = files.preferredName()};
  std::optional<EncodedModel> encoded(std::in_place, model, file, reencode, repacking);
  if (encoded->message().size() > kLargestMessage) {
    repacking.alsoInline = true;
    encoded.emplace(model, file, reencode, repacking);
  }
  if (encoded->message().size() > kLargestMessage) {
    return overLimit("even without its large tensors, the model exceeds the 2 GB that an ONNX file can hold");
  }
  if (encoded->tensors().movedAny()) {
    const std::string location = files.store(encoded->tensors().data(), file.bytes);
    if (location != repacking.location)
      encoded.emplace(model, file, reencode, Repacking{location, repacking.alsoInline});
  }
  return encoded->message().write(out, file.bytes);
}

absl::Status writeModel(const Model& model, const SourceFile& file, Output& out, const WriteOptions& options) {
  const EncodedModel encoded(model, file, options.forceReencode);
  const std::set<DataRange>& ranges = encoded.tensors().keptRanges();
  const bool fits = encoded.message().size() <= kLargestMessage;
  if (fits && ranges.empty()) return encoded.message().write(out, file.bytes);
  if (!options.destination || options.destination->kind == Destination::Kind::Stream) {
    return invalid(fits ? "the model has external data" : "the model exceeds 2 GB",
                   ", so it must be written to a file");
  }
  DataFiles files(*options.destination);
  const absl::Status readable = stateOfFiles(file.externalData, ranges);
  const bool leavesGaps = ranges.size() < file.externalData.ranges().size();
  // Data that no tensor refers to any longer is left behind by repacking, which needs to read the rest.
  const bool keepsFiles = fits && !(leavesGaps && readable.ok());
  if (keepsFiles && files.provide(file.externalData, ranges)) {
    return encoded.message().write(out, file.bytes);
  }
  GM_RETURN_IF_ERROR(readable);
  return writeRepacked(model, file, options.forceReencode, files, out);
}

/// Merged operators deepen a model, and the writer recurses.
absl::Status checkNesting(const Model& model) {
  absl::flat_hash_map<const Graph*, int> depths;
  for (const Graph* graph : model.graphs()) {
    const int depth = graph->owner() ? depths[&graph->owner()->graph()] + 1 : 0;
    if (depth > limits::kGraphNesting) return overLimit("graphs are nested more than ", limits::kGraphNesting, " deep");
    depths[graph] = depth;
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status write(const Model& model, Output& out, const WriteOptions& options) {
  if (model.info().dialect != Dialect::Onnx) {
    return invalid("cannot write ", nameOf(model.info().dialect), " operators as ONNX");
  }
  if (model.edited()) GM_RETURN_IF_ERROR(checkNesting(model));
  const SourceFile none;
  const auto* file = model.envelope<SourceFile>();
  return guarded(corruptModel, [&] { return writeModel(model, file ? *file : none, out, options); });
}

}  // namespace graphmatch::onnx
