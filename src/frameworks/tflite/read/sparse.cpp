#include "frameworks/tflite/read/sparse.h"

#include "base/failure.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::tflite {
namespace {

/// One level of the tree in which the values are listed: an axis of the tensor, or of its blocks.
struct Level {
  size_t axis = 0;
  bool isInBlock = false;
  bool isDense = true;
  int64_t size = 0;
  std::vector<int64_t> segments;  ///< For each position of the level above, where its `indices` start.
  std::vector<int64_t> indices;
};

int64_t numberAt(const std::vector<int64_t>& numbers, int64_t position) {
  if (position < 0 || position >= std::ssize(numbers)) failCorrupt("an index of a sparse tensor is out of range");
  return numbers[position];
}

std::vector<int64_t> numbersIn(const Table& vector) {
  return vector.fields().empty() ? std::vector<int64_t>() : vector.integers("values");
}

std::vector<Level> levelsOf(const Table& sparsity, int64_t rank) {
  const std::vector<int64_t> order = sparsity.integers("traversal_order");
  std::vector<Level> levels;
  for (const Table& metadata : sparsity.tables("dim_metadata")) {
    const int64_t named = numberAt(order, std::ssize(levels));
    const int64_t axis = named < rank ? named : numberAt(sparsity.integers("block_map"), named - rank);
    if (axis < 0 || axis >= rank || std::ssize(levels) >= 2 * rank) failCorrupt("a sparse tensor has too many axes");
    levels.push_back({static_cast<size_t>(axis), named >= rank, metadata.integer("format") == 0,
                      metadata.integer("dense_size"), numbersIn(metadata.table("array_segments")),
                      numbersIn(metadata.table("array_indices"))});
  }
  return levels;
}

class Densifier {
 public:
  Densifier(const Tensor& dense, const Table& sparsity, std::string_view values)
      : dims_(dense.dims),
        levels_(levelsOf(sparsity, std::ssize(dims_))),
        width_(bitsOf(dense.dtype) / 8),
        values_(values),
        bytes_(dense.byteSize(), '\0'),
        stepsLeft_((dense.elementCount() + 1) * std::ssize(levels_)),
        coordinates_(dims_.size()) {}

  Bytes densify() {
    visit(0, 0);
    return Bytes(std::move(bytes_));
  }

 private:
  void visit(size_t depth, int64_t position) {
    if (depth == levels_.size()) return placeNextValue();
    const Level& level = levels_[depth];
    const int64_t first = level.isDense ? 0 : numberAt(level.segments, position);
    const int64_t end = level.isDense ? level.size : numberAt(level.segments, position + 1);
    const int64_t outer = coordinates_[level.axis];
    for (int64_t i = first; i < end; ++i) {
      const int64_t coordinate =
          (level.isInBlock ? outer * level.size : 0) + (level.isDense ? i : numberAt(level.indices, i));
      --stepsLeft_;
      if (stepsLeft_ < 0 || coordinate < 0 || coordinate >= dims_[level.axis] || position > INT32_MAX)
        failCorrupt("an index of a sparse tensor is out of range");
      coordinates_[level.axis] = coordinate;
      visit(depth + 1, level.isDense ? position * level.size + i : i);
    }
    coordinates_[level.axis] = outer;
  }

  void placeNextValue() {
    if (values_.size() < width_ || bytes_.empty()) failCorrupt("a sparse tensor has too few values");
    int64_t index = 0;
    for (size_t axis = 0; axis < dims_.size(); ++axis) index = index * dims_[axis] + coordinates_[axis];
    bytes_.replace(index * width_, width_, values_.substr(0, width_));
    values_.remove_prefix(width_);
  }

  std::vector<int64_t> dims_;
  std::vector<Level> levels_;
  size_t width_;
  std::string_view values_;
  std::string bytes_;
  int64_t stepsLeft_;
  std::vector<int64_t> coordinates_;
};

}  // namespace

std::shared_ptr<const Storage> densified(const Tensor& dense, const Table& sparsity, const Bytes& values) {
  // `values` keeps the file alive that `sparsity` lies in.
  return Storage::deferred(dense.byteSize(), [=]() {
    return guarded([&]() -> absl::StatusOr<Bytes> {
      if (bitsOf(dense.dtype) < 8)
        return absl::UnimplementedError(cat("cannot expand a sparse tensor of ", nameOf(dense.dtype)));
      if (dense.byteSize() > limits::kInflatedBytes)
        return overLimit("a sparse tensor expands to more than ", limits::kInflatedBytes >> 20, " MB");
      return Densifier(dense, sparsity, values.view()).densify();
    });
  });
}

}  // namespace graphmatch::tflite
