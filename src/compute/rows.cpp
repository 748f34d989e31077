#include "compute/rows.h"

#include <absl/container/inlined_vector.h>

#include "base/status.h"
#include "compute/budget.h"

namespace graphmatch::compute {
namespace {

/// Neighbouring axes that every array steps through as if they were one.
struct Loop {
  int64_t length = 1;
  std::array<int64_t, Row::kMostArrays> steps{};
  int64_t position = 0;
};

using Loops = absl::InlinedVector<Loop, 6>;

/// Innermost first; there is at least one.
Loops loopsOver(std::initializer_list<const Array*> arrays) {
  const Dims& dims = (*arrays.begin())->dims;
  Loops loops;
  for (size_t axis = dims.size(); axis-- > 0;) {
    if (dims[axis] == 1) continue;
    Loop loop{.length = dims[axis]};
    bool continuesLast = !loops.empty();
    for (size_t i = 0; i < arrays.size(); ++i) {
      loop.steps[i] = arrays.begin()[i]->strides[axis];
      continuesLast = continuesLast && loop.steps[i] == loops.back().steps[i] * loops.back().length;
    }
    if (continuesLast) {
      loops.back().length *= loop.length;
    } else {
      loops.push_back(loop);
    }
  }
  if (loops.empty()) loops.emplace_back();
  return loops;
}

/// Moves `row` on to the next one. Returns false after the last.
bool advance(Row& row, std::span<Loop> outerLoops) {
  for (Loop& loop : outerLoops) {
    const bool wraps = loop.position + 1 == loop.length;
    const int64_t move = wraps ? -loop.position : 1;
    loop.position += move;
    for (size_t i = 0; i < Row::kMostArrays; ++i) row.starts[i] += move * loop.steps[i];
    if (!wraps) return true;
  }
  return false;
}

}  // namespace

void forEachRow(std::initializer_list<const Array*> arrays, absl::FunctionRef<void(const Row&)> visit) {
  const Array& first = **arrays.begin();
  for (const Array* array : arrays) requireDims(*array, first.dims);
  const int64_t count = first.count();
  if (count == 0) return;
  Budget::spendElements(static_cast<double>(count));
  Loops loops = loopsOver(arrays);
  Row row{.length = loops.front().length, .steps = loops.front().steps};
  for (size_t i = 0; i < arrays.size(); ++i) row.starts[i] = arrays.begin()[i]->data();
  do {
    visit(row);
  } while (advance(row, std::span(loops).subspan(1)));
}

}  // namespace graphmatch::compute
