#include "frameworks/onnx/dialect/dtype.h"

#include <algorithm>
#include <array>

namespace graphmatch::onnx {
namespace {

// Indexed by code.
constexpr std::array kDTypesByCode = {
    DType::Unknown, DType::F32,    DType::U8,     DType::I8,       DType::U16,        DType::I16,    DType::I32,
    DType::I64,     DType::String, DType::Bool,   DType::F16,      DType::F64,        DType::U32,    DType::U64,
    DType::C64,     DType::C128,   DType::BF16,   DType::F8E4M3FN, DType::F8E4M3FNUZ, DType::F8E5M2, DType::F8E5M2FNUZ,
    DType::U4,      DType::I4,     DType::F4E2M1, DType::F8E8M0,   DType::U2,         DType::I2,
};

}  // namespace

DType dtypeOfCode(int64_t code) {
  return code >= 0 && code < std::ssize(kDTypesByCode) ? kDTypesByCode[static_cast<size_t>(code)] : DType::Unknown;
}

int64_t codeOfDtype(DType dtype) {
  const auto* found = std::find(kDTypesByCode.begin(), kDTypesByCode.end(), dtype);
  return found == kDTypesByCode.end() ? 0 : found - kDTypesByCode.begin();
}

}  // namespace graphmatch::onnx
