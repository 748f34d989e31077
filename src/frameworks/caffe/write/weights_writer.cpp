#include "frameworks/caffe/write/weights_writer.h"

#include <algorithm>
#include <limits>

#include <absl/container/flat_hash_set.h>

#include "base/failure.h"
#include "graphmatch/base/messages.h"
#include "ir/streaming.h"

namespace graphmatch::caffe {
namespace {

using protowire::Rope;

Rope encodeBlob(const Tensor& tensor) {
  const auto write = [tensor](Output& out) -> absl::Status {
    if (const StreamedStorage* computed = streamedStorageOf(tensor)) return computed->writeTo(out);
    GM_ASSIGN_OR_RETURN(const Bytes bytes, tensor.packedBytes());
    out.stream(bytes);
    return absl::OkStatus();
  };
  Rope shape;
  for (const int64_t size : tensor.dims) shape.addInteger(wire::kDim, size);
  Rope blob;
  blob.addDeferred(wire::kData, {tensor.byteSize(), write});
  blob.addMessage(wire::kShape, std::move(shape));
  return blob;
}

Rope startOfEntry(std::string_view name, std::string_view type) {
  Rope entry;
  entry.addText(wire::kLayerName, name);
  entry.addText(wire::kLayerType, type);
  return entry;
}

/// A file cannot mix the two forms, so a V1 entry is written anew around its blobs.
Rope copyOfEntry(const Layer& layer, const WeightsFile::Entry& old) {
  if (!old.isV1) return Rope::borrowing(old.message);
  Rope entry = startOfEntry(layer.name, layer.type);
  for (const std::string_view blob : old.blobs()) entry.addMessage(wire::kBlobs, Rope::borrowing(blob));
  return entry;
}

bool hasOnlyOwnBlobs(const ReadLayer& layer) { return std::ranges::all_of(layer.blobs, &ReadBlob::isOwn); }

/// Absent if Caffe is to load nothing for it.
std::optional<Rope> entryOfStep(const Step& step, const WeightsFile& source) {
  if (step.blobs.empty()) return std::nullopt;
  if (step.kept && hasOnlyOwnBlobs(*step.kept)) {
    if (!step.kept->hasEntry) return std::nullopt;
    return copyOfEntry(*step.kept->text, *source.find(step.name));
  }
  if (std::ranges::none_of(step.blobs, &StepBlob::hasData)) return std::nullopt;
  Rope entry = startOfEntry(step.name, step.type);
  for (const StepBlob& blob : step.blobs) {
    if (!blob.hasData())
      fail("the .caffemodel has only some of the weights of ", step.label(), ", which a new one cannot say");
    entry.addMessage(wire::kBlobs, encodeBlob(*blob.tensor));
  }
  return entry;
}

}  // namespace

bool fitsSourceWeights(const NetPlan& plan) {
  const bool needsAll = needsAllSourceWeights(plan);
  return std::ranges::all_of(plan.steps, [&](const Step& step) {
    const WeightsFile::Entry* entry = plan.file.weights.value().find(step.name);
    const bool findsBlobs = entry && !entry->blobs().empty();
    if (!step.kept) return step.blobs.empty() && !findsBlobs;
    // If a layer is gone, this one may have had its numbers from it by sharing, or may now find its entry by name.
    return needsAll || (hasOnlyOwnBlobs(*step.kept) && (step.kept->hasEntry || !findsBlobs));
  });
}

bool needsAllSourceWeights(const NetPlan& plan) {
  absl::flat_hash_set<const ReadLayer*> kept;
  for (const Step& step : plan.steps) {
    // Only its own text says with whom a layer shares.
    if (step.kept && (step.kept->sharedNames.empty() || step.patches(*step.kept))) kept.insert(step.kept);
  }
  return std::ranges::all_of(plan.file.layers,
                             [&](const ReadLayer& layer) { return layer.blobs.empty() || kept.contains(&layer); });
}

Rope encodeWeights(const NetPlan& plan) {
  const WeightsFile& source = plan.file.weights.value();
  Rope file;
  file.addText(wire::kNetName, plan.file.net.name);
  ViewSet names;
  for (const Step& step : plan.steps) {
    const bool isFirstOfItsName = names.insert(step.name).second;
    std::optional<Rope> entry = entryOfStep(step, source);
    if (entry && !isFirstOfItsName)
      fail("two layers are called ", quote(step.name), ", and Caffe loads weights only into the first");
    if (entry) file.addMessage(wire::kLayer, *std::move(entry));
  }
  for (const ReadLayer& layer : plan.file.layers) {
    const WeightsFile::Entry* entry = plan.keeps(layer) ? source.find(layer.text->name) : nullptr;
    if (entry && !entry->blobs().empty() && names.insert(layer.text->name).second)
      file.addMessage(wire::kLayer, copyOfEntry(*layer.text, *entry));
  }
  if (file.size() > uint64_t{std::numeric_limits<int32_t>::max()})
    fail("its weights exceed the 2 GB that Caffe can load");
  return file;
}

}  // namespace graphmatch::caffe
