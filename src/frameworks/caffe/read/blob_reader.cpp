#include "frameworks/caffe/read/blob_reader.h"

#include <algorithm>

#include "base/failure.h"
#include "base/log.h"
#include "base/malformed.h"
#include "compute/dims.h"
#include "frameworks/caffe/dialect/blobs.h"
#include "frameworks/caffe/dialect/schema.h"
#include "frameworks/caffe/dialect/types.h"
#include "frameworks/caffe/file/params.h"
#include "frameworks/caffe/file/text_blobs.h"
#include "graphmatch/base/messages.h"

namespace graphmatch::caffe {
namespace {

/// Drops the ones by which a legacy blob is padded to four sizes.
void dropPadding(StoredBlob& blob, size_t rank) {
  std::vector<int64_t>& dims = blob.tensor.dims;
  while (blob.isLegacy && dims.size() > rank && dims[0] == 1) dims.erase(dims.begin());
}

/// Absent unless all sizes are numbers that a tensor can have.
std::optional<Tensor> tensorWithoutData(const std::optional<Shape>& shape) {
  if (!shape || !std::ranges::all_of(*shape, &Dim::isStatic)) return std::nullopt;
  Tensor tensor{.dtype = DType::F32};
  for (const Dim& size : *shape) tensor.dims.push_back(size.size());
  return tensor.validate().ok() ? std::optional(tensor) : std::nullopt;
}

/// A fork may accept params that stock Caffe refuses, so those only leave the shape unknown.
std::optional<Shape> expectedShape(const Node& draft, const Signature& signature, size_t position) {
  const auto find = [&]() -> absl::StatusOr<std::optional<Shape>> { return blobShapeOf(draft, signature, position); };
  return guarded(find).value_or(std::nullopt);
}

bool mayFit(const Shape& expected, const std::vector<int64_t>& dims) {
  return std::ranges::equal(expected, dims, [](const Dim& a, int64_t b) { return !a.isStatic() || a.size() == b; });
}

}  // namespace

absl::Status badWeightsFile(const SourceFile& file, const absl::Status& fault) {
  const auto wording = [](std::string_view /*fault*/) { return invalid("it is truncated, corrupt or no .caffemodel"); };
  return within(cat("its weights ", printable(file.weightsPath.string())), reworded(fault, wording));
}

BlobReader::BlobReader(SourceFile& file, Graph& graph) : file_(file), graph_(graph) {
  ViewSet names;
  for (ReadLayer& layer : file.layers) {
    if (layer.kind != ReadLayer::Kind::Call) continue;
    findStored(layer, names.insert(layer.text->name).second);
    noteShared(layer);
  }
}

/// Caffe loads an entry into the first layer of its name.
void BlobReader::findStored(ReadLayer& layer, bool isFirstOfItsName) {
  std::vector<StoredBlob> blobs = readTextBlobs(layer.text->field.fields());
  layer.hasBlobsInText = !blobs.empty();
  layer.sharedNames = sharedNamesIn(layer.text->field.fields());
  const WeightsFile::Entry* entry = file_.weights && isFirstOfItsName ? file_.weights->find(layer.text->name) : nullptr;
  layer.hasEntry = entry != nullptr;
  if (entry) {
    const auto read =
        guarded([&]() -> absl::StatusOr<std::vector<StoredBlob>> { return file_.weights->blobsOf(*entry); });
    if (!read.ok()) layer.text->fail(messageOf(badWeightsFile(file_, read.status())));
    blobs = *read;
  }
  for (StoredBlob& blob : blobs) layer.blobs.push_back({.stored = std::move(blob)});
}

/// Layers that share a weight share the storage of the first. The last entry of the .caffemodel overwrites it.
void BlobReader::noteShared(const ReadLayer& layer) {
  const std::vector<std::string>& names = layer.sharedNames;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    const Shared own{&layer, i < layer.blobs.size() ? layer.blobs[i].stored : std::nullopt};
    Shared& shared = shared_.try_emplace(names[i], own).first->second;
    if (!layer.hasEntry || !own.blob) continue;
    const bool isLast =
        !shared.blob || !shared.holder->hasEntry || shared.blob->source.data() < own.blob->source.data();
    if (isLast) shared = own;
  }
}

void BlobReader::expectBlobs(ReadLayer& layer, size_t count) const {
  if ((layer.hasEntry || layer.hasBlobsInText) && layer.blobs.size() != count) {
    const std::string holder = layer.hasEntry ? printable(file_.weightsPath.string()) : "its text";
    layer.text->fail(cat("it takes ", counted(count, "blob"), ", but ", holder, " has ", layer.blobs.size()));
  }
  layer.blobs.resize(count);
}

