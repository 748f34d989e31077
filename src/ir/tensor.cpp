#include "graphmatch/ir/tensor.h"

#include <algorithm>
#include <cstring>

#include "base/status.h"
#include "graphmatch/base/limits.h"
#include "ir/elements.h"

namespace graphmatch {
namespace {

// Leaves room to count bits of the widest element in an int64_t.
constexpr int64_t kMostElements = int64_t{1} << 55;

class HeldStorage final : public Storage {
 public:
  explicit HeldStorage(Bytes bytes) : bytes_(std::move(bytes)) {}
  uint64_t size() const override { return bytes_.size(); }
  absl::StatusOr<Bytes> read(uint64_t /*count*/) const override { return bytes_; }

 private:
  Bytes bytes_;
};

class DeferredStorage final : public Storage {
 public:
  DeferredStorage(uint64_t size, std::function<absl::StatusOr<Bytes>()> compute)
      : size_(size), compute_(std::move(compute)) {}

  uint64_t size() const override { return size_; }

  absl::StatusOr<Bytes> read(uint64_t /*count*/) const override {
    GM_ASSIGN_OR_RETURN(Bytes bytes, compute_());
    if (bytes.size() != size_) return invalid("a tensor has ", bytes.size(), " bytes of data, not ", size_);
    return bytes;
  }

 private:
  uint64_t size_;
  std::function<absl::StatusOr<Bytes>()> compute_;
};

uint64_t bytesFor(DType dtype, int64_t count) { return (static_cast<uint64_t>(count) * bitsOf(dtype) + 7) / 8; }

bool isRowMajor(const Tensor& tensor) {
  int64_t expected = 1;
  for (size_t axis = tensor.strides.size(); axis-- > 0;) {
    if (tensor.dims[axis] != 1 && tensor.strides[axis] != expected) return false;
    expected *= tensor.dims[axis];
  }
  return true;
}

/// Calls `visit` with the storage index of each of the first `count` elements.
template <typename Visit>
void forEachIndex(const Tensor& tensor, int64_t count, Visit visit) {
  if (count == 0 || isRowMajor(tensor)) {
    for (int64_t i = 0; i < count; ++i) visit(tensor.offset + i);
    return;
  }
  std::vector<int64_t> position(tensor.dims.size());
  int64_t index = tensor.offset;
  for (int64_t i = 0; i < count; ++i) {
    visit(index);
    for (size_t axis = position.size(); axis-- > 0;) {
      if (++position[axis] < tensor.dims[axis]) {
        index += tensor.strides[axis];
        break;
      }
      index -= tensor.strides[axis] * (tensor.dims[axis] - 1);
      position[axis] = 0;
    }
  }
}

/// The storage, as far as the first `count` elements reach into it.
absl::StatusOr<Bytes> bytesBehind(const Tensor& tensor, int64_t count) {
  if (count == 0) return Bytes();
  if (!tensor.storage) return absl::FailedPreconditionError("the tensor has no data");
  if (bitsOf(tensor.dtype) == 0) return invalid("a tensor of ", nameOf(tensor.dtype), " holds no numbers");
  if (count > limits::kComputedElements && !isRowMajor(tensor)) {
    return overLimit("a strided tensor has more than ", limits::kComputedElements, " elements");
  }
  int64_t end = tensor.offset + count;
  if (!isRowMajor(tensor)) {
    end = 0;
    forEachIndex(tensor, count, [&](int64_t index) { end = std::max(end, index + 1); });
  }
  return tensor.storage->read(bytesFor(tensor.dtype, end));
}

template <typename Number, typename Store>
absl::StatusOr<Tensor> pack(DType dtype, std::vector<int64_t> dims, std::span<const Number> values, Store store) {
  Tensor tensor{.dtype = dtype, .dims = std::move(dims)};
  GM_RETURN_IF_ERROR(tensor.validate());
  if (!isStorable(dtype)) return invalid("cannot compute a tensor of ", nameOf(dtype));
  if (tensor.elementCount() != std::ssize(values)) {
    return invalid(counted(values.size(), "value"), " cannot fill ", tensor.type().toString());
  }
  std::string data(tensor.byteSize(), '\0');
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    if (!store(dtype, data.data(), i, values[i])) return invalid(values[i], " does not fit ", nameOf(dtype));
  }
  tensor.storage = Storage::of(Bytes(std::move(data)));
  return tensor;
}

}  // namespace

