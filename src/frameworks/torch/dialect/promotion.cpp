#include "frameworks/torch/dialect/promotion.h"

#include <utility>

#include "base/word_list.h"

namespace graphmatch::aten {

Family familyOf(DType dtype) {
  if (isComplex(dtype)) return Family::Complex;
  if (isFloating(dtype)) return Family::Floating;
  return dtype == DType::Bool ? Family::Bool : Family::Integer;
}

DType commonDtype(DType a, DType b) {
  if (a == b) return a;
  if (bitsOf(a) > bitsOf(b)) std::swap(a, b);
  if (!isAmong(nameOf(a), "u8 i8 i16 i32 f16 bf16 f32 c64") ||
      !isAmong(nameOf(b), "u8 i8 i16 i32 i64 f16 bf16 f32 f64 c128")) {
    return DType::Unknown;
  }
  if (bitsOf(a) < bitsOf(b)) return b;
  return isFloating(a) ? DType::F32 : DType::I16;
}

}  // namespace graphmatch::aten