/// If the blob at `index` is shared by name, gives it and `tensor` the numbers that the sharing layers end up with.
void BlobReader::applySharing(ReadLayer& layer, size_t index, const std::optional<Shape>& expected,
                              std::optional<Tensor>& tensor) const {
  const std::vector<std::string>& names = layer.sharedNames;
  const auto shared = index < names.size() ? shared_.find(names[index]) : shared_.end();
  if (shared == shared_.end() || !shared->second.blob) return;
  ReadBlob& blob = layer.blobs[index];
  StoredBlob held = *shared->second.blob;
  blob.isOwn = blob.stored && blob.stored->tensor.storage == held.tensor.storage;
  if (!tensor && expected) dropPadding(held, expected->size());
  const bool fits =
      tensor ? tensor->elementCount() == held.tensor.elementCount() : !expected || mayFit(*expected, held.tensor.dims);
  if (!fits) layer.text->fail(cat("it shares ", quote(names[index]), " with a blob of another size"));
  // With `share_mode: PERMISSIVE`, each layer sees the numbers in a shape of its own.
  if (tensor && tensor->dims != held.tensor.dims) held = {{DType::F32, tensor->dims, {}, 0, held.tensor.storage}};
  if (!blob.isOwn) blob.stored = held;
  tensor = held.tensor;
}

Value* BlobReader::addWeight(ReadLayer& layer, size_t index, std::string_view name,
                             const std::optional<Shape>& expected) {
  ReadBlob& blob = layer.blobs[index];
  if (blob.stored && expected) dropPadding(*blob.stored, expected->size());
  std::optional<Tensor> tensor = blob.stored ? blob.stored->tensor : tensorWithoutData(expected);
  if (layer.hasEntry && blob.stored && expected && !mayFit(*expected, blob.stored->tensor.dims)) {
    layer.text->fail(cat("its blob ", index, " must be ", Type::tensor(DType::F32, expected).toString(), ", but ",
                         printable(file_.weightsPath.string()), " has ", blob.stored->tensor.type().toString()));
  }

  applySharing(layer, index, expected, tensor);
  if (!blob.stored && file_.weights && (missing_.empty() || missing_.back() != layer.text->name))
    missing_.push_back(layer.text->name);

  const Type type = tensor ? tensor->type() : Type::tensor(DType::F32, expected);
  const ValueSpec spec{name, graph_.model().intern(type), layer.text->field.body()};
  Value* weight = graph_.addInput(spec, Role::Parameter, {name, tensor ? &*tensor : nullptr, tensor.has_value()});
  blob.valueId = weight->id();
  return weight;
}

std::vector<Value*> BlobReader::weightsOf(ReadLayer& layer, const Node& draft) {
  const Layer& text = *layer.text;
  const Signature* signature = layer.isStandIn ? nullptr : stockSignature(text.type);
  const BlobLayout* layout = signature ? blobLayoutOf(text.type) : nullptr;
  const Argument* unknown = signature ? findUnknownArgument(draft, *signature) : nullptr;
  const bool isStock = signature && (!unknown || unknown->name == kMoreInputs);
  // The position of the first blob among the operands. The gain of a Scale may be a bottom instead.
  const size_t first = layout && layout->firstMayBeBottom && text.bottoms.size() > 1 ? 2 : 1;

  // The field of a fork may bring further blobs, so then the file is believed.
  if (signature && (isStock || layer.blobs.empty())) {
    const bool hasBias =
        layout && layout->biasByDefault && biasTermIn(text.field.fields(), text.type).value_or(*layout->biasByDefault);
    expectBlobs(layer, layout ? 1 + layout->count + (hasBias ? 1 : 0) - first : 0);
  }
  // Each weight repeats the name of its layer, so a very long one is cut.
  constexpr size_t kLongestStem = 1'000;
  const std::string_view stem = std::string_view(text.name).substr(0, kLongestStem);
  std::vector<Value*> weights;
  for (size_t index = 0; index < layer.blobs.size(); ++index) {
    const size_t position = first + index;
    const bool isNamed =
        layout && position < signature->parameters.size() && !signature->parameters[position].attribute;
    const std::string name = cat(stem, '.', isNamed ? signature->parameters[position].name : cat(index));
    weights.push_back(
        addWeight(layer, index, name, isNamed && isStock ? expectedShape(draft, *signature, position) : std::nullopt));
  }
  return weights;
}

Value* BlobReader::weightOfParameter(ReadLayer& layer) {
  const Layer& text = *layer.text;
  if (!text.bottoms.empty() || text.tops.size() != 1) text.fail("a Parameter has no bottom and one top");
  const std::optional<prototext::Field> params = text.field.fields().find("parameter_param");
  const std::optional<prototext::Field> shape = params ? params->fields().find("shape") : std::nullopt;
  const std::vector<int64_t> dims = shape ? dimsOfShape(*shape) : std::vector<int64_t>();
  expectBlobs(layer, 1);
  return addWeight(layer, 0, text.tops[0], Shape(dims.begin(), dims.end()));
}

void BlobReader::warnOfMissing() const {
  if (missing_.empty()) return;
  warn(printable(file_.weightsPath.string()), " lacks the weights of ", quote(missing_[0]),
       missing_.size() > 1 ? cat(" and ", counted(missing_.size() - 1, "other layer")) : "",
       "; Caffe would run with their initial values");
}

}  // namespace graphmatch::caffe
