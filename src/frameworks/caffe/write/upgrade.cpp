#include "frameworks/caffe/write/upgrade.h"

#include <array>

#include "base/failure.h"
#include "base/word_list.h"
#include "codecs/prototext/message_editor.h"
#include "codecs/prototext/scalars.h"
#include "frameworks/caffe/dialect/schema.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::caffe {
namespace {

using prototext::Field;
using prototext::MessageEditor;

/// V1 has a list for each setting of the weights, where a modern layer has a `param` for each weight.
void gatherWeightSettings(const Layer& old, MessageEditor& layer) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kSettings = {
      {{"param", "name"}, {"blob_share_mode", "share_mode"}, {"blobs_lr", "lr_mult"}, {"weight_decay", "decay_mult"}}};
  std::vector<std::string> params;
  for (const auto& [list, setting] : kSettings) {
    const std::vector<Field> values = old.field.fields().findAll(list);
    params.resize(std::max(params.size(), values.size()), "{");
    for (size_t i = 0; i < values.size(); ++i) append(params[i], ' ', setting, ": ", values[i].value);
    layer.remove(list);
  }
  for (std::string& param : params) param += " }";
  layer.setAll("param", params);
}

/// Caffe looks for these among the params of a data layer only in a V1 file.
void moveTransforms(const Layer& old, MessageEditor& layer) {
  const std::string message = messageOfLayer(old.type);
  const std::optional<Field> params = old.field.fields().find(message);
  if (!params || !isAmong(old.type, "Data ImageData WindowData")) return;
  for (const Field& field : params->fields()) {
    if (!isAmong(field.name, "scale mean_file crop_size mirror")) continue;
    layer.edit(message, [&](MessageEditor& from) { from.remove(field.name); });
    layer.edit("transform_param", [&](MessageEditor& to) { to.set(field.name, std::string(field.value)); });
  }
}

}  // namespace

std::string upgradedBody(const Layer& layer) {
  if (!stockLayer(layer.type))
    fail("the edit needs a layer that V1 lacks, but the modern name of the type ", quote(layer.type), " is not known");
  MessageEditor editor(layer.field.body());
  editor.set("type", prototext::spellString(layer.type));
  gatherWeightSettings(layer, editor);
  moveTransforms(layer, editor);
  return editor.body();
}

}  // namespace graphmatch::caffe
