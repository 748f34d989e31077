#include "formats/onnx/tensor_walk.h"

#include <algorithm>
#include <array>

#include "formats/onnx/failure.h"
#include "formats/onnx/messages.h"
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

std::optional<Rope> mapWithin(Holder holder, std::string_view message, const TensorMapper& map, int depth) {
  if (holder == Holder::Tensor) return map(message);
  if (holder == Holder::Graph && ++depth > limits::kGraphNesting) {
    require(overLimit("graphs are nested more than ", limits::kGraphNesting, " deep"));
  }
  std::optional<Rope> out;
  size_t copied = 0;
  for (const Field& field : Fields(message)) {
    const auto* way = std::find_if(kContainments.begin(), kContainments.end(), [&](const Containment& candidate) {
      return candidate.outer == holder && candidate.number == field.number;
    });
    if (way == kContainments.end()) continue;
    std::optional<Rope> replacement = mapWithin(way->inner, field.bytes(), map, depth);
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

}  // namespace

std::optional<Rope> mapTensors(Holder holder, std::string_view message, const TensorMapper& map) {
  return mapWithin(holder, message, map, 0);
}

}  // namespace graphmatch::onnx
