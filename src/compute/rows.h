#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include <absl/functional/function_ref.h>

#include "compute/array.h"

// The one loop over strided arrays.
namespace graphmatch::compute {

/// Consecutive elements of several arrays, each at even steps.
struct Row {
  static constexpr size_t kMostArrays = 4;

  int64_t length = 1;
  std::array<Cell*, kMostArrays> starts{};
  std::array<int64_t, kMostArrays> steps{};

  Cell& at(size_t array, int64_t position) const { return starts[array][position * steps[array]]; }
};

/// Visits `arrays`, which have the same sizes, together and in row-major order. Rows are as long as strides allow.
void forEachRow(std::initializer_list<const Array*> arrays, absl::FunctionRef<void(const Row&)> visit);

/// The same, a cell of each at a time.
template <typename Visit>
void forEachCell(const Array& a, Visit visit) {
  forEachRow({&a}, [&](const Row& row) {
    for (int64_t i = 0; i < row.length; ++i) visit(row.at(0, i));
  });
}

template <typename Visit>
void forEachCell(const Array& a, const Array& b, Visit visit) {
  forEachRow({&a, &b}, [&](const Row& row) {
    for (int64_t i = 0; i < row.length; ++i) visit(row.at(0, i), row.at(1, i));
  });
}

template <typename Visit>
void forEachCell(const Array& a, const Array& b, const Array& c, Visit visit) {
  forEachRow({&a, &b, &c}, [&](const Row& row) {
    for (int64_t i = 0; i < row.length; ++i) visit(row.at(0, i), row.at(1, i), row.at(2, i));
  });
}

}  // namespace graphmatch::compute
