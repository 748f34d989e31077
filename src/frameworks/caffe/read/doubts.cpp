#include "frameworks/caffe/read/doubts.h"

#include <utility>

#include "base/log.h"
#include "base/string_map.h"
#include "base/word_list.h"
#include "frameworks/caffe/dialect/in_place.h"
#include "frameworks/caffe/file/params.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::caffe {
namespace {

constexpr size_t kShortestName = 3;  // Anything shorter is near to `top`.

// Comparing names is slow, and a real net has a few dozen different ones.
constexpr size_t kMostNamesCompared = 1'000;

/// Finds the fields whose names are nearly, but not quite, among the known ones.
class TypoFinder {
 public:
  explicit TypoFinder(std::vector<std::string_view> known)
      : known_(std::move(known)), seen_(known_.begin(), known_.end()) {}

  /// Warns of the first among `fields`, and returns whether there was one.
  bool warnOfTypo(const prototext::Fields& fields, std::string_view owner) {
    for (const prototext::Field& field : fields) {
      if (seen_.size() >= kMostNamesCompared) return false;
      if (field.name.size() < kShortestName || !seen_.insert(field.name).second) continue;
      const std::string hint = didYouMean(field.name, known_);
      if (hint.empty()) continue;
      warn(owner, " has the field ", quote(field.name), ", which Caffe lacks", hint);
      return true;
    }
    return false;
  }

 private:
  std::vector<std::string_view> known_;
  ViewSet seen_;
};

/// Caffe's other stock layers would overwrite their input before they have read it, or abort.
bool mayWorkInPlace(const Layer& layer) {
  const Signature* signature = stockSignature(layer.type);
  if (!signature || signature->find(kInPlace) || isAmong(layer.type, "MVN Softmax")) return true;
  const std::optional<prototext::Field> params = layer.field.fields().find("eltwise_param");
  const std::optional<prototext::Field> operation = params ? params->fields().find("operation") : std::nullopt;
  return operation && operation->value == "PROD";
}

}  // namespace

void warnOfDoubts(const SourceFile& file) {
  TypoFinder inNet({"name", "layer", "layers", "input", "input_dim", "input_shape"});
  inNet.warnOfTypo(prototext::Fields(file.net.text), "the net");
  TypoFinder inLayers({"name", "type", "bottom", "top", "include", "exclude"});
  for (const Layer& layer : file.net.layers) {
    if (inLayers.warnOfTypo(layer.field.fields(), cat("the layer ", quote(layer.name)))) break;
  }
  for (const Layer& layer : file.net.layers) {
    if (layer.tops.empty() || !layer.isInPlace(0) || mayWorkInPlace(layer)) continue;
    return warn("the layer ", quote(layer.name), " works in place, which Caffe's own ", printable(layer.type),
                " cannot; it is read as if it had a top of its own");
  }
}

}  // namespace graphmatch::caffe
