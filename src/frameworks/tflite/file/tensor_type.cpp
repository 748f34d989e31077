#include "frameworks/tflite/file/tensor_type.h"

#include "base/failure.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::tflite {
namespace {

Tensor vectorIn(std::string_view content, DType dtype, const SourceFile& file) {
  // A few numbers are not worth a page of the mapping.
  constexpr size_t kLargestCopy = 64;
  const Bytes bytes = content.size() <= kLargestCopy ? Bytes(std::string(content)) : file.slice(content);
  return {.dtype = dtype, .dims = {std::ssize(content) * 8 / bitsOf(dtype)}, .storage = Storage::of(bytes)};
}

std::string_view schemeOf(const Table& details) {
  if (details.type() == "BlockwiseQuantization") return "blockwise";
  return details.type() == "MultiAxisQuantization" ? "multi-axis" : "custom";
}

std::shared_ptr<const Quantisation> quantisationOf(const Table& parameters, const Type& type, const SourceFile& file) {
  using namespace std::string_view_literals;
  Quantisation quantisation;
  if (parameters.integer("details_type") != 0 || parameters.hasUnknownFields()) {
    quantisation.scheme = schemeOf(parameters.table("details"));
    return std::make_shared<const Quantisation>(std::move(quantisation));
  }
  // Old converters also give plain tensors a range, or a scale of 0.
  const std::string_view scales = parameters.bytes("scale");
  if (scales.empty() || scales == "\0\0\0\0"sv || (isFloating(type.dtype) && bitsOf(type.dtype) > 8)) return nullptr;
  const std::string_view zeroPoints = parameters.bytes("zero_point");
  quantisation.scales = vectorIn(scales, DType::F32, file);
  quantisation.zeroPoints = vectorIn(zeroPoints.empty() ? "\0\0\0\0\0\0\0\0"sv : zeroPoints, DType::I64, file);
  // Converters give a bias the axis of its filter, which a vector does not have.
  const bool isVector = type.shape && type.shape->size() == 1;
  quantisation.axis = isVector || quantisation.isPerTensor() ? 0 : parameters.integer("quantized_dimension");
  return std::make_shared<const Quantisation>(std::move(quantisation));
}

std::optional<Shape> shapeOfTensor(const Table& tensor, bool isStored) {
  const std::vector<int64_t> sizes = tensor.integers("shape");
  const std::vector<int64_t> signature = tensor.integers("shape_signature");
  if (sizes.size() > limits::kRank) failWith(overLimit("a tensor has more than ", limits::kRank, " dimensions"));
  if (sizes.empty() && !isStored && tensor.integer("has_rank") == 0) return std::nullopt;
  Shape shape;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const bool isOpen = sizes[axis] < 0 || (!isStored && axis < signature.size() && signature[axis] < 0);
    shape.push_back(isOpen ? Dim() : Dim(sizes[axis]));
  }
  return shape;
}

}  // namespace

Type typeOfTensor(const Table& tensor, const SourceFile& file) {
  Type type = typeOfCode(tensor.integer("type"));
  if (!type.isTensor()) return type;
  type.shape = shapeOfTensor(tensor, hasData(tensor, file));
  type.quantisation = quantisationOf(tensor.table("quantization"), type, file);
  if (tensor.has("sparsity")) type.layout = kSparseLayout;
  return type;
}

bool hasData(const Table& tensor, const SourceFile& file) {
  return file.bufferAt(tensor.integer("buffer")) || tensor.integer("external_buffer") != 0;
}

}  // namespace graphmatch::tflite
