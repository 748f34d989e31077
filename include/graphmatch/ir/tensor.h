#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "graphmatch/base/bytes.h"
#include "graphmatch/ir/type.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// The immutable, little-endian bytes behind one or more tensors. They are fetched only when asked for.
class Storage {
 public:
  virtual ~Storage() = default;

  /// A storage of bytes that are at hand.
  static std::shared_ptr<const Storage> of(Bytes bytes);

  /// A storage of `size` bytes that `compute` produces on each read, so that it takes no memory in between.
  static std::shared_ptr<const Storage> deferred(uint64_t size, std::function<absl::StatusOr<Bytes>()> compute);

  /// The length in bytes. It never reads them.
  virtual uint64_t size() const = 0;

  /// At least the first `count` bytes, where `count <= size()`. Fails if the file behind them is missing or corrupt.
  virtual absl::StatusOr<Bytes> read(uint64_t count) const = 0;
};

/// An immutable view of a Storage. Copies are cheap, and tied weights share their storage.
struct Tensor {
  static constexpr int64_t kAll = std::numeric_limits<int64_t>::max();

  DType dtype = DType::Unknown;
  std::vector<int64_t> dims;
  std::vector<int64_t> strides;            ///< In elements; empty means row-major.
  int64_t offset = 0;                      ///< In elements.
  std::shared_ptr<const Storage> storage;  ///< Null for a tensor without data, such as a meta tensor.

  /// A row-major tensor of `values` rounded to `dtype`. Fails if their number does not fit `dims`, if `dtype` is not
  /// bool, a whole-byte integer, f16, bf16, f32 or f64, or if a value is outside its range.
  static absl::StatusOr<Tensor> fromDoubles(DType dtype, std::vector<int64_t> dims, std::span<const double> values);
  static absl::StatusOr<Tensor> fromInts(DType dtype, std::vector<int64_t> dims, std::span<const int64_t> values);

  /// Checks that the sizes are sane and that every element lies inside the storage. Readers call it on each tensor,
  /// and the members below rely on it.
  absl::Status validate() const;

  int64_t elementCount() const;

  /// The size of the elements when packed in row-major order.
  uint64_t byteSize() const;

  /// The dtype and the shape.
  Type type() const;

  /// The first `limit` elements in row-major order; a complex one gives two numbers. Touches no byte beyond them.
  /// Fails for strings and for a tensor without data.
  absl::StatusOr<std::vector<double>> toDoubles(int64_t limit = kAll) const;

  /// The same for bool and integer tensors, exactly. A u64 above the range of int64_t wraps.
  absl::StatusOr<std::vector<int64_t>> toInts(int64_t limit = kAll) const;

  /// The elements packed in row-major order. It copies only if the storage has them in another.
  absl::StatusOr<Bytes> packedBytes() const;
};

/// The real number behind a stored `q` is `scale * (q - zeroPoint)`.
struct Quantisation {
  Tensor scales;      ///< An f32 vector: one for the whole tensor, or one for each position of `axis`.
  Tensor zeroPoints;  ///< An i64 vector of the same length, or of one for all.
  int64_t axis = 0;

  /// The name of any other way to quantise, such as `blockwise`. The fields above then say nothing.
  std::string scheme;

  bool isPerTensor() const { return scheme.empty() && scales.elementCount() == 1; }
};

/// An input or a result of a run, or an array of a file.
struct NamedTensor {
  std::string name;
  Tensor tensor;
};

}  // namespace graphmatch
#pragma GCC visibility pop
