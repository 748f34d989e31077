#include "frameworks/tensorflow/dialect/dtypes.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace graphmatch::tensorflow {
namespace {

// By their numbers. TensorFlow gives each 4-bit integer a byte of its own, so those are not ours.
constexpr std::array<std::string_view, 31> kDtypeNames = {
    "",           "f32",           "f64",           "i32",    "u8",       "i16",        "i8",
    "string",     "c64",           "i64",           "bool",   "qint8",    "quint8",     "qint32",
    "bf16",       "qint16",        "quint16",       "u16",    "c128",     "f16",        "resource",
    "variant",    "u32",           "u64",           "f8e5m2", "f8e4m3fn", "f8e4m3fnuz", "f8e4m3b11fnuz",
    "f8e5m2fnuz", "unpacked_int4", "unpacked_uint4"};

constexpr int64_t kReferenceOffset = 100;

bool isKnownCode(int64_t code) { return code > 0 && code < std::ssize(kDtypeNames); }

std::optional<int64_t> codeNamed(std::string_view name) {
  const auto* found = std::find(kDtypeNames.begin() + 1, kDtypeNames.end(), name);
  return found == kDtypeNames.end() ? std::nullopt : std::optional(found - kDtypeNames.begin());
}

}  // namespace

Type typeOfCode(int64_t code) {
  if (code > kReferenceOffset) code -= kReferenceOffset;
  return isKnownCode(code) ? typeNamed(kDtypeNames.at(code)) : Type();
}

std::optional<int64_t> codeOfType(const Type& type) {
  return codeNamed(type.kind == Type::Kind::Other ? std::string_view(type.description) : nameOf(type.dtype));
}

Type typeNamed(std::string_view name) {
  if (!codeNamed(name)) return {};
  if (const std::optional<DType> dtype = dtypeNamed(name)) return Type::tensor(*dtype, std::nullopt);
  return {.kind = Type::Kind::Other, .description = std::string(name)};
}

std::optional<Term> termOfCode(int64_t code) {
  if (!isKnownCode(code)) return std::nullopt;
  const std::optional<DType> dtype = dtypeNamed(kDtypeNames.at(code));
  return dtype ? Term::dtype(*dtype) : Term::string(kDtypeNames.at(code));
}

}  // namespace graphmatch::tensorflow
