#include <algorithm>

#include <climits>

#include "base/failure.h"
#include "formats/onnx/data_files.h"
#include "formats/onnx/graph_writer.h"
#include "formats/onnx/onnx.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::onnx {
namespace {

// Protobuf parses nothing larger, and some of its parsers stop a few bytes short.
constexpr uint64_t kLargestMessage = INT_MAX - 1024;

/// The IR version that came with the model's opset, for a model that was not read from a file.
int64_t irVersionForOpsets(const Opsets& opsets) {
  const auto standard = opsets.find("");
  const int64_t opset = standard == opsets.end() ? 0 : standard->second;
  return kIrWithFunctions + (opset >= 19) + (opset >= 21) + (opset >= 23) + (opset >= 24) + (opset >= 25);
}

bool needsNewFunctions(const Model& model) {
  const auto isBody = [](const Graph* graph) { return graph->owner() && graph->owner()->body() == graph; };
  const auto isNew = [](const Graph* function) { return function->source().empty(); };
  const std::vector<Graph*> graphs = model.graphs();
  return std::any_of(graphs.begin(), graphs.end(), isBody) ||
         std::any_of(model.functions().begin(), model.functions().end(), isNew);
}

/// A Model message, with what it expects of the files beside it.
class EncodedModel {
 public:
  EncodedModel(const Model& model, const SourceFile& file, bool reencode, std::optional<Repacking> repacking = {})
      : context_{model, file, reencode, file.irVersion, TensorWriter(file, reencode, std::move(repacking))} {
    const bool untouched = !reencode && !model.edited() && model.info().opsets == file.opsets && !file.bytes.empty();
    message_ = untouched ? context_.tensors.copy(Holder::Model, file.bytes.view()) : encode();
  }

  const Rope& message() const { return message_; }
  const TensorWriter& tensors() const { return context_.tensors; }

 private:
  Rope encode() {
    const Model& model = context_.model;
    const std::string_view source = context_.file.bytes.view();
    if (source.empty()) context_.irVersion = irVersionForOpsets(model.info().opsets);
    if (needsNewFunctions(model)) context_.irVersion = std::max(context_.irVersion, kIrWithFunctions);
    Rope graph = GraphWriter(context_, model.graph()).mainGraph();
    Rope functions = encodeFunctions();
    Rope opsets = encodeOpsets();

    Rope message;
    message.addInteger(pb::Model::kIrVersionFieldNumber, context_.irVersion);
    message.addMessage(pb::Model::kGraphFieldNumber, std::move(graph));
    message.append(std::move(opsets));
    for (const Field& field : Fields(source)) {
      switch (field.number) {
        case pb::Model::kIrVersionFieldNumber:
        case pb::Model::kGraphFieldNumber:
        case pb::Model::kOpsetFieldNumber:
        case pb::Model::kFunctionFieldNumber: break;
        default: message.append(context_.tensors.copy(Holder::Model, field.whole));
      }
    }
    message.append(std::move(functions));
    return message;
  }

  Rope encodeFunctions() {
    Rope fields;
    for (const Graph* function : context_.model.functions()) {
      fields.addMessage(pb::Model::kFunctionFieldNumber, encodeFunction(*function, context_));
    }
    for (MergedFunctions::Function& function : context_.merged.all()) {
      fields.addMessage(pb::Model::kFunctionFieldNumber, std::move(function.message));
    }
    return fields;
  }

  // The first IR versions imply the default domain and cannot import another.
  Rope encodeOpsets() {
    Domains needed = context_.domains;
    if (context_.file.irVersion < kIrWithOpsets) {
      needed.erase("");
      if (!needed.empty() || context_.model.info().opsets != context_.file.opsets) {
        context_.irVersion = std::max(context_.irVersion, kIrWithOpsets);
      }
      if (context_.irVersion >= kIrWithOpsets) needed.emplace("");
    }
    Rope fields;
    context_.addOpsets(fields, pb::Model::kOpsetFieldNumber, context_.file.bytes.view(), std::move(needed));
    return fields;
  }

  WriteContext context_;
  Rope message_;
};

absl::Status stateOfFiles(const ExternalData& data, const std::set<DataRange>& ranges) {
  for (const DataRange& range : ranges) GM_RETURN_IF_ERROR(data.file(range.location).state);
  return absl::OkStatus();
}

bool isPlaceForFiles(const std::optional<std::filesystem::path>& destination) {
  if (!destination || *destination == "-") return false;
  std::error_code ignored;
  return !std::filesystem::exists(*destination, ignored) || std::filesystem::is_regular_file(*destination, ignored);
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
  if (!isPlaceForFiles(options.destination)) {
    return invalid(fits ? "the model has external data" : "the model exceeds 2 GB",
                   ", so it must be written to a file");
  }
  DataFiles files(options.destination.value());
  const absl::Status readable = stateOfFiles(file.externalData, ranges);
  const bool leavesGaps = ranges.size() < file.externalData.ranges().size();
  if (fits && !(leavesGaps && readable.ok()) && files.provide(file.externalData, ranges)) {
    GM_RETURN_IF_ERROR(encoded.message().write(out, file.bytes));
  } else {
    GM_RETURN_IF_ERROR(readable);
    GM_RETURN_IF_ERROR(writeRepacked(model, file, options.forceReencode, files, out));
  }
  files.keep();
  return absl::OkStatus();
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
  return guarded([&] { return writeModel(model, file ? *file : none, out, options); });
}

}  // namespace graphmatch::onnx
