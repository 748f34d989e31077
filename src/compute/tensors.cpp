#include "compute/tensors.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/rounding.h"
#include "compute/rows.h"
#include "graphmatch/ir/term.h"
#include "ir/elements.h"

namespace graphmatch::compute {
namespace {

/// `count` elements of the storage, from `first` on.
Array loadStretch(const Tensor& tensor, int64_t first, int64_t count) {
  if (!tensor.storage && count > 0)
    failWith(absl::FailedPreconditionError(cat("a tensor of ", tensor.type().toString(), " has no data")));
  Array array = Array::zeros(tensor.dtype, {count});
  if (count == 0) return array;
  const Bytes bytes = orFail(tensor.storage->read(divideUp((first + count) * bitsOf(tensor.dtype), 8)));
  Cell* cells = array.data();
  for (int64_t i = 0; i < count; ++i) cells[i] = loadCell(tensor.dtype, bytes.data(), first + i);
  bytes.releasePages();
  return array;
}

/// The two, which have the same sizes, with only the first position of each axis along which both repeat themselves.
std::pair<Tensor, Tensor> withoutCommonRepeats(Tensor a, Tensor b) {
  for (size_t axis = 0; axis < std::min(a.strides.size(), b.strides.size()); ++axis) {
    if (a.strides[axis] != 0 || b.strides[axis] != 0) continue;
    a.dims[axis] = 1;
    b.dims[axis] = 1;
  }
  return {std::move(a), std::move(b)};
}

/// For elements of at most a byte, which pack low bits first.
void storeNarrow(int width, std::string& bytes, int64_t index, uint64_t code) {
  const uint64_t bits = code & ((1U << width) - 1);
  char& byte = bytes[index * width / 8];
  byte = static_cast<char>(static_cast<uint8_t>(byte) | bits << (index * width % 8));
}

}  // namespace

Cell loadCell(DType dtype, const char* data, int64_t index) {
  if (dtype != DType::F32) {
    return isFloating(dtype) ? Cell{.real = loadReal(dtype, data, index)}
                             : Cell{.integer = loadInteger(dtype, data, index)};
  }
  float number = 0;
  std::memcpy(&number, data + index * sizeof(float), sizeof(float));
  return {.real = number};
}

Array layoutOf(const Tensor& tensor) {
  Array layout = Array::layout(tensor.dims);
  layout.dtype = tensor.dtype;
  layout.offset = tensor.offset;
  for (size_t axis = 0; axis < tensor.strides.size(); ++axis) {
    // A stride that is never taken is not validated either.
    if (tensor.dims[axis] > 1 && tensor.storage && layout.count() > 0) layout.strides[axis] = tensor.strides[axis];
  }
  return layout;
}

Array arrayOf(const Tensor& tensor) {
  orFail(tensor.validate());
  Array array = layoutOf(tensor);
  int64_t reach = array.count() == 0 ? 0 : 1;
  if (reach > 0) {
    for (size_t axis = 0; axis < array.rank(); ++axis) reach += (array.dims[axis] - 1) * array.strides[axis];
  }
  array.buffer = loadStretch(tensor, tensor.offset, reach).buffer;
  array.offset = 0;
  return array;
}

Array storageOf(const Tensor& tensor) {
  if (!tensor.storage || bitsOf(tensor.dtype) == 0) return loadStretch(tensor, 0, tensor.elementCount());
  return loadStretch(tensor, 0, static_cast<int64_t>(tensor.storage->size() * 8 / bitsOf(tensor.dtype)));
}

std::string bytesOf(const Array& array) {
  const DType dtype = array.dtype;
  const int width = bitsOf(dtype);
  const int64_t size = divideUp(array.count() * width, 8);
  const Reservation room(size);
  std::string bytes(size, '\0');
  int64_t index = 0;
  if (dtype == DType::F32) {
    forEachCell(array, [&](const Cell& cell) {
      const auto number = static_cast<float>(cell.real);
      std::memcpy(bytes.data() + index++ * sizeof(float), &number, sizeof(float));
    });
  } else if (array.isReal() && width > 8) {
    forEachCell(array, [&](const Cell& cell) { storeReal(dtype, bytes.data(), index++, cell.real); });
  } else if (array.isReal()) {
    forEachCell(array, [&](const Cell& cell) { storeNarrow(width, bytes, index++, nearestCodeOf(dtype, cell.real)); });
  } else if (width <= 8) {
    forEachCell(array, [&](const Cell& cell) { storeNarrow(width, bytes, index++, cell.integer); });
  } else {
    forEachCell(array, [&](const Cell& cell) { storeInteger(dtype, bytes.data(), index++, cell.integer); });
  }
  return bytes;
}

Tensor tensorOf(const Array& array) {
  return {.dtype = array.dtype, .dims = array.dims, .storage = Storage::of(Bytes(bytesOf(array)))};
}

Array reinterpret(const Array& array, DType dtype) {
  if (bitsOf(dtype) != bitsOf(array.dtype))
    failUnknown(cat("the bits of ", nameOf(array.dtype), " as ", nameOf(dtype)));
  Tensor tensor = tensorOf(array);
  tensor.dtype = dtype;
  return arrayOf(tensor);
}

bool haveSameContent(const Tensor& a, const Tensor& b) {
  constexpr size_t kBytesAtOnce = size_t{4} << 20;
  if (a.dtype != b.dtype || a.dims != b.dims || a.dtype == DType::String) return false;
  if (a.elementCount() == 0 || (a.storage && Term::tensor(a) == Term::tensor(b))) return true;
  const auto [first, second] = withoutCommonRepeats(a, b);
  const absl::StatusOr<Bytes> left = first.packedBytes();
  const absl::StatusOr<Bytes> right = second.packedBytes();
  if (!left.ok() || !right.ok()) return false;
  for (size_t start = 0; start < left->size(); start += kBytesAtOnce) {
    const Bytes x = left->slice(start, kBytesAtOnce);
    const Bytes y = right->slice(start, kBytesAtOnce);
    const bool isSame = x.view() == y.view();
    x.releasePages();
    y.releasePages();
    if (!isSame) return false;
  }
  return true;
}

}  // namespace graphmatch::compute
