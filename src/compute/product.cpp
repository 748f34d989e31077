#include "compute/product.h"

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/matrix_product.h"
#include "compute/rounding.h"
#include "compute/rows.h"
#include "compute/views.h"

namespace graphmatch::compute {
namespace {

/// The first element of each matrix of `x`, whose leading axes are broadcast to `batch`.
Array cornersOf(const Array& x, const Dims& batch) {
  return broadcastTo(select(select(x, x.rank() - 1, 0), x.rank() - 2, 0), batch);
}

/// All three are row-major.
void multiplyIntegers(const Cell* a, const Cell* b, int64_t rows, int64_t depth, int64_t columns, Cell* result) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t k = 0; k < depth; ++k) {
      const auto factor = static_cast<uint64_t>(a[row * depth + k].integer);
      for (int64_t column = 0; column < columns; ++column) {
        int64_t& total = result[row * columns + column].integer;
        total = static_cast<int64_t>(total + factor * b[k * columns + column].integer);
      }
    }
  }
}

}  // namespace

Array accumulable(const Array& x) { return castTo(x, x.isReal() ? DType::F64 : DType::I64); }

Array matmul(const Array& a, const Array& b) {
  requireSameDtype(a, b);
  if (a.rank() == 0 || b.rank() == 0 || a.dims.back() != b.size(b.rank() == 1 ? 0 : -2))
    fail("cannot multiply the matrices ", a.spell(), " and ", b.spell());
  if (b.rank() == 1) return select(matmul(a, unsqueeze(b, 1)), a.rank() - 1, 0);
  if (a.rank() == 1) return select(matmul(unsqueeze(a, 0), b), b.rank() - 2, 0);

  const int64_t rows = a.size(-2);
  const int64_t depth = a.size(-1);
  const int64_t columns = b.size(-1);
  const Dims batch = broadcastDims(dimsBetween(a.dims, 0, a.rank() - 2), dimsBetween(b.dims, 0, b.rank() - 2));
  Array result = Array::zeros(accumulable(a).dtype, joinDims(batch, {rows, columns}));
  if (result.count() == 0 || depth == 0) return result;
  const double multiplyAdds = static_cast<double>(result.count()) * static_cast<double>(depth);
  Budget::spendSteps(a.isReal() ? multiplyAdds : multiplyAdds * kStepsPerElement);

  // A transposed weight is the usual right operand, and too large to copy.
  const bool isColumnMajor = b.isReal() && !b.isRowMajor() && swapAxes(b, -1, -2).isRowMajor();
  const Array left = packed(a);
  const Array right = isColumnMajor ? b : packed(b);
  forEachCell(cornersOf(result, batch), cornersOf(left, batch), cornersOf(right, batch),
              [&](Cell& out, Cell& x, Cell& y) {
                if (a.isReal()) {
                  multiplyMatrices(&x.real, &y.real, !isColumnMajor, rows, depth, columns, &out.real);
                } else {
                  multiplyIntegers(&x, &y, rows, depth, columns, &out);
                }
              });
  return result;
}

}  // namespace graphmatch::compute
