#pragma once

#include <cstdint>

namespace graphmatch::compute {

/// Sets the row-major `result` to `a` times `b`. `a` is row-major, with `rows` by `depth` elements. `b` has `depth` by
/// `columns`, and is row-major or else column-major. Its source is the only one that includes Eigen.
void multiplyMatrices(const double* a, const double* b, bool bIsRowMajor, int64_t rows, int64_t depth, int64_t columns,
                      double* result);

}  // namespace graphmatch::compute
