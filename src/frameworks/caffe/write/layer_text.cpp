#include "frameworks/caffe/write/layer_text.h"

#include <algorithm>

#include "base/failure.h"
#include "codecs/prototext/scalars.h"
#include "frameworks/caffe/dialect/blobs.h"
#include "frameworks/caffe/dialect/schema.h"
#include "frameworks/caffe/file/params.h"
#include "frameworks/caffe/file/text_blobs.h"
#include "frameworks/caffe/write/params_writer.h"
#include "frameworks/caffe/write/upgrade.h"

namespace graphmatch::caffe {
namespace {

using prototext::Field;
using prototext::MessageEditor;
using prototext::spellString;

/// Sets a repeated field to `wanted`. A value that `read` finds to be right already keeps its spelling.
template <typename Item, typename Read, typename Spell>
void update(MessageEditor& layer, std::string_view name, const std::vector<Item>& wanted, Read read, Spell spell) {
  const std::vector<Field> olds = layer.fields().findAll(name);
  std::vector<std::string> values;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const bool isRight = i < olds.size() && std::invoke(read, olds[i]) == wanted[i];
    values.push_back(isRight ? std::string(olds[i].value) : std::invoke(spell, wanted[i]));
  }
  layer.setAll(name, values);
}

void updateTexts(MessageEditor& layer, std::string_view name, const std::vector<std::string>& texts) {
  update(layer, name, texts, &Field::text, spellString);
}

void keepFirst(MessageEditor& layer, std::string_view name, size_t count) {
  std::vector<std::string> values;
  for (const Field& field : layer.fields().findAll(name)) values.emplace_back(field.value);
  values.resize(std::min(values.size(), count));
  layer.setAll(name, values);
}

std::string startOfBody(const Step& step, const LayerStyle& style) {
  if (step.patchesOrigin) return bodyOfLayer(*step.origin->text, style);
  const std::string type = style.isV1 ? std::string(stockLayer(step.type)->v1Name) : spellString(step.type);
  return cat("\n  name: ", spellString(step.name), "\n  type: ", type, '\n');
}

void writeSelection(MessageEditor& layer, const Step& step) {
  Selection selection = step.selection;
  if (step.role == Step::Role::Member) selection = selection.asMember();
  if (step.role == Step::Role::StandIn) selection = selection.asStandIn();
  update(layer, "include", selection.include, StateRule::of, &StateRule::spell);
  update(layer, "exclude", selection.exclude, StateRule::of, &StateRule::spell);
}

/// A weight that changed must no longer be shared, or loading it would overwrite that of another layer.
void unshareChangedWeights(MessageEditor& layer, const Step& step, const LayerStyle& style) {
  const auto removeName = [](MessageEditor& param) { param.remove("name"); };
  std::vector<std::string> names = step.origin->sharedNames;
  names.resize(std::min(names.size(), step.blobs.size()));
  for (size_t i = 0; i < names.size(); ++i) {
    const Value* weight = step.blobs[i].value;
    if (names[i].empty() || (weight && i < step.origin->blobs.size() && step.origin->blobs[i].isHeldBy(*weight)))
      continue;
    names[i].clear();
    if (!style.isV1) layer.edit("param", removeName, i);
  }
  if (style.isV1) updateTexts(layer, "param", names);
  for (const std::string_view setting : {"param", "blob_share_mode", "blobs_lr", "weight_decay"})
    keepFirst(layer, setting, step.blobs.size());
}

void writeBiasTerm(MessageEditor& layer, const Step& step) {
  const BlobLayout* layout = blobLayoutOf(step.type);
  if (!layout || !layout->biasByDefault) return;
  const size_t factorsAsBottoms = layout->firstMayBeBottom && step.bottoms.size() > 1 ? 1 : 0;
  const bool hasBias = step.blobs.size() + factorsAsBottoms > layout->count;
  if (biasTermIn(layer.fields(), step.type).value_or(*layout->biasByDefault) == hasBias) return;
  layer.edit(messageOfLayer(step.type),
             [&](MessageEditor& params) { params.set("bias_term", hasBias ? "true" : "false"); });
}

void writeBlobs(MessageEditor& layer, const Step& step, const LayerStyle& style) {
  const bool isAsRead = step.kept && step.patchesOrigin && step.kept == step.origin;
  if (isAsRead) return;
  if (step.patchesOrigin) unshareChangedWeights(layer, step, style);
  if (step.role != Step::Role::StandIn) writeBiasTerm(layer, step);
  std::vector<std::string> blobs;
  for (const StepBlob& blob : step.blobs) {
    if (style.holdsWeights && blob.hasData()) blobs.push_back(spellTextBlob(*blob.tensor));
  }
  layer.setAll("blobs", blobs);
}

/// Stock Caffe parses even a layer that it filters out, so the params must be in a field that it knows.
void writeParamsOfStandIn(MessageEditor& layer, const Step& step) {
  const std::string params = spellParams(step.params);
  const std::vector<std::string> texts(params.empty() ? 0 : 1, params);
  layer.edit("python_param", [&](MessageEditor& python) { updateTexts(python, "param_str", texts); });
}

/// An upgrade may have moved params, which the node still has in their old places.
void writeChangedParams(MessageEditor& layer, const Step& step) {
  if (step.patchesOrigin) {
    Params read;
    read.readLayer(step.origin->text->field.fields(), step.type);
    const auto isSame = [](const Argument& a, const Argument& b) { return a.name == b.name && a.term == b.term; };
    if (std::ranges::equal(read.arguments(), step.params, isSame)) return;
  }
  writeParams(layer, step.type, step.params);
}

void writeShapeOfParameter(MessageEditor& layer, const Step& step) {
  if (!step.blobs[0].tensor || (step.kept && step.patchesOrigin)) return;
  layer.edit("parameter_param",
             [&](MessageEditor& params) { params.set("shape", spellShape(step.blobs[0].tensor->dims)); });
}

}  // namespace

bool fitsV1(const Step& step) {
  const StockLayer* stock = stockLayer(step.type);
  return step.role != Step::Role::StandIn && (step.patchesOrigin || (stock && !stock->v1Name.empty()));
}

std::string bodyOfLayer(const Layer& layer, const LayerStyle& style) {
  return layer.isV1() && !style.isV1 ? upgradedBody(layer) : std::string(layer.field.body());
}

std::string bodyOfStep(const Step& step, const LayerStyle& style) {
  MessageEditor layer(startOfBody(step, style));
  if (!step.patchesOrigin || step.name != step.origin->text->name) layer.set("name", spellString(step.name));
  if (step.patchesOrigin && step.bottomNames.size() != step.origin->text->bottoms.size())
    layer.remove("propagate_down");
  updateTexts(layer, "bottom", step.bottomNames);
  updateTexts(layer, "top", step.topNames);
  if (step.role == Step::Role::StandIn) {
    writeParamsOfStandIn(layer, step);
  } else if (step.type == "Parameter") {
    writeShapeOfParameter(layer, step);
  } else {
    writeChangedParams(layer, step);
  }
  writeBlobs(layer, step, style);
  writeSelection(layer, step);
  return layer.body();
}

}  // namespace graphmatch::caffe
