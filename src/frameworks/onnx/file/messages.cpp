#include "frameworks/onnx/file/messages.h"

#include "base/failure.h"
#include "frameworks/onnx/dialect/dtype.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::onnx {

Entry Entry::read(std::string_view message) {
  return {textField(message, pb::Entry::kKeyFieldNumber), textField(message, pb::Entry::kValueFieldNumber)};
}

std::string Entry::encode() const {
  pb::Entry entry;
  entry.set_key(std::string(key));
  entry.set_value(std::string(value));
  return entry.SerializeAsString();
}

Opsets readOpsets(std::string_view message, int number) {
  Opsets opsets;
  for (const std::string_view bytes : repeatedField(message, number)) {
    const auto opset = parse<pb::Opset>(bytes);
    opsets[std::string(canonicalDomain(opset.domain()))] = opset.version();
  }
  return opsets;
}

std::vector<int64_t> readDims(std::string_view message, int number) {
  std::vector<int64_t> dims;
  const auto add = [&](int64_t size) {
    if (dims.size() == limits::kRank) failWith(overLimit("a tensor has more than ", limits::kRank, " dimensions"));
    dims.push_back(size);
  };
  for (const Field& field : Fields(message)) {
    if (field.number == number) field.forEachInteger(add);
  }
  return dims;
}

Tensor readTensorHeader(std::string_view message) {
  Tensor tensor{.dtype = dtypeOfCode(integerField(message, pb::Tensor::kDtypeFieldNumber)),
                .dims = readDims(message, pb::Tensor::kDimsFieldNumber)};
  orFail(tensor.validate());
  return tensor;
}

OperatorId OperatorId::ofNode(std::string_view message) {
  OperatorId id;
  for (const Field& field : Fields(message)) {
    if (field.number == pb::Node::kDomainFieldNumber) id.domain = field.bytes();
    if (field.number == pb::Node::kTypeFieldNumber) id.type = field.bytes();
    if (field.number == pb::Node::kOverloadFieldNumber) id.overload = field.bytes();
  }
  return id;
}

OperatorId OperatorId::ofFunction(std::string_view message) {
  return {textField(message, pb::Function::kDomainFieldNumber), textField(message, pb::Function::kNameFieldNumber),
          textField(message, pb::Function::kOverloadFieldNumber)};
}

std::string OperatorId::op() const {
  const std::string_view prefix = canonicalDomain(domain);
  return cat(prefix, prefix.empty() ? "" : ".", type, overload.empty() ? "" : ".", overload);
}

}  // namespace graphmatch::onnx
