#include "frameworks/tensorflow/file/tensor_proto.h"

#include <algorithm>

#include "base/failure.h"
#include "frameworks/tensorflow/dialect/dtypes.h"
#include "graphmatch/base/limits.h"
#include "ir/contents.h"
#include "ir/elements.h"
#include "ir/streaming.h"

namespace graphmatch::tensorflow {
namespace {

/// The field that lists the elements of a dtype one by one.
struct TypedList {
  int number;
  bool holdsVarints;  ///< Otherwise it holds the bytes of the elements.
};

TypedList typedListOf(DType dtype) {
  switch (dtype) {
    case DType::F32: return {5, false};
    case DType::F64: return {6, false};
    case DType::C64: return {9, false};
    case DType::I64: return {10, true};
    case DType::Bool: return {11, true};
    case DType::C128: return {12, false};
    case DType::F16:
    case DType::BF16: return {13, true};
    case DType::U32: return {16, true};
    case DType::U64: return {17, true};
    default: return isFloating(dtype) ? TypedList{18, false} : TypedList{7, true};
  }
}

size_t widthOf(DType dtype) { return static_cast<size_t>(bitsOf(dtype)) / 8; }

/// The bytes of the elements in the typed list.
Bytes listedElements(std::string_view message, DType dtype, const Bytes& file) {
  const TypedList list = typedListOf(dtype);
  std::string elements;
  const auto addLowBytes = [&](int64_t number) {
    const auto bits = static_cast<uint64_t>(dtype == DType::Bool ? int64_t{number != 0} : number);
    for (size_t byte = 0; byte < widthOf(dtype); ++byte) elements += static_cast<char>(bits >> (8 * byte));
  };
  std::vector<std::string_view> pieces;
  for (const Field& field : Fields(message)) {
    if (field.number != list.number) continue;
    if (list.holdsVarints) {
      field.forEachInteger(addLowBytes);
    } else {
      pieces.push_back(field.payload);
    }
  }
  if (pieces.size() == 1) return protowire::share(file, pieces[0]);
  for (const std::string_view piece : pieces) elements += piece;
  return Bytes(std::move(elements));
}

/// A short list is filled with its last element, and an empty one with zeros.
void fillFrom(const Bytes& elements, Tensor& tensor) {
  const size_t width = widthOf(tensor.dtype);
  const uint64_t size = tensor.byteSize();
  if (elements.size() % width != 0) protowire::failBadMessage();
  if (elements.size() >= size) {
    tensor.storage = Storage::of(elements.slice(0, size));
  } else if (elements.size() <= width) {
    tensor.storage = Storage::of(elements.empty() ? Bytes(std::string(width, '\0')) : elements);
    tensor.strides.assign(tensor.dims.size(), 0);
  } else {
    tensor.storage = Storage::deferred(size, [elements, size, width]() -> absl::StatusOr<Bytes> {
      if (size > limits::kInflatedBytes)
        return overLimit("a constant repeats its last element to more than ", limits::kInflatedBytes >> 20, " MB");
      std::string all(elements.view());
      while (all.size() < size) all += elements.view().substr(elements.size() - width);
      return Bytes(std::move(all));
    });
  }
}

void addOnlyElement(Rope& message, const Tensor& tensor) {
  const Tensor first{.dtype = tensor.dtype, .offset = tensor.offset, .storage = tensor.storage};
  const Bytes element = orFail(first.packedBytes());
  const TypedList list = typedListOf(tensor.dtype);
  if (!list.holdsVarints) return message.addText(list.number, element.view());
  message.addInteger(list.number, loadInteger(isFloating(tensor.dtype) ? DType::U16 : tensor.dtype, element.data(), 0));
}

}  // namespace

std::optional<Shape> readShape(std::string_view message) {
  if (integerField(message, tensor_shape::kUnknownRank) != 0) return std::nullopt;
  Shape shape;
  for (const Field& field : Fields(message)) {
    if (field.number != tensor_shape::kDim) continue;
    if (shape.size() == limits::kRank) failWith(overLimit("a shape has more than ", limits::kRank, " dimensions"));
    const int64_t size = integerField(field.bytes(), tensor_shape::kSizeOfDim);
    shape.push_back(size < 0 ? Dim() : Dim(size));
  }
  return shape;
}

Rope encodeShape(const std::optional<Shape>& shape) {
  Rope message;
  if (!shape) message.addInteger(tensor_shape::kUnknownRank, 1);
  for (const Dim& size : shape.value_or(Shape())) {
    Rope dim;
    dim.addInteger(tensor_shape::kSizeOfDim, size.isStatic() ? size.size() : -1);
    message.addMessage(tensor_shape::kDim, std::move(dim));
  }
  return message;
}

std::optional<Tensor> readTensor(std::string_view message, const Bytes& file) {
  Tensor tensor{.dtype = typeOfCode(integerField(message, tensor_proto::kDtype)).dtype};
  if (tensor.dtype == DType::Unknown) return std::nullopt;
  const std::optional<Shape> shape = readShape(contentOf(message, tensor_proto::kShape));
  if (!shape || !std::ranges::all_of(*shape, &Dim::isStatic)) fail("the shape of a constant is not fixed");
  for (const Dim& size : *shape) tensor.dims.push_back(size.size());
  orFail(tensor.validate());
  if (tensor.dtype == DType::String) return tensor;
  const std::string_view content = textField(message, tensor_proto::kContent);
  if (content.empty()) {
    fillFrom(listedElements(message, tensor.dtype, file), tensor);
  } else if (content.size() == tensor.byteSize()) {
    tensor.storage = Storage::of(protowire::share(file, content));
  } else {
    fail("a constant of ", tensor.type().toString(), " has ", counted(content.size(), "byte"), ", not ",
         tensor.byteSize());
  }
  return tensor;
}

Rope encodeTensor(const Tensor& tensor) {
  const std::optional<int64_t> code = codeOfType(tensor.type());
  if (!code || !tensor.storage || tensor.dtype == DType::String)
    fail("a new constant of ", tensor.type().toString(), " cannot be written");
  Rope message;
  message.addInteger(tensor_proto::kDtype, *code);
  message.addMessage(tensor_proto::kShape, encodeShape(tensor.type().shape));
  if (tensor.elementCount() == 0) return message;
  if (repeatsOneElement(tensor) || tensor.elementCount() == 1) {
    addOnlyElement(message, tensor);
    return message;
  }
  const auto write = [tensor](Output& out) {
    if (const StreamedStorage* computed = streamedStorageOf(tensor)) return computed->writeTo(out);
    const absl::StatusOr<Bytes> bytes = tensor.packedBytes();
    if (bytes.ok()) out.stream(*bytes);
    return bytes.status();
  };
  message.addDeferred(tensor_proto::kContent, {tensor.byteSize(), write});
  return message;
}

}  // namespace graphmatch::tensorflow
