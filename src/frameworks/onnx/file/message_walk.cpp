#include "frameworks/onnx/file/message_walk.h"

#include <algorithm>
#include <array>

#include "base/failure.h"
#include "frameworks/onnx/file/messages.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::onnx {
namespace {

struct Containment {
  MessageKind outer;
  int number;
  MessageKind inner;
};

constexpr auto kContainments = std::to_array<Containment>({
    {MessageKind::Model, pb::Model::kGraphFieldNumber, MessageKind::Graph},
    {MessageKind::Model, pb::Model::kTrainingFieldNumber, MessageKind::Training},
    {MessageKind::Model, pb::Model::kFunctionFieldNumber, MessageKind::Function},
    {MessageKind::Training, pb::Training::kInitializationFieldNumber, MessageKind::Graph},
    {MessageKind::Training, pb::Training::kAlgorithmFieldNumber, MessageKind::Graph},
    {MessageKind::Function, pb::Function::kNodeFieldNumber, MessageKind::Node},
    {MessageKind::Function, pb::Function::kAttributeDefaultFieldNumber, MessageKind::Attribute},
    {MessageKind::Graph, pb::Graph::kNodeFieldNumber, MessageKind::Node},
    {MessageKind::Graph, pb::Graph::kInitializerFieldNumber, MessageKind::Tensor},
    {MessageKind::Graph, pb::Graph::kSparseInitializerFieldNumber, MessageKind::SparseTensor},
    {MessageKind::Node, pb::Node::kAttributeFieldNumber, MessageKind::Attribute},
    {MessageKind::Attribute, pb::Attribute::kTensorFieldNumber, MessageKind::Tensor},
    {MessageKind::Attribute, pb::Attribute::kTensorsFieldNumber, MessageKind::Tensor},
    {MessageKind::Attribute, pb::Attribute::kGraphFieldNumber, MessageKind::Graph},
    {MessageKind::Attribute, pb::Attribute::kGraphsFieldNumber, MessageKind::Graph},
    {MessageKind::Attribute, pb::Attribute::kSparseTensorFieldNumber, MessageKind::SparseTensor},
    {MessageKind::Attribute, pb::Attribute::kSparseTensorsFieldNumber, MessageKind::SparseTensor},
    {MessageKind::SparseTensor, pb::SparseTensor::kValuesFieldNumber, MessageKind::Tensor},
    {MessageKind::SparseTensor, pb::SparseTensor::kIndicesFieldNumber, MessageKind::Tensor},
});

std::optional<MessageKind> innerOf(MessageKind outer, const Field& field) {
  for (const Containment& way : kContainments) {
    if (way.outer == outer && way.number == field.number) return way.inner;
  }
  return std::nullopt;
}

/// What `field` counts as: the length of a packed list of integers, and otherwise 1.
size_t itemsIn(MessageKind kind, const Field& field) {
  if (kind != MessageKind::Attribute || field.number != pb::Attribute::kIntegersFieldNumber || field.payload.empty())
    return 1;
  return std::count_if(field.payload.begin(), field.payload.end(), [](unsigned char byte) { return byte < 0x80; });
}

class SizeChecker {
 public:
  void check(MessageKind kind, std::string_view message, int depth) {
    if (kind == MessageKind::Graph && ++depth > limits::kGraphNesting) {
      failWith(overLimit("graphs are nested more than ", limits::kGraphNesting, " deep"));
    }
    if (kind == MessageKind::Node && ++nodes_ > limits::kNodes) {
      failWith(overLimit("the model has more than ", limits::kNodes, " nodes"));
    }
    for (const Field& field : Fields(message)) {
      fields_ += itemsIn(kind, field);
      if (fields_ > limits::kOnnxFields) {
        failWith(overLimit("the model has more than ", limits::kOnnxFields, " operands, attributes and other fields"));
      }
      const std::optional<MessageKind> inner = innerOf(kind, field);
      if (inner && *inner != MessageKind::Tensor) check(*inner, field.bytes(), depth);
    }
  }

 private:
  size_t nodes_ = 0;
  size_t fields_ = 0;
};

}  // namespace

std::optional<Rope> replaceTensors(MessageKind kind, std::string_view message, const TensorReplacer& replace) {
  if (kind == MessageKind::Tensor) return replace(message);
  std::optional<Rope> out;
  size_t copied = 0;
  for (const Field& field : Fields(message)) {
    const std::optional<MessageKind> inner = innerOf(kind, field);
    std::optional<Rope> replacement = inner ? replaceTensors(*inner, field.bytes(), replace) : std::nullopt;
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

void checkSize(std::string_view model) { SizeChecker().check(MessageKind::Model, model, 0); }

}  // namespace graphmatch::onnx
