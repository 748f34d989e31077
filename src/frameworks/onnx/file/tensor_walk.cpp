#include "frameworks/onnx/file/tensor_walk.h"

#include <algorithm>
#include <array>

#include "base/failure.h"
#include "frameworks/onnx/file/messages.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::onnx {
namespace {

struct Containment {
  Holder outer;
  int number;
  Holder inner;
};

constexpr auto kContainments = std::to_array<Containment>({
    {Holder::Model, pb::Model::kGraphFieldNumber, Holder::Graph},
    {Holder::Model, pb::Model::kTrainingFieldNumber, Holder::Training},
    {Holder::Model, pb::Model::kFunctionFieldNumber, Holder::Function},
    {Holder::Training, pb::Training::kInitializationFieldNumber, Holder::Graph},
    {Holder::Training, pb::Training::kAlgorithmFieldNumber, Holder::Graph},
    {Holder::Function, pb::Function::kNodeFieldNumber, Holder::Node},
    {Holder::Function, pb::Function::kAttributeDefaultFieldNumber, Holder::Attribute},
    {Holder::Graph, pb::Graph::kNodeFieldNumber, Holder::Node},
    {Holder::Graph, pb::Graph::kInitializerFieldNumber, Holder::Tensor},
    {Holder::Graph, pb::Graph::kSparseInitializerFieldNumber, Holder::SparseTensor},
    {Holder::Node, pb::Node::kAttributeFieldNumber, Holder::Attribute},
    {Holder::Attribute, pb::Attribute::kTensorFieldNumber, Holder::Tensor},
    {Holder::Attribute, pb::Attribute::kTensorsFieldNumber, Holder::Tensor},
    {Holder::Attribute, pb::Attribute::kGraphFieldNumber, Holder::Graph},
    {Holder::Attribute, pb::Attribute::kGraphsFieldNumber, Holder::Graph},
    {Holder::Attribute, pb::Attribute::kSparseTensorFieldNumber, Holder::SparseTensor},
    {Holder::Attribute, pb::Attribute::kSparseTensorsFieldNumber, Holder::SparseTensor},
    {Holder::SparseTensor, pb::SparseTensor::kValuesFieldNumber, Holder::Tensor},
    {Holder::SparseTensor, pb::SparseTensor::kIndicesFieldNumber, Holder::Tensor},
});

std::optional<Holder> innerOf(Holder outer, const Field& field) {
  for (const Containment& way : kContainments) {
    if (way.outer == outer && way.number == field.number) return way.inner;
  }
  return std::nullopt;
}

/// One, or as many as a packed list of integers holds.
size_t itemsIn(Holder holder, const Field& field) {
  if (holder != Holder::Attribute || field.number != pb::Attribute::kIntegersFieldNumber || field.payload.empty())
    return 1;
  return std::count_if(field.payload.begin(), field.payload.end(), [](unsigned char byte) { return byte < 0x80; });
}

class SizeChecker {
 public:
  void check(Holder holder, std::string_view message, int depth) {
    if (holder == Holder::Graph && ++depth > limits::kGraphNesting) {
      failWith(overLimit("graphs are nested more than ", limits::kGraphNesting, " deep"));
    }
    if (holder == Holder::Node && ++nodes_ > limits::kNodes) {
      failWith(overLimit("the model has more than ", limits::kNodes, " nodes"));
    }
    for (const Field& field : Fields(message)) {
      fields_ += itemsIn(holder, field);
      if (fields_ > limits::kOnnxFields) {
        failWith(overLimit("the model has more than ", limits::kOnnxFields, " operands, attributes and other fields"));
      }
      const std::optional<Holder> inner = innerOf(holder, field);
      if (inner && *inner != Holder::Tensor) check(*inner, field.bytes(), depth);
    }
  }

 private:
  size_t nodes_ = 0;
  size_t fields_ = 0;
};

}  // namespace

std::optional<Rope> mapTensors(Holder holder, std::string_view message, const TensorMapper& map) {
  if (holder == Holder::Tensor) return map(message);
  std::optional<Rope> out;
  size_t copied = 0;
  for (const Field& field : Fields(message)) {
    const std::optional<Holder> inner = innerOf(holder, field);
    std::optional<Rope> replacement = inner ? mapTensors(*inner, field.bytes(), map) : std::nullopt;
    if (!replacement) continue;
    const auto start = static_cast<size_t>(field.whole.data() - message.data());
    if (!out) out.emplace();
    out->borrow(message.substr(copied, start - copied));
    out->addMessage(field.number, *std::move(replacement));
    copied = start + field.whole.size();
  }
  if (out) out->borrow(message.substr(copied));
  return out;
}

void checkSize(std::string_view model) { SizeChecker().check(Holder::Model, model, 0); }

}  // namespace graphmatch::onnx
