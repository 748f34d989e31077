#include "frameworks/caffe/write/layer_names.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include "base/failure.h"
#include "graphmatch/base/messages.h"
#include "ir/names.h"

namespace graphmatch::caffe {
namespace {

bool lacksData(const StepBlob& blob) { return !blob.hasData(); }

bool hasBlobsOf(const Step& step, const ReadLayer& layer) {
  const auto isSame = [](const StepBlob& blob, const ReadBlob& read) {
    return blob.value && read.isHeldBy(*blob.value);
  };
  if (!std::ranges::equal(step.blobs, layer.blobs, isSame)) return false;
  if (!layer.hasBlobsInText) return true;
  return step.patches(layer) && std::ranges::all_of(layer.blobs, &ReadBlob::isOwn);
}

/// Whether `step` is a layer of the file whose numbers were taken from it, so that Caffe is to fill them in.
bool isStripped(const Step& step) {
  if (!step.patchesOrigin || step.blobs.empty() || !std::ranges::all_of(step.blobs, lacksData)) return false;
  return std::ranges::all_of(step.blobs, [](const StepBlob& blob) { return blob.value && blob.value->edited(); });
}

/// The layer that `step` can go on being, as far as a .caffemodel can tell; or null.
const ReadLayer* layerToKeep(const Step& step, const SourceFile& file) {
  const auto missing = std::ranges::find_if(step.blobs, lacksData);
  if (missing != step.blobs.end()) {
    const ReadLayer* owner = missing->value ? file.layerOf(missing->value->source()) : nullptr;
    if (!owner || !hasBlobsOf(step, *owner)) return nullptr;
    // What a .caffemodel lacks comes from a filler or from sharing, which only the layer's own text tells of.
    const bool needsOwnText = file.weights || !owner->sharedNames.empty() || step.patchesOrigin;
    return !needsOwnText || step.patches(*owner) ? owner : nullptr;
  }
  if (!step.origin || !hasBlobsOf(step, *step.origin)) return nullptr;
  return !step.node || step.node->name() == step.origin->text->name ? step.origin : nullptr;
}

std::string wantedName(const Step& step) {
  if (!step.name.empty()) return step.name;
  if (step.node && !step.node->name().empty()) return std::string(step.node->name());
  const bool hasNamedTop = !step.topNames.empty();
  return hasNamedTop ? step.topNames[0] : absl::AsciiStrToLower(std::string(step.type));
}

[[noreturn]] void failWithoutData(const Step& step, const SourceFile& file) {
  const Value* weight = std::ranges::find_if(step.blobs, lacksData)->value;
  fail(step.label(), " takes ", weight ? quote(weight->name()) : "a tensor", " from another layer, but ",
       file.weights ? "the .caffemodel lacks its numbers"
                    : "there is no .caffemodel to move it in; name one with --weights-file");
}

}  // namespace

void nameLayers(std::vector<Step>& steps, const SourceFile& file, std::span<const ReadLayer* const> others) {
  UniqueNames names;
  absl::flat_hash_set<const ReadLayer*> kept;
  for (Step& step : steps) {
    const ReadLayer* layer = layerToKeep(step, file);
    if (layer && kept.insert(layer).second) {
      const bool isRenamed = step.node && !step.node->source().empty() && step.node->name() != layer->text->name;
      if (isRenamed) fail(step.label(), " has its weights under its old name, and no .caffemodel has their numbers");
      step.kept = layer;
      step.name = layer->text->name;
      names.reserve(step.name);
    } else if (std::ranges::any_of(step.blobs, lacksData) && !isStripped(step)) {
      failWithoutData(step, file);
    }
  }
  for (const ReadLayer* layer : others) names.reserve(layer->text->name);
  // The user may have a .caffemodel with these that was not read.
  for (const ReadLayer& layer : file.layers) {
    if (!layer.blobs.empty() && !layer.blobs[0].stored) names.reserve(layer.text->name);
  }
  // A member has the better right to a name than its stand-in, which comes after it.
  for (Step& step : steps) {
    if (step.kept) continue;
    const std::string wanted = wantedName(step);
    const bool isTakenByMember = step.role == Step::Role::StandIn && names.contains(wanted);
    step.name = names.claim(isTakenByMember ? cat(wanted, '/', step.type) : wanted);
  }
}

}  // namespace graphmatch::caffe
