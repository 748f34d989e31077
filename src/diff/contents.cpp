#include "diff/contents.h"

#include <algorithm>
#include <cmath>

#include "base/failure.h"
#include "compute/tensors.h"
#include "graphmatch/base/limits.h"
#include "ir/contents.h"

namespace graphmatch {
namespace {

/// Two tensors that repeat their elements along different axes are compared in full, however little their files hold.
void checkExpansion(const Tensor& first, const Tensor& second) {
  if (!isExpanded(first) || !isExpanded(second)) return;
  Tensor compared{.dtype = first.dtype, .dims = first.dims};
  for (size_t axis = 0; axis < compared.dims.size(); ++axis) {
    if (first.strides[axis] == 0 && second.strides[axis] == 0) compared.dims[axis] = 1;
  }
  if (compared.byteSize() > limits::kInflatedBytes) {
    failWith(overLimit("two tensors of ", first.type().toString(),
                       " repeat their elements in different ways, and would expand to more than ",
                       limits::kInflatedBytes >> 20, " MB"));
  }
}

std::string describeChange(const Tensor& first, const Tensor& second) {
  constexpr int64_t kMostMeasured = int64_t{1} << 22;
  if (first.elementCount() > kMostMeasured) return "has other numbers";
  const std::vector<double> xs = orFail(first.toDoubles());
  const std::vector<double> ys = orFail(second.toDoubles());
  size_t count = 0;
  double largest = 0;
  for (size_t i = 0; i < xs.size(); ++i) {
    if (xs[i] == ys[i] || (std::isnan(xs[i]) && std::isnan(ys[i]))) continue;
    ++count;
    largest = std::max(largest, std::abs(xs[i] - ys[i]));
  }
  if (count == 0) return "has other bits";
  if (xs.size() == 1) return cat("is ", formatDouble(ys[0], 9), ", not ", formatDouble(xs[0], 9));
  return cat("differs in ", count, " of ", xs.size(), " numbers, by up to ", formatDouble(largest, 3));
}

}  // namespace

const std::string& ContentComparer::differenceOf(const Tensor& first, const Tensor& second) {
  const auto [entry, isNew] = known_.try_emplace({&first, &second});
  if (isNew) entry->second = compare(first, second);
  return entry->second;
}

std::string ContentComparer::compare(const Tensor& first, const Tensor& second) {
  if (first.dtype != second.dtype || first.dims != second.dims)
    return cat("is ", second.type().toString(), ", not ", first.type().toString());
  if (first.elementCount() == 0) return "";
  if (!first.storage != !second.storage) return first.storage ? "has lost its data" : "has data only now";
  if (!first.storage) {
    ++uncompared_;
    return "";
  }
  if (first.dtype == DType::String) {
    const Bytes before = orFail(first.storage->read(first.storage->size()));
    return before.view() == orFail(second.storage->read(second.storage->size())).view() ? "" : "has other strings";
  }
  checkExpansion(first, second);
  if (compute::haveSameContent(first, second)) return "";
  for (const Tensor* tensor : {&first, &second}) orFail(tensor->storage->read(tensor->storage->size()).status());
  return describeChange(first, second);
}

}  // namespace graphmatch
