#include "pattern/tensor_math.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/status.h"
#include "dialect/broadcast.h"
#include "graphmatch/base/limits.h"
#include "ir/elements.h"

namespace graphmatch {
namespace {

using Numbers = std::vector<double>;
using Compute = std::function<absl::StatusOr<Numbers>()>;

constexpr int64_t kLargestEagerTensor = 1 << 16;
constexpr int kLongestRecipe = 200;

class Recipe final : public Storage {
 public:
  Recipe(const Tensor& form, int steps, Compute compute)
      : dtype_(form.dtype), size_(form.byteSize()), steps_(steps), compute_(std::move(compute)) {}

  uint64_t size() const override { return size_; }
  int steps() const { return steps_; }
  absl::StatusOr<Numbers> numbers() const { return compute_(); }

  absl::StatusOr<Bytes> read(uint64_t /*count*/) const override {
    GM_ASSIGN_OR_RETURN(const Numbers numbers, compute_());
    GM_ASSIGN_OR_RETURN(const Tensor packed, Tensor::fromDoubles(dtype_, {std::ssize(numbers)}, numbers));
    return packed.packedBytes();
  }

 private:
  DType dtype_;
  uint64_t size_;
  int steps_;
  Compute compute_;
};

const Recipe* recipeOf(const Tensor& tensor) { return dynamic_cast<const Recipe*>(tensor.storage.get()); }

absl::StatusOr<Tensor> derive(DType dtype, std::vector<int64_t> dims, const std::vector<Tensor>& from,
                              Compute compute) {
  int steps = 0;
  for (const Tensor& source : from) {
    if (!source.storage && source.elementCount() > 0)
      return invalid("a weight of ", source.type().toString(), " has no data");
    if (!isStorable(source.dtype)) return invalid("cannot compute with a tensor of ", nameOf(source.dtype));
    if (const Recipe* recipe = recipeOf(source)) steps += recipe->steps() + 1;
  }
  Tensor tensor{.dtype = dtype, .dims = std::move(dims)};
  GM_RETURN_IF_ERROR(tensor.validate());
  if (!isStorable(dtype)) return invalid("cannot compute a tensor of ", nameOf(dtype));
  if (tensor.elementCount() > limits::kComputedElements) {
    return overLimit("a computed tensor has more than ", limits::kComputedElements, " elements");
  }
  if (steps > kLongestRecipe) {
    GM_ASSIGN_OR_RETURN(Numbers numbers, compute());
    compute = [numbers = std::move(numbers)] { return numbers; };
    steps = 0;
  }
  tensor.storage = std::make_shared<Recipe>(tensor, steps, std::move(compute));
  return tensor;
}

/// The row-major strides of `dims`, aligned to the right of `rank` axes, and 0 along those that broadcast.
std::vector<int64_t> broadcastStrides(const std::vector<int64_t>& dims, size_t rank) {
  std::vector<int64_t> strides(rank);
  int64_t stride = 1;
  for (size_t back = 1; back <= dims.size(); ++back) {
    const int64_t dim = dims[dims.size() - back];
    strides[rank - back] = dim == 1 ? 0 : stride;
    stride *= dim;
  }
  return strides;
}

/// The elements of `tensor` as a view of `dims` and `strides` shows them.
absl::StatusOr<Numbers> gather(const Tensor& tensor, const std::vector<int64_t>& dims,
                               const std::vector<int64_t>& strides) {
  GM_ASSIGN_OR_RETURN(const Numbers numbers, numbersOf(tensor));
  std::string raw(reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double));
  return Tensor{DType::F64, dims, strides, 0, Storage::of(Bytes(std::move(raw)))}.toDoubles();
}

absl::StatusOr<Numbers> expand(const Tensor& tensor, const std::vector<int64_t>& dims) {
  return tensor.dims == dims ? numbersOf(tensor) : gather(tensor, dims, broadcastStrides(tensor.dims, dims.size()));
}

absl::StatusOr<size_t> axisOf(int64_t axis, const Tensor& tensor) {
  const int64_t rank = std::ssize(tensor.dims);
  if (axis < -rank || axis >= rank) return invalid(tensor.type().toString(), " has no axis ", axis);
  return static_cast<size_t>(axis < 0 ? axis + rank : axis);
}

}  // namespace

absl::StatusOr<Numbers> numbersOf(const Tensor& tensor) {
  if (const Recipe* recipe = recipeOf(tensor);
      recipe && tensor.strides.empty() && tensor.byteSize() == recipe->size()) {
    return recipe->numbers();
  }
  if (isComplex(tensor.dtype)) return invalid("cannot compute with a tensor of ", nameOf(tensor.dtype));
  GM_ASSIGN_OR_RETURN(Numbers numbers, tensor.toDoubles());
  const auto inexact = [](double number) { return std::abs(number) >= 0x1p53; };
  if (isInteger(tensor.dtype) && std::any_of(numbers.begin(), numbers.end(), inexact)) {
    return invalid("an integer tensor holds numbers too large to compute with exactly");
  }
  return numbers;
}

Tensor scalarTensor(DType dtype, double number) {
  Tensor tensor{.dtype = dtype};
  tensor.storage = std::make_shared<Recipe>(tensor, 0, [number] { return Numbers{number}; });
  return tensor;
}

absl::StatusOr<Tensor> mapTensor(const Tensor& tensor, DType dtype, double (*apply)(double)) {
  return derive(dtype, tensor.dims, {tensor}, [=]() -> absl::StatusOr<Numbers> {
    GM_ASSIGN_OR_RETURN(Numbers numbers, numbersOf(tensor));
    std::transform(numbers.begin(), numbers.end(), numbers.begin(), apply);
    return numbers;
  });
}

