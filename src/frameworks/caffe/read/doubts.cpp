#include "frameworks/caffe/read/doubts.h"

#include <algorithm>

#include "base/log.h"
#include "base/word_list.h"
#include "frameworks/caffe/dialect/in_place.h"
#include "frameworks/caffe/file/params.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::caffe {
namespace {

constexpr size_t kShortestName = 3;  // Anything shorter is near to `top`.

/// Returns whether it warned.
bool warnOfTypo(const prototext::Fields& fields, const std::vector<std::string_view>& known, std::string_view owner) {
  for (const prototext::Field& field : fields) {
    if (std::ranges::count(known, field.name) > 0 || field.name.size() < kShortestName) continue;
    const std::string hint = didYouMean(field.name, known);
    if (hint.empty()) continue;
    warn(owner, " has the field ", quote(field.name), ", which Caffe lacks", hint);
    return true;
  }
  return false;
}

/// The others overwrite their input before they have read it, or abort.
bool mayWorkInPlace(const Layer& layer) {
  const Signature* signature = stockSignature(layer.type);
  if (!signature || signature->find(kInPlace) || isAmong(layer.type, "MVN Softmax")) return true;
  const std::optional<prototext::Field> params = layer.field.fields().find("eltwise_param");
  const std::optional<prototext::Field> operation = params ? params->fields().find("operation") : std::nullopt;
  return operation && operation->value == "PROD";
}

}  // namespace

void warnOfDoubts(const SourceFile& file) {
  warnOfTypo(prototext::Fields(file.net.text), {"name", "layer", "layers", "input", "input_dim", "input_shape"},
             "the net");
  const std::vector<std::string_view> wiring = {"name", "type", "bottom", "top", "include", "exclude"};
  for (const Layer& layer : file.net.layers) {
    if (warnOfTypo(layer.field.fields(), wiring, cat("the layer ", quote(layer.name)))) break;
  }
  for (const Layer& layer : file.net.layers) {
    if (layer.tops.empty() || !layer.isInPlace(0) || mayWorkInPlace(layer)) continue;
    return warn("the layer ", quote(layer.name), " works in place, which Caffe's own ", printable(layer.type),
                " cannot; it is read as if it had a top of its own");
  }
}

}  // namespace graphmatch::caffe
