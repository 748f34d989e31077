#include "compute/strided_slice.h"

#include <algorithm>

#include "base/failure.h"

namespace graphmatch::compute {

std::vector<SliceStep> stepsOfStridedSlice(size_t rank, size_t count,
                                           absl::FunctionRef<int64_t(std::string_view)> option) {
  constexpr size_t kBitsOfMask = 31;
  if (count > kBitsOfMask) fail("it slices ", count, " axes");
  std::vector<SliceStep> steps;
  size_t ellipsis = count;
  for (size_t position = 0; position < count; ++position) {
    const auto has = [&](std::string_view mask) { return (option(mask) >> position & 1) != 0; };
    SliceStep step{SliceStep::Kind::Stretch, position, has("begin_mask"), has("end_mask")};
    if (has("shrink_axis_mask")) step.kind = SliceStep::Kind::Pick;
    if (has("new_axis_mask")) step.kind = SliceStep::Kind::NewAxis;
    if (!has("ellipsis_mask")) {
      steps.push_back(step);
      continue;
    }
    if (ellipsis < count) fail("it has two ellipses");
    ellipsis = position;
  }
  const auto takesAxis = [](const SliceStep& step) { return step.kind != SliceStep::Kind::NewAxis; };
  const auto taken = static_cast<size_t>(std::count_if(steps.begin(), steps.end(), takesAxis));
  if (taken > rank) fail("it slices ", taken, " axes of ", rank);
  steps.insert(steps.begin() + static_cast<ptrdiff_t>(ellipsis), rank - taken, SliceStep());
  return steps;
}

}  // namespace graphmatch::compute
