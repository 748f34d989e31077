#pragma once

#include <cstdint>

#include "graphmatch/ir/type.h"

// What PyTorch's promotion of dtypes rests on.
namespace graphmatch::aten {

enum class Family : uint8_t { Bool, Integer, Floating, Complex };

Family familyOf(DType dtype);

/// The dtype that holds two of one family; Unknown if PyTorch has none.
DType commonDtype(DType a, DType b);

}  // namespace graphmatch::aten