std::shared_ptr<const Storage> Storage::of(Bytes bytes) { return std::make_shared<HeldStorage>(std::move(bytes)); }

std::shared_ptr<const Storage> Storage::deferred(uint64_t size, std::function<absl::StatusOr<Bytes>()> compute) {
  return std::make_shared<DeferredStorage>(size, std::move(compute));
}

absl::StatusOr<Tensor> Tensor::fromDoubles(DType dtype, std::vector<int64_t> dims, std::span<const double> values) {
  return pack(dtype, std::move(dims), values, storeReal);
}

absl::StatusOr<Tensor> Tensor::fromInts(DType dtype, std::vector<int64_t> dims, std::span<const int64_t> values) {
  return pack(dtype, std::move(dims), values, storeInteger);
}

absl::Status Tensor::validate() const {
  if (dims.size() > limits::kRank) return overLimit("a tensor has more than ", limits::kRank, " dimensions");
  if (!strides.empty() && strides.size() != dims.size()) return invalid("a tensor's sizes and strides differ in rank");
  int64_t room = kMostElements;
  for (const int64_t dim : dims) {
    if (dim < 0 || dim > room) return invalid("a tensor has the impossible sizes [", join(dims, ", "), ']');
    room /= std::max<int64_t>(dim, 1);
  }
  if (!storage || elementCount() == 0) return absl::OkStatus();
  bool sane = offset >= 0 && offset <= kMostElements;
  int64_t end = sane ? offset + (strides.empty() ? elementCount() : 1) : 0;
  for (size_t axis = 0; sane && axis < strides.size(); ++axis) {
    if (dims[axis] == 1) continue;
    sane = strides[axis] >= 0 && strides[axis] <= (kMostElements - end) / (dims[axis] - 1);
    if (sane) end += strides[axis] * (dims[axis] - 1);
  }
  if (sane && bytesFor(dtype, end) <= storage->size()) return absl::OkStatus();
  return invalid("a tensor of ", type().toString(), " at offset ", offset, " reaches outside its storage of ",
                 counted(storage->size(), "byte"));
}

int64_t Tensor::elementCount() const {
  int64_t count = 1;
  for (const int64_t dim : dims) count *= dim;
  return count;
}

uint64_t Tensor::byteSize() const { return bytesFor(dtype, elementCount()); }

Type Tensor::type() const { return Type::tensor(dtype, Shape(dims.begin(), dims.end())); }

absl::StatusOr<std::vector<double>> Tensor::toDoubles(int64_t limit) const {
  const int64_t count = std::clamp<int64_t>(limit, 0, elementCount());
  GM_ASSIGN_OR_RETURN(const Bytes bytes, bytesBehind(*this, count));
  const DType component = componentOf(dtype);
  const int parts = isComplex(dtype) ? 2 : 1;
  std::vector<double> numbers;
  numbers.reserve(static_cast<size_t>(count * parts));
  forEachIndex(*this, count, [&](int64_t index) {
    for (int part = 0; part < parts; ++part) numbers.push_back(loadReal(component, bytes.data(), index * parts + part));
  });
  bytes.releasePages();
  return numbers;
}

absl::StatusOr<std::vector<int64_t>> Tensor::toInts(int64_t limit) const {
  if (!isInteger(dtype) && dtype != DType::Bool) return invalid("a tensor of ", nameOf(dtype), " holds no integers");
  const int64_t count = std::clamp<int64_t>(limit, 0, elementCount());
  GM_ASSIGN_OR_RETURN(const Bytes bytes, bytesBehind(*this, count));
  std::vector<int64_t> numbers;
  forEachIndex(*this, count, [&](int64_t index) { numbers.push_back(loadInteger(dtype, bytes.data(), index)); });
  bytes.releasePages();
  return numbers;
}

absl::StatusOr<Bytes> Tensor::packedBytes() const {
  GM_ASSIGN_OR_RETURN(Bytes bytes, bytesBehind(*this, elementCount()));
  const auto width = static_cast<size_t>(bitsOf(dtype) / 8);
  if (bytes.empty()) return bytes;
  if (isRowMajor(*this) && (width > 0 || offset == 0)) return bytes.slice(offset * width, byteSize());
  if (width == 0) return invalid("cannot repack a strided tensor of ", nameOf(dtype));
  std::string packed;
  packed.reserve(byteSize());
  forEachIndex(*this, elementCount(), [&](int64_t index) { packed.append(bytes.data() + index * width, width); });
  return Bytes(std::move(packed));
}

}  // namespace graphmatch
