#include "graphmatch/ir/type.h"

#include <array>
#include <tuple>

#include "base/text.h"
#include "ir/quantisation.h"
#include "ir/spelling.h"

namespace graphmatch {
namespace {

struct DTypeFacts {
  std::string_view name;
  std::string_view longName;
  int bits;
};

// In the order of the enumeration.
constexpr std::array<DTypeFacts, static_cast<size_t>(DType::String) + 1> kDTypes = {{
    {"?", "?", 0},
    {"bool", "bool", 8},
    {"u2", "uint2", 2},
    {"i2", "int2", 2},
    {"u4", "uint4", 4},
    {"i4", "int4", 4},
    {"u8", "uint8", 8},
    {"i8", "int8", 8},
    {"u16", "uint16", 16},
    {"i16", "int16", 16},
    {"u32", "uint32", 32},
    {"i32", "int32", 32},
    {"u64", "uint64", 64},
    {"i64", "int64", 64},
    {"f4e2m1", "float4_e2m1fn", 4},
    {"f8e4m3fn", "float8_e4m3fn", 8},
    {"f8e4m3fnuz", "float8_e4m3fnuz", 8},
    {"f8e5m2", "float8_e5m2", 8},
    {"f8e5m2fnuz", "float8_e5m2fnuz", 8},
    {"f8e8m0", "float8_e8m0fnu", 8},
    {"f16", "float16", 16},
    {"bf16", "bfloat16", 16},
    {"f32", "float32", 32},
    {"f64", "float64", 64},
    {"c32", "complex32", 32},
    {"c64", "complex64", 64},
    {"c128", "complex128", 128},
    {"string", "string", 0},
}};

std::string spellDim(const Dim& dim) { return dim.isSymbolic() ? stringLiteral(dim.expression()) : dim.toString(); }

std::string spellTensor(const Type& type) {
  constexpr int64_t kMostChannelsShown = 4;
  std::string text = cat(nameOf(type.dtype), '[', type.shape ? join(*type.shape, ", ", spellDim) : "*", ']');
  if (type.quantisation) append(text, '{', spell(*type.quantisation, kMostChannelsShown), '}');
  return text;
}

}  // namespace

std::string_view nameOf(DType dtype) { return kDTypes[static_cast<size_t>(dtype)].name; }
std::string_view longNameOf(DType dtype) { return kDTypes[static_cast<size_t>(dtype)].longName; }
int bitsOf(DType dtype) { return kDTypes[static_cast<size_t>(dtype)].bits; }

std::optional<DType> dtypeNamed(std::string_view name) {
  for (size_t i = 0; i < kDTypes.size(); ++i) {
    if (name == kDTypes[i].name || name == kDTypes[i].longName) return static_cast<DType>(i);
  }
  return std::nullopt;
}

bool isInteger(DType dtype) { return dtype >= DType::U2 && dtype <= DType::I64; }
bool isFloating(DType dtype) { return dtype >= DType::F4E2M1 && dtype <= DType::F64; }
bool isComplex(DType dtype) { return dtype >= DType::C32 && dtype <= DType::C128; }

Dim Dim::symbolic(std::string expression, std::optional<int64_t> hint) {
  Dim dim;
  dim.expression_ = std::move(expression);
  dim.number_ = hint;
  return dim;
}

std::string Dim::toString() const {
  if (isSymbolic()) return expression_;
  return isStatic() ? cat(size()) : "?";
}

Type Type::tensor(DType dtype, std::optional<Shape> shape) {
  Type type;
  type.kind = Kind::Tensor;
  type.dtype = dtype;
  type.shape = std::move(shape);
  return type;
}

std::string Type::toString() const {
  const std::string known = scalar.isKnown() ? cat('(', spellDim(scalar), ')') : "";
  switch (kind) {
    case Kind::Tensor: return spellTensor(*this);
    case Kind::Int: return "int" + known;
    case Kind::Float: return "float" + known;
    case Kind::Bool: return "bool" + known;
    case Kind::None: return "none";
    case Kind::Other: return cat("other(", stringLiteral(description), ')');
    case Kind::Unknown: break;
  }
  return "?";
}

bool Type::isQuantisedLike(const Type& other) const {
  if (!quantisation || !other.quantisation) return quantisation == other.quantisation;
  return areSame(*quantisation, *other.quantisation);
}

bool Type::operator==(const Type& other) const {
  const auto plainFields = [](const Type& type) {
    return std::tie(type.kind, type.dtype, type.shape, type.strides, type.storageOffset, type.device, type.layout,
                    type.requiresGrad, type.scalar, type.description);
  };
  return plainFields(*this) == plainFields(other) && isQuantisedLike(other);
}

}  // namespace graphmatch
