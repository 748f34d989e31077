#include "frameworks/onnx/file/value_info.h"

#include <algorithm>

#include "base/failure.h"
#include "frameworks/onnx/dialect/dtype.h"
#include "frameworks/onnx/file/messages.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::onnx {
namespace {

Dim dimOf(const pb::Type::Dim& dim) {
  if (dim.has_size()) return dim.size() < 0 ? Dim() : Dim(dim.size());
  // Exporters use these for sizes that have nothing to do with each other.
  const std::string& symbol = dim.symbol();
  return symbol.empty() || symbol == "?" || symbol == "None" || symbol == "-1" ? Dim() : Dim::symbolic(symbol);
}

Type typeOf(const pb::Type::Array& array) {
  Type type = Type::tensor(dtypeOfCode(array.dtype()), std::nullopt);
  if (!array.has_shape()) return type;
  if (static_cast<size_t>(array.shape().dim_size()) > limits::kRank) {
    failWith(overLimit("a value has more than ", limits::kRank, " dimensions"));
  }
  Shape& shape = type.shape.emplace();
  for (const pb::Type::Dim& dim : array.shape().dim()) shape.push_back(dimOf(dim));
  return type;
}

std::string describe(const pb::Type& type) {
  switch (type.form_case()) {
    case pb::Type::kTensor: return typeOf(type.tensor()).toString();
    case pb::Type::kSparse: return cat("sparse<", typeOf(type.sparse()).toString(), '>');
    case pb::Type::kSequence: return cat("sequence<", describe(type.sequence().item()), '>');
    case pb::Type::kMaybe: return cat("optional<", describe(type.maybe().item()), '>');
    case pb::Type::kMapping:
      return cat("map<", nameOf(dtypeOfCode(type.mapping().key())), ", ", describe(type.mapping().item()), '>');
    default: return "?";
  }
}

void assignDim(pb::Type::Dim& target, const Dim& dim) {
  if (dim.isStatic()) {
    target.set_size(dim.size());
  } else if (dim.isSymbolic()) {
    target.set_symbol(dim.expression());
  } else if (dimOf(target).isKnown()) {
    target.clear_extent();
  }
}

/// Changes `target` in place, so that its denotations stay.
void assignType(pb::Type::Array& target, const Type& type) {
  if (const int64_t code = codeOfDtype(type.dtype)) target.set_dtype(static_cast<int32_t>(code));
  if (!type.shape) return target.clear_shape();
  pb::Type::Shape& shape = *target.mutable_shape();
  if (shape.dim_size() != std::ssize(*type.shape)) shape.clear_dim();
  int axis = 0;
  for (const Dim& dim : *type.shape) {
    assignDim(axis < shape.dim_size() ? *shape.mutable_dim(axis) : *shape.add_dim(), dim);
    ++axis;
  }
}

}  // namespace

Type declaredType(std::string_view declaration) {
  // Once parsed, a size takes forty times its bytes.
  constexpr size_t kLongestDeclaration = size_t{1} << 20;
  if (declaration.size() > kLongestDeclaration) failWith(overLimit("the declaration of a value is longer than 1 MB"));
  const auto info = parse<pb::ValueInfo>(declaration);
  if (info.type().has_tensor()) return typeOf(info.type().tensor());
  if (info.type().form_case() == pb::Type::FORM_NOT_SET) return {};
  return {.kind = Type::Kind::Other, .description = describe(info.type())};
}

Rope encodeDeclaration(std::string_view name, const Type& type, std::string_view declaration) {
  auto info = parse<pb::ValueInfo>(declaration);
  info.set_name(std::string(name));
  if (type.isTensor()) assignType(*info.mutable_type()->mutable_tensor(), type);
  Rope rope;
  rope.append(info.SerializeAsString());
  return rope;
}

bool contradicts(const Type& declared, const Type& actual) {
  if (declared.kind == Type::Kind::Unknown || actual.kind == Type::Kind::Unknown) return false;
  if (declared.kind != actual.kind) return true;
  if (declared.dtype != DType::Unknown && actual.dtype != DType::Unknown && declared.dtype != actual.dtype) return true;
  if (!declared.shape || !actual.shape) return false;
  const auto allows = [](const Dim& promise, const Dim& dim) {
    return !promise.isStatic() || !dim.isKnown() || promise == dim;
  };
  return !std::equal(declared.shape->begin(), declared.shape->end(), actual.shape->begin(), actual.shape->end(),
                     allows);
}

}  // namespace graphmatch::onnx
