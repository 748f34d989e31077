#include "frameworks/onnx/write/tensor_writer.h"

#include "base/failure.h"
#include "frameworks/onnx/dialect/dtype.h"
#include "frameworks/onnx/read/tensor_reader.h"
#include "ir/streaming.h"

namespace graphmatch::onnx {
namespace {

// Smaller tensors stay in the model, where shape inference can read them.
constexpr uint64_t kSmallestExternalTensor = 1024;

/// A runtime can replace a large tensor that starts on a page.
uint64_t alignmentFor(uint64_t size) { return size >= (1 << 20) ? 4096 : 64; }

std::shared_ptr<const Storage> packedStorage(const Tensor& tensor) {
  if (codeOfDtype(tensor.dtype) == 0 || tensor.dtype == DType::String) {
    fail("cannot write a new tensor of ", nameOf(tensor.dtype), " to ONNX");
  }
  orFail(tensor.validate());
  if (streamedStorageOf(tensor)) return tensor.storage;
  return Storage::deferred(tensor.byteSize(), [tensor] { return tensor.packedBytes(); });
}

}  // namespace

Rope TensorWriter::copy(MessageKind kind, std::string_view message) {
  if (!repacking_ && file_.externalData.ranges().empty()) return Rope::borrowing(message);
  std::optional<Rope> changed =
      replaceTensors(kind, message, [this](std::string_view tensor) { return relocate(tensor); });
  return changed ? *std::move(changed) : Rope::borrowing(message);
}

std::optional<Rope> TensorWriter::relocate(std::string_view message) {
  if (repacking_) {
    const Tensor tensor = readTensor(message, file_);
    if (moves(tensor, message)) return assemble(tensor, tensorName(message), message);
  }
  if (const std::optional<DataRange> range = DataRange::of(message)) keptRanges_.insert(*range);
  return std::nullopt;
}

const SourceTensor* TensorWriter::sourceOf(const Tensor& tensor) const {
  const auto found = file_.tensors.find(tensor.storage.get());
  if (found == file_.tensors.end()) return nullptr;
  const Tensor& read = found->second.tensor;
  const bool same =
      tensor.dtype == read.dtype && tensor.dims == read.dims && tensor.strides.empty() && tensor.offset == 0;
  return same ? &found->second : nullptr;
}

Rope TensorWriter::encode(const Tensor& tensor, std::optional<std::string_view> name) {
  const SourceTensor* source = sourceOf(tensor);
  if (!source || source->sparse) return assemble(tensor, name.value_or(""), {});
  const std::string_view oldName = tensorName(source->message);
  if (!reencode_ && name.value_or(oldName) == oldName) return copy(MessageKind::Tensor, source->message);
  return assemble(tensor, name.value_or(oldName), source->message);
}

void TensorWriter::addInitializer(Rope& graph, const Tensor& tensor, std::string_view name) {
  const SourceTensor* source = sourceOf(tensor);
  if (!source || !source->sparse) return graph.addMessage(pb::Graph::kInitializerFieldNumber, encode(tensor, name));
  Rope sparse;
  for (const Field& field : Fields(source->message)) {
    if (field.number == pb::SparseTensor::kValuesFieldNumber) {
      sparse.addMessage(field.number, assemble(readTensor(field.bytes(), file_), name, field.bytes()));
    } else {
      sparse.append(copy(MessageKind::SparseTensor, field.whole));
    }
  }
  graph.addMessage(pb::Graph::kSparseInitializerFieldNumber, std::move(sparse));
}

bool TensorWriter::moves(const Tensor& tensor, std::string_view source) const {
  if (!repacking_) return false;
  if (DataRange::of(source)) return true;
  return (source.empty() || repacking_->alsoInline) && tensor.byteSize() >= kSmallestExternalTensor;
}

Rope TensorWriter::assemble(const Tensor& tensor, std::string_view name, std::string_view source) {
  using Message = pb::Tensor;
  const std::shared_ptr<const Storage> storage = source.empty() ? packedStorage(tensor) : tensor.storage;
  const int64_t code = codeOfDtype(tensor.dtype);
  const bool moved = moves(tensor, source);
  const bool raw =
      !moved && (source.empty() || (findField(source, Message::kRawFieldNumber) && !DataRange::of(source)));

  Rope message;
  for (const int64_t dim : tensor.dims) message.addInteger(Message::kDimsFieldNumber, dim);
  message.addInteger(Message::kDtypeFieldNumber, code != 0 ? code : integerField(source, Message::kDtypeFieldNumber));
  message.addOptionalText(Message::kNameFieldNumber, name, source);
  if (raw) message.addDeferred(Message::kRawFieldNumber, deferredBytes(storage));
  if (moved) {
    addExternalReference(message, storage, source);
    message.carry(source, {Message::kDimsFieldNumber, Message::kDtypeFieldNumber, Message::kNameFieldNumber,
                           Message::kRawFieldNumber, Message::kFloatsFieldNumber, Message::kDoublesFieldNumber,
                           Message::kInt32SFieldNumber, Message::kInt64SFieldNumber, Message::kUint64SFieldNumber,
                           Message::kExternalFieldNumber, Message::kIsExternalFieldNumber});
    return message;
  }
  message.carry(source, {Message::kDimsFieldNumber, Message::kDtypeFieldNumber, Message::kNameFieldNumber,
                         Message::kRawFieldNumber});
  if (const std::optional<DataRange> range = DataRange::of(source)) keptRanges_.insert(*range);
  return message;
}

// Appends `storage` to the repacked data, unless the same range of the source is there already. Returns its offset.
uint64_t TensorWriter::placeInDataFile(const std::shared_ptr<const Storage>& storage, std::string_view source) {
  const uint64_t alignment = alignmentFor(storage->size());
  const uint64_t offset = (data_.size() + alignment - 1) / alignment * alignment;
  if (std::optional<DataRange> range = DataRange::of(source)) {
    range->length = storage->size();
    const auto [placed, isNew] = newOffsets_.emplace(*std::move(range), offset);
    if (!isNew) return placed->second;
  }
  data_.append(std::string(offset - data_.size(), '\0'));
  data_.append(deferredBytes(storage));
  return offset;
}

void TensorWriter::addExternalReference(Rope& message, const std::shared_ptr<const Storage>& storage,
                                        std::string_view source) {
  const uint64_t size = storage->size();
  const uint64_t offset = placeInDataFile(storage, source);
  const auto addEntry = [&](const Entry& entry) { message.addText(pb::Tensor::kExternalFieldNumber, entry.encode()); };
  addEntry({"location", repacking_.value().location});
  addEntry({"offset", cat(offset)});
  addEntry({"length", cat(size)});
  message.addInteger(pb::Tensor::kIsExternalFieldNumber, 1);
  movedAny_ = true;
}

}  // namespace graphmatch::onnx
