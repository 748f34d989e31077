#include "compute/matrix_product.h"

// Leaves out the parts of Eigen that are under the LGPL.
#define EIGEN_MPL2_ONLY
#include <Eigen/Core>

namespace graphmatch::compute {

void multiplyMatrices(const double* a, const double* b, bool bIsRowMajor, int64_t rows, int64_t depth, int64_t columns,
                      double* result) {
  using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::Map<const RowMajor> left(a, rows, depth);
  Eigen::Map<RowMajor> product(result, rows, columns);
  if (bIsRowMajor) {
    product.noalias() = left * Eigen::Map<const RowMajor>(b, depth, columns);
  } else {
    product.noalias() = left * Eigen::Map<const Eigen::MatrixXd>(b, depth, columns);
  }
}

}  // namespace graphmatch::compute