absl::StatusOr<Tensor> zipTensors(const Tensor& a, const Tensor& b, DType dtype, double (*apply)(double, double)) {
  const Broadcast common = broadcastTogether(Sizes(a.dims.begin(), a.dims.end()), Sizes(b.dims.begin(), b.dims.end()));
  if (!common.alwaysFits) return invalid(a.type().toString(), " and ", b.type().toString(), " do not broadcast");
  std::vector<int64_t> dims;
  dims.reserve(common.sizes.size());
  for (const Size& size : common.sizes) dims.push_back(*size.number());
  return derive(dtype, dims, {a, b}, [=]() -> absl::StatusOr<Numbers> {
    GM_ASSIGN_OR_RETURN(Numbers left, expand(a, dims));
    GM_ASSIGN_OR_RETURN(const Numbers right, expand(b, dims));
    std::transform(left.begin(), left.end(), right.begin(), left.begin(), apply);
    return left;
  });
}

absl::StatusOr<Tensor> reshapeTensor(const Tensor& tensor, std::vector<int64_t> dims) {
  const absl::Status mismatch = invalid("cannot reshape ", tensor.type().toString(), " to [", join(dims, ", "), ']');
  const auto open = std::find(dims.begin(), dims.end(), -1);
  if (open != dims.end()) *open = 1;
  const Tensor known{.dims = dims};
  if (!known.validate().ok()) return mismatch;
  if (open != dims.end() && known.elementCount() > 0) *open = tensor.elementCount() / known.elementCount();
  if (Tensor{.dims = dims}.elementCount() != tensor.elementCount()) return mismatch;
  return derive(tensor.dtype, dims, {tensor}, [=] { return numbersOf(tensor); });
}

absl::StatusOr<Tensor> permuteTensor(const Tensor& tensor, std::span<const int64_t> order) {
  const std::vector<int64_t> sourceStrides = broadcastStrides(tensor.dims, tensor.dims.size());
  std::vector<int64_t> dims;
  std::vector<int64_t> strides;
  std::vector<bool> taken(tensor.dims.size());
  for (const int64_t wanted : order) {
    GM_ASSIGN_OR_RETURN(const size_t axis, axisOf(wanted, tensor));
    if (taken[axis] || order.size() != taken.size()) {
      return invalid('[', join(order, ", "), "] is no order of the axes of ", tensor.type().toString());
    }
    taken[axis] = true;
    dims.push_back(tensor.dims[axis]);
    strides.push_back(sourceStrides[axis]);
  }
  if (dims.size() != tensor.dims.size()) return invalid("no axes are given for ", tensor.type().toString());
  return derive(tensor.dtype, dims, {tensor}, [=] { return gather(tensor, dims, strides); });
}

absl::StatusOr<Tensor> concatTensors(const std::vector<Tensor>& parts, int64_t axis) {
  if (parts.empty()) return invalid("there is nothing to concatenate");
  GM_ASSIGN_OR_RETURN(const size_t along, axisOf(axis, parts[0]));
  std::vector<int64_t> dims = parts[0].dims;
  int64_t total = 0;
  for (const Tensor& part : parts) {
    if (part.dims.size() == dims.size()) dims[along] = part.dims[along];
    if (part.dims != dims || part.dtype != parts[0].dtype) {
      return invalid("cannot concatenate ", parts[0].type().toString(), " and ", part.type().toString());
    }
    total += part.dims[along];
  }
  dims[along] = total;
  const int64_t rows =
      std::accumulate(dims.begin(), dims.begin() + static_cast<ptrdiff_t>(along), int64_t{1}, std::multiplies());
  return derive(parts[0].dtype, dims, parts, [=]() -> absl::StatusOr<Numbers> {
    Numbers joined(static_cast<size_t>(Tensor{.dims = dims}.elementCount()));
    int64_t column = 0;
    for (const Tensor& part : parts) {
      GM_ASSIGN_OR_RETURN(const Numbers numbers, numbersOf(part));
      if (numbers.empty()) continue;
      const int64_t width = std::ssize(numbers) / rows;
      for (int64_t row = 0; row < rows; ++row) {
        std::copy_n(numbers.begin() + row * width, width, joined.begin() + row * (std::ssize(joined) / rows) + column);
      }
      column += width;
    }
    return joined;
  });
}

absl::StatusOr<Tensor> castTensor(const Tensor& tensor, DType dtype) {
  return derive(dtype, tensor.dims, {tensor}, [=]() -> absl::StatusOr<Numbers> {
    GM_ASSIGN_OR_RETURN(const Numbers numbers, numbersOf(tensor));
    GM_ASSIGN_OR_RETURN(const Tensor rounded, Tensor::fromDoubles(dtype, tensor.dims, numbers));
    return rounded.toDoubles();
  });
}

absl::StatusOr<Tensor> settleTensor(const Tensor& tensor) {
  const bool roomy = isFloating(tensor.dtype) && tensor.dtype != DType::F16;
  if (!recipeOf(tensor) || (roomy && tensor.elementCount() > kLargestEagerTensor)) return tensor;
  GM_ASSIGN_OR_RETURN(Bytes bytes, tensor.packedBytes());
  return Tensor{.dtype = tensor.dtype, .dims = tensor.dims, .storage = Storage::of(std::move(bytes))};
}

}  // namespace graphmatch
