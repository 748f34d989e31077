#include "frameworks/onnx/read/tensor_reader.h"

#include <algorithm>

#include "base/malformed.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::onnx {
namespace {

/// The field that holds elements of `dtype` when they are not raw bytes.
int typedFieldOf(DType dtype) {
  switch (dtype) {
    case DType::F32:
    case DType::C64: return pb::Tensor::kFloatsFieldNumber;
    case DType::F64:
    case DType::C128: return pb::Tensor::kDoublesFieldNumber;
    case DType::I64: return pb::Tensor::kInt64SFieldNumber;
    case DType::U32:
    case DType::U64: return pb::Tensor::kUint64SFieldNumber;
    default: return pb::Tensor::kInt32SFieldNumber;
  }
}

/// A typed field as raw bytes. Each integer holds the bits of one element, or a byte of narrower ones.
Bytes decodeTypedField(const Bytes& message, DType dtype) {
  const int number = typedFieldOf(dtype);
  const bool fixed = number == pb::Tensor::kFloatsFieldNumber || number == pb::Tensor::kDoublesFieldNumber;
  const int bits = std::max(bitsOf(dtype), 8);
  std::string data;
  const auto appendInteger = [&](int64_t value) {
    for (int shift = 0; shift < bits; shift += 8) data += static_cast<char>(value >> shift);
  };
  for (const Field& field : Fields(message.view())) {
    if (field.number != number) continue;
    if (fixed) {
      data += field.payload;
    } else {
      field.forEachInteger(appendInteger);
    }
  }
  return Bytes(std::move(data));
}

std::shared_ptr<const Storage> unreadable(uint64_t size, const char* why) {
  return Storage::deferred(size, [why] { return absl::StatusOr<Bytes>(absl::UnimplementedError(why)); });
}

/// The bytes of the file from the first string to the last, including the tags and lengths between them.
Bytes stringsOf(std::string_view message, const SourceFile& file) {
  constexpr int kStringData = 6;
  const std::vector<std::string_view> strings = repeatedField(message, kStringData);
  if (strings.empty()) return {};
  return share(file.bytes, {strings.front().data(), strings.back().data() + strings.back().size()});
}

std::shared_ptr<const Storage> storageOf(std::string_view message, const Tensor& tensor, const SourceFile& file) {
  const uint64_t size = tensor.byteSize();
  const bool numeric = bitsOf(tensor.dtype) > 0;
  if (findField(message, pb::Tensor::kSegmentFieldNumber)) return unreadable(size, "the tensor is only a segment");
  if (const std::optional<DataRange> range = DataRange::of(message)) {
    return file.externalData.storage(*range, numeric ? std::optional(size) : std::nullopt);
  }
  if (const std::optional<Field> raw = findField(message, pb::Tensor::kRawFieldNumber)) {
    return Storage::of(share(file.bytes, raw->bytes()));
  }
  if (!numeric) return Storage::of(stringsOf(message, file));
  const bool fixed = tensor.dtype == DType::F32 || tensor.dtype == DType::F64;
  if (const auto packed = findField(message, typedFieldOf(tensor.dtype)); fixed && packed) {
    if (packed->payload.size() == size) return Storage::of(share(file.bytes, packed->payload));
  }
  return Storage::deferred(size, [bytes = share(file.bytes, message), dtype = tensor.dtype] {
    return guarded(corruptModel, [&]() -> absl::StatusOr<Bytes> { return decodeTypedField(bytes, dtype); });
  });
}

/// The dense bytes of a sparse tensor. Only the prefix that is asked for is built.
class DensifiedStorage final : public Storage {
 public:
  DensifiedStorage(Tensor dense, Tensor values, Tensor indices)
      : dense_(std::move(dense)), values_(std::move(values)), indices_(std::move(indices)) {}

  uint64_t size() const override { return dense_.byteSize(); }

  absl::StatusOr<Bytes> read(uint64_t count) const override {
    const auto width = static_cast<size_t>(bitsOf(dense_.dtype) / 8);
    if (width == 0) return invalid("cannot expand a sparse tensor of ", nameOf(dense_.dtype));
    if (count > limits::kInflatedBytes) {
      return overLimit("a sparse tensor expands to more than ", limits::kInflatedBytes >> 20, " MB");
    }
    GM_ASSIGN_OR_RETURN(const Bytes values, values_.packedBytes());
    GM_ASSIGN_OR_RETURN(const std::vector<int64_t> positions, flatPositions());
    std::string data((count + width - 1) / width * width, '\0');
    for (size_t i = 0; i < positions.size(); ++i) {
      const size_t at = static_cast<size_t>(positions[i]) * width;
      if (at < data.size()) std::copy_n(values.data() + i * width, width, data.data() + at);
    }
    return Bytes(std::move(data));
  }

 private:
  /// The indices are either one flat position or one coordinate tuple for each value.
  absl::StatusOr<std::vector<int64_t>> flatPositions() const {
    GM_ASSIGN_OR_RETURN(const std::vector<int64_t> indices, indices_.toInts());
    const std::vector<int64_t> bounds = indices_.dims.size() == 2 ? dense_.dims : std::vector{dense_.elementCount()};
    const auto count = static_cast<size_t>(values_.elementCount());
    if (bounds.empty() || indices.size() != count * bounds.size()) {
      return invalid("a sparse tensor's indices do not match its values");
    }
    std::vector<int64_t> positions(count);
    for (size_t i = 0; i < indices.size(); ++i) {
      const int64_t bound = bounds[i % bounds.size()];
      if (indices[i] < 0 || indices[i] >= bound) return invalid("a sparse tensor has an index outside its shape");
      int64_t& position = positions[i / bounds.size()];
      position = position * bound + indices[i];
    }
    return positions;
  }

  Tensor dense_;
  Tensor values_;
  Tensor indices_;
};

}  // namespace

Tensor readTensor(std::string_view message, const SourceFile& file) {
  Tensor tensor = readTensorHeader(message);
  tensor.storage = storageOf(message, tensor, file);
  orFail(tensor.validate());
  return tensor;
}

Tensor readSparseTensor(std::string_view message, const SourceFile& file) {
  Tensor values = readTensor(messageField(message, pb::SparseTensor::kValuesFieldNumber).value_or(""), file);
  const std::optional<std::string_view> indices = messageField(message, pb::SparseTensor::kIndicesFieldNumber);
  Tensor dense{.dtype = values.dtype, .dims = readDims(message, pb::SparseTensor::kDimsFieldNumber)};
  orFail(dense.validate());
  dense.storage = std::make_shared<DensifiedStorage>(dense, std::move(values),
                                                     indices ? readTensor(*indices, file) : Tensor{DType::I64, {0}});
  return dense;
}

std::string_view tensorName(std::string_view message) { return textField(message, pb::Tensor::kNameFieldNumber); }

std::string_view sparseTensorName(std::string_view message) {
  return tensorName(textField(message, pb::SparseTensor::kValuesFieldNumber));
}

}  // namespace graphmatch::onnx
