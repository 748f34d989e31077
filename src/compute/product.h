#pragma once

#include <string_view>

#include "compute/array.h"

// Products. Their operands have one dtype, and their results are f64 or i64, for the caller to round.
namespace graphmatch::compute {

/// `x` as f64 or i64, in which sums of products are taken.
Array accumulable(const Array& x);

/// As NumPy's `matmul`: leading axes are broadcast, and a vector counts as a row or a column.
Array matmul(const Array& a, const Array& b);

/// As NumPy's `einsum`.
Array einsum(std::string_view equation, const Arrays& operands);

}  // namespace graphmatch::compute
