#pragma once

#include <functional>
#include <map>

#include "compute/array.h"
#include "graphmatch/ir/tensor.h"
#include "ir/streaming.h"

// How a recipe is evaluated: it is asked for the elements at some row-major positions, and asks its sources for theirs.
namespace graphmatch::compute {

/// Reads elements of tensors, stored or computed, for the length of one evaluation.
class ElementReader {
 public:
  /// The elements of `tensor` at the vector `positions`, as f64 or i64.
  Array read(const Tensor& tensor, const Array& positions);

 private:
  Array load(const Tensor& tensor, const Array& offsets);

  std::map<const Storage*, Bytes> opened_;  // A compressed storage is inflated on each read.
};

class Recipe final : public StreamedStorage {
 public:
  using Formula = std::function<Array(const Array& positions, ElementReader& reader)>;

  /// `steps` counts the recipes that one evaluation passes through, and `depth` those of its longest chain.
  Recipe(const Tensor& form, int steps, int depth, Formula formula);

  /// The recipe behind `tensor`, or null.
  static const Recipe* of(const Tensor& tensor);

  int steps() const { return steps_; }
  int depth() const { return depth_; }
  Array at(const Array& positions, ElementReader& reader) const { return formula_(positions, reader); }

  uint64_t size() const override;
  absl::StatusOr<Bytes> read(uint64_t count) const override;
  absl::Status writeTo(Output& out) const override;

 private:
  absl::Status writeElements(int64_t count, Output& out) const;

  DType dtype_;
  int64_t count_;
  int steps_;
  int depth_;
  Formula formula_;
};

/// How many elements a chain of `depth` recipes is asked for at a time.
int64_t sliceLengthAt(int depth);

/// Calls `visit` with the positions below `count`, at most `length` at a time.
void forEachSlice(int64_t count, int64_t length, const std::function<void(const Array& positions)>& visit);

/// Where the elements of `view` at those row-major `positions` lie in its buffer.
Array offsetsIn(const Array& view, const Array& positions);

/// `numbers` rounded to `dtype`. It fails for one that does not fit.
Array fitted(const Array& numbers, DType dtype);

}  // namespace graphmatch::compute
