#pragma once

#include <cstdint>

namespace graphmatch::compute {

/// While one lives, a large new array of this thread is charged to the budget as usual, but gets no cells. So a kernel
/// shows at almost no cost the least that it needs, and fails with the code Unimplemented where it would get to work.
class Rehearsal {
 public:
  /// An array of more elements is large.
  static constexpr int64_t kMostCells = int64_t{1} << 16;

  Rehearsal();
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;
  ~Rehearsal();

  /// Whether a new array of `count` elements is to go without cells. That is then noted.
  static bool withholdsCells(int64_t count);

  /// The elements of the largest array that went without, or 0.
  int64_t mostWithheld() const { return mostWithheld_; }

 private:
  Rehearsal* outer_;
  int64_t mostWithheld_ = 0;
};

}  // namespace graphmatch::compute
