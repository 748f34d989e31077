#include <algorithm>

#include "base/malformed.h"
#include "frameworks/tensorflow/tensorflow.h"
#include "frameworks/tensorflow/text/text_format.h"
#include "frameworks/tensorflow/write/folder.h"
#include "frameworks/tensorflow/write/frozen.h"
#include "frameworks/tensorflow/write/function_writer.h"

namespace graphmatch::tensorflow {
namespace {

Rope encodeGraphDef(const Model& model, const SourceFile& file, bool forceReencode) {
  if (!model.edited() && !forceReencode) return Rope::borrowing(file.graphDef);
  WriteState state(model, file, forceReencode);
  Rope message = GraphWriter(state, model.graph(), NodeNaming::Place::Main).take();
  if (Rope functions = encodeLibrary(state); functions.size() > 0)
    message.addMessage(graph_def::kLibrary, std::move(functions));
  message.carry(file.graphDef, {graph_def::kNode, graph_def::kLibrary});
  return message;
}

/// `message` with `content` in the place of the field that holds `old`.
Rope withReplaced(std::string_view message, std::string_view old, Rope content) {
  Rope changed;
  for (const Field& field : Fields(message)) {
    if (field.type == WireType::Delimited && field.payload.data() == old.data()) {
      changed.addMessage(field.number, std::exchange(content, {}));
    } else {
      changed.borrow(field.whole);
    }
  }
  return changed;
}

Rope encodeFile(const Model& model, const SourceFile& file, Format format, bool forceReencode) {
  if (format != Format::SavedModel) return encodeGraphDef(model, file, forceReencode);
  if (model.edited()) checkInterfaceStays(model, file);
  Rope metaGraph = withReplaced(file.metaGraph, file.graphDef, encodeGraphDef(model, file, forceReencode));
  return withReplaced(file.binary.view(), file.metaGraph, std::move(metaGraph));
}

absl::Status writeFile(const Model& model, const SourceFile& file, Format format, bool forceReencode, Output& out) {
  constexpr uint64_t kLargestMessage = INT32_MAX;
  const bool isOfSavedModel = model.info().format == Format::SavedModel;
  const std::unique_ptr<Model> frozen = isOfSavedModel && format != Format::SavedModel ? frozenCopyOf(model) : nullptr;
  const Rope message = encodeFile(frozen ? *frozen : model, file, format, forceReencode);
  if (message.size() > kLargestMessage)
    return overLimit("the graph would take ", message.size() >> 20, " MB, and TensorFlow loads none above 2 GB");
  const bool isTextual = format == Format::GraphDefText || (format == Format::SavedModel && !file.text.empty());
  if (!isTextual) return message.write(out, file.binary);
  const std::string_view type = format == Format::SavedModel ? "SavedModel" : "GraphDef";
  writeAsText(message.flatten(), type, format == model.info().format ? file.text.view() : "", out);
  return out.flush();
}

}  // namespace

absl::Status write(const Model& model, Format format, const Destination& destination, bool forceReencode) {
  const auto* file = model.envelope<SourceFile>();
  if (!file) return invalid("only a model that was read from TensorFlow's files can be written as one");
  const bool isUnchanged = format == model.info().format && !model.edited() && !forceReencode;
  const auto produce = [&](Output& out) {
    if (!isUnchanged) return guarded(corruptModel, [&] { return writeFile(model, *file, format, forceReencode, out); });
    out.stream(file->bytes);
    return out.flush();
  };
  if (format != Format::SavedModel) {
    if (destination.path.stem() == "saved_model" && model.info().format == Format::SavedModel)
      return invalid("a SavedModel is a folder, so name that; a frozen graph needs another name than this");
    return destination.write(produce);
  }
  if (destination.kind == Destination::Kind::Stream && !file->companions.empty())
    return invalid(
        "a SavedModel is a folder, which a stream cannot hold; name one, or write a frozen graph with --to pb");
  if (destination.kind != Destination::Kind::File) return destination.write(produce);
  addFolder(*file, destination, produce, isUnchanged);
  return absl::OkStatus();
}

}  // namespace graphmatch::tensorflow
