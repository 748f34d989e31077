#include "dialect/small_tensors.h"

#include <cmath>
#include <vector>

namespace graphmatch {
namespace {

constexpr int64_t kMostElements = 64;

std::optional<Tensor> unlessFailed(absl::StatusOr<Tensor> tensor) {
  if (!tensor.ok()) return std::nullopt;
  return *std::move(tensor);
}

std::optional<Tensor> mapped(const Tensor* source, DType dtype, double (*apply)(double)) {
  if (!source || source->elementCount() > kMostElements || !isFloating(dtype)) return std::nullopt;
  absl::StatusOr<std::vector<double>> numbers = source->toDoubles();
  if (!numbers.ok()) return std::nullopt;
  for (double& number : *numbers) number = apply(number);
  return unlessFailed(Tensor::fromDoubles(dtype, source->dims, *numbers));
}

}  // namespace

std::optional<Tensor> smallFill(const Type& type, const Term& fill) {
  if (!fill.isNumber() || !type.shape) return std::nullopt;
  std::vector<int64_t> dims;
  int64_t count = 1;
  for (const Dim& dim : *type.shape) {
    if (!dim.isStatic() || dim.size() < 0 || dim.size() > kMostElements) return std::nullopt;
    count *= dim.size();
    if (count > kMostElements) return std::nullopt;
    dims.push_back(dim.size());
  }
  if (fill.is(Term::Kind::Int)) {
    return unlessFailed(Tensor::fromInts(type.dtype, dims, std::vector<int64_t>(count, fill.asInt())));
  }
  return unlessFailed(Tensor::fromDoubles(type.dtype, dims, std::vector<double>(count, fill.asFloat())));
}

std::optional<Tensor> smallCast(const Tensor* source, DType dtype) {
  return mapped(source, dtype, [](double number) { return number; });
}

std::optional<Tensor> smallSquareRoot(const Tensor* source, DType dtype) {
  return mapped(source, dtype, [](double number) { return std::sqrt(number); });
}

}  // namespace graphmatch
