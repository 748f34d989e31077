#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

namespace graphmatch::compute {

/// What a slice with strides and masks does to one axis, once its masks are spelt out.
struct SliceStep {
  enum class Kind : uint8_t { Whole, Stretch, Pick, NewAxis };

  Kind kind = Kind::Whole;
  size_t position = 0;  ///< In the operands `begin`, `end` and `strides`.
  bool ignoresBegin = false;
  bool ignoresEnd = false;
};

/// A step for each of `rank` axes and each new one, for operands of `count` numbers. Throws Failure.
std::vector<SliceStep> stepsOfStridedSlice(size_t rank, size_t count,
                                           absl::FunctionRef<int64_t(std::string_view)> option);

}  // namespace graphmatch::compute
