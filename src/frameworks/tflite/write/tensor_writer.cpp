#include "frameworks/tflite/write/tensor_writer.h"

#include <algorithm>

#include "base/failure.h"
#include "frameworks/tflite/file/tensor_type.h"

namespace graphmatch::tflite {
namespace {

/// With -1 for each size that is not static.
std::vector<int64_t> signatureOf(const Shape& shape) {
  std::vector<int64_t> sizes;
  for (const Dim& dim : shape) sizes.push_back(dim.isStatic() ? dim.size() : -1);
  return sizes;
}

void setShape(Record& tensor, const Shape& shape) {
  const std::vector<int64_t> signature = signatureOf(shape);
  std::vector<int64_t> sizes = signature;
  std::replace(sizes.begin(), sizes.end(), int64_t{-1}, int64_t{1});
  tensor.setIntegers("shape", sizes);
  tensor.setInteger("has_rank", 1);
  tensor.clear("shape_signature");
  if (sizes != signature) tensor.setIntegers("shape_signature", signature);
}

Record recordOfQuantisation(const Quantisation& quantisation) {
  if (!quantisation.scheme.empty()) fail("a new tensor cannot have ", printable(quantisation.scheme), " quantisation");
  if (quantisation.scales.dtype != DType::F32) fail("scales must be f32");
  std::vector<int64_t> zeroPoints = orFail(quantisation.zeroPoints.toInts());
  if (zeroPoints.size() == 1) zeroPoints.resize(quantisation.scales.elementCount(), zeroPoints[0]);
  Record record("QuantizationParameters");
  record.setBytes("scale", orFail(quantisation.scales.packedBytes()).view());
  record.setIntegers("zero_point", zeroPoints);
  record.setInteger("quantized_dimension", quantisation.axis);
  return record;
}

}  // namespace

TensorWriter::TensorWriter(const Graph& graph, WriteState& state)
    : state_(state),
      source_(state.source()),
      oldSubgraph_(source_.indexOf(graph)),
      tensors_(oldSubgraph_ ? state.kept(source_.subgraphs[*oldSubgraph_].table, "tensors") : std::vector<Table>()) {}

/// The result of a merged operator is described as that of its body was.
Table TensorWriter::sourceOf(const Value& value) const {
  const Graph* body = value.source().empty() && value.producer()->isCall() ? value.producer()->body() : nullptr;
  const Value* inner = body ? body->outputs()[value.index()] : nullptr;
  return inner && inner->role() == Role::Result ? sourceOf(*inner) : source_.tableOf(value.source(), "Tensor");
}

Record TensorWriter::recordOf(const Value& value, const Table& old) {
  Record tensor(old);
  const Type oldType = old ? typeOfTensor(old, source_) : Type();
  const Type& type = value.type();
  if (value.name() != old.bytes("name") || !old) tensor.setBytes("name", value.name());
  if (const std::optional<int64_t> code = codeOfType(type)) {
    tensor.setInteger("type", *code);
  } else if (!old || type.dtype != DType::Unknown) {
    fail("a .tflite has no tensors of the type ", printable(type.toString()));
  }
  // What inference has found in a value that nothing else has changed stays out of the file.
  const bool keepsShape = !type.shape || (old && !value.edited()) ||
                          (oldType.shape && signatureOf(*oldType.shape) == signatureOf(*type.shape));
  if (type.shape && !keepsShape) setShape(tensor, *type.shape);
  if (!old && !type.shape) tensor.setIntegers("shape", {});
  setQuantisation(tensor, type, oldType);
  if (hasData(old, source_) || !state_.form().keepsOldBytes) {
    for (const std::string_view field : {"buffer", "sparsity", "external_buffer"}) tensor.clear(field);
  }
  return tensor;
}

void TensorWriter::setQuantisation(Record& tensor, const Type& type, const Type& old) {
  const bool hasOldScheme = type.quantisation && old.quantisation && !old.quantisation->scheme.empty() &&
                            type.quantisation->scheme == old.quantisation->scheme;
  if (hasOldScheme) return renumberDetails(tensor);
  if (type.isQuantisedLike(old)) return;
  tensor.clear("quantization");
  if (type.quantisation) tensor.setTable("quantization", recordOfQuantisation(*type.quantisation));
}

void TensorWriter::renumberDetails(Record& tensor) {
  Record quantisation(tensor.old().table("quantization"));
  Record details(quantisation.old().table("details"));
  const std::optional<Place> place = source_.placeOf(tensor.old());
  if (!place || !details.old() ||
      (details.old().type() != "BlockwiseQuantization" && details.old().type() != "MultiAxisQuantization"))
    return;
  for (const std::string_view field : {"scales", "zero_points"}) {
    const int64_t oldIndex = details.old().integer(field);
    if (oldIndex >= 0) details.setInteger(field, copyOf(place->subgraph, oldIndex));
  }
  quantisation.setTable("details", std::move(details));
  tensor.setTable("quantization", std::move(quantisation));
}

void TensorWriter::setContent(Record& tensor, const Value& weight) {
  const Table& old = tensor.old();
  const Tensor* content = weight.stored().tensor;
  const bool isStripped = content && !content->storage && content->dtype != DType::String && weight.edited() &&
                          weight.type().layout.empty() && hasData(old, source_);
  if (isStripped) return;
  // Sparse data, and data in another file, can only be what was read.
  const bool isAsRead = old && (!content || !content->storage || weight.type().layout == kSparseLayout);
  if (!isAsRead) {
    if (content) tensor.setInteger("buffer", state_.bufferOf(*content));
    if (weight.role() == Role::Buffer && !old) tensor.setInteger("is_variable", 1);
    return;
  }
  tensor.setInteger("buffer", state_.bufferOf(old.integer("buffer")));
  tensor.setInteger("external_buffer", old.integer("external_buffer"));
  if (old.has("sparsity")) tensor.setTable("sparsity", Record(old.table("sparsity")));
}

int64_t TensorWriter::add(Record tensor) {
  const std::optional<Place> place = source_.placeOf(tensor.old());
  const bool isAtHome = place && place->subgraph == oldSubgraph_;
  return tensors_.add(std::move(tensor), isAtHome ? std::optional(place->index) : std::nullopt);
}

int64_t TensorWriter::addInput(const Value& input) {
  // Nothing reads the input for a weight, so it can do without fields that cannot be copied.
  const bool isForWeight = state_.passedWeightOf(input) != nullptr;
  const Table old = isForWeight && sourceOf(input).hasUnknownFields() ? Table("Tensor") : sourceOf(input);
  const int64_t index = inContext([&] { return quote(input.name()); }, [&] { return add(recordOf(input, old)); });
  if (!isForWeight) indices_.emplace(&input, index);
  return index;
}

// Some kernels need an operand to be constant, and others are slow if it is not. So a body reads its own tensor for
// each weight that it is passed. The two share their buffer.
int64_t TensorWriter::indexOf(const Value* value) {
  if (!value || value->type().kind == Type::Kind::None) return kAbsentTensor;
  if (const auto known = indices_.find(value); known != indices_.end()) return known->second;
  const Value* passed = state_.passedWeightOf(*value);
  const Value& described = passed ? *passed : *value;
  const auto write = [&] {
    Record tensor = recordOf(described, sourceOf(described));
    if (described.isWeight()) setContent(tensor, described);
    return add(std::move(tensor));
  };
  const int64_t index = inContext([&] { return quote(value->name()); }, write);
  indices_.emplace(value, index);
  return index;
}

int64_t TensorWriter::copyOf(size_t oldSubgraph, int64_t oldIndex) {
  const Table& old = source_.tensorAt(oldSubgraph, oldIndex);
  if (state_.form().keepsOldBytes && oldSubgraph == oldSubgraph_) return oldIndex;
  if (const auto known = copies_.find(old.reference().data()); known != copies_.end()) return known->second;
  if (old.table("quantization").integer("details_type") != 0) fail("the scales of a tensor have scales of their own");
  Record tensor(old);
  tensor.setInteger("buffer", state_.bufferOf(old.integer("buffer")));
  return copies_.emplace(old.reference().data(), tensors_.add(std::move(tensor))).first->second;
}

}  // namespace graphmatch::tflite
