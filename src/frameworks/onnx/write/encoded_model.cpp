#include "frameworks/onnx/write/encoded_model.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/failure.h"
#include "frameworks/onnx/dialect/types.h"
#include "frameworks/onnx/write/graph_writer.h"

namespace graphmatch::onnx {
namespace {

/// The IR version that came with the model's opset.
int64_t irVersionForOpsets(const Opsets& opsets) {
  struct Release {
    int64_t opset;
    int64_t irVersion;
  };
  constexpr Release kNewestFirst[] = {{25, 13}, {24, 12}, {23, 11}, {21, 10}, {19, 9},
                                      {15, 8},  {12, 7},  {11, 6},  {10, 5},  {9, 4}};
  const auto standard = opsets.find("");
  for (const Release& release : kNewestFirst) {
    if (standard != opsets.end() && standard->second >= release.opset) return release.irVersion;
  }
  return kIrWithOpsets;
}

bool needsNewFunctions(const Model& model) {
  const auto isBody = [](const Graph* graph) { return graph->owner() && graph->owner()->body() == graph; };
  const auto isNew = [](const Graph* function) { return function->source().empty(); };
  const std::vector<Graph*> graphs = model.graphs();
  return std::any_of(graphs.begin(), graphs.end(), isBody) ||
         std::any_of(model.functions().begin(), model.functions().end(), isNew);
}

}  // namespace

EncodedModel::EncodedModel(const Model& model, const SourceFile& file, bool reencode,
                           std::optional<Repacking> repacking)
    : context_{model, file, reencode, file.irVersion, TensorWriter(file, reencode, std::move(repacking))} {
  const bool untouched = !reencode && !model.edited() && model.info().opsets == file.opsets && !file.bytes.empty();
  message_ = untouched ? context_.tensors.copy(MessageKind::Model, file.bytes.view()) : encode();
}

Rope EncodedModel::encode() {
  const Model& model = context_.model;
  const std::string_view source = context_.file.bytes.view();
  if (const std::string& fault = context_.file.ambiguity; !fault.empty() && model.edited())
    fail(fault, ", so the model cannot be edited; correct the file first");
  const int64_t irVersionNeeded = irVersionForOpsets(model.info().opsets);
  if (!context_.file.statesIrVersion()) context_.irVersion = std::max(kIrWithFunctions, irVersionNeeded);
  if (irVersionNeeded > irVersionForOpsets(context_.file.opsets))
    context_.irVersion = std::max(context_.irVersion, irVersionNeeded);
  for (const Value* value : findUninferableValues(model)) context_.uninferable.insert(value);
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
      default: message.append(context_.tensors.copy(MessageKind::Model, field.whole));
    }
  }
  message.append(std::move(functions));
  return message;
}

Rope EncodedModel::encodeFunctions() {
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
Rope EncodedModel::encodeOpsets() {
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

}  // namespace graphmatch::onnx
