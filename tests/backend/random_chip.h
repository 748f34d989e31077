#pragma once

#include <set>
#include <string_view>

#include "support/seeds.h"

namespace graphmatch {

/// A back end that supports about two in three of the operators of a `randomProgram`.
inline std::set<std::string_view> randomChip(Dice& dice) {
  std::set<std::string_view> chip = {"aten.alias.default"};
  for (const std::string_view op :
       {"aten.neg.default", "aten.neg_.default", "aten.relu.default", "aten.relu_.default", "aten.t.default",
        "aten.clone.default", "aten.contiguous.default", "aten.rand_like.default", "aten.add.Tensor",
        "aten.add_.Tensor", "aten.mul.Tensor", "aten.mul_.Tensor", "aten.sub.Tensor", "aten.sub_.Tensor",
        "aten.copy_.default", "higher_order.wrap_with_set_grad_enabled"}) {
    if (!dice.oneIn(3)) chip.insert(op);
  }
  return chip;
}

}  // namespace graphmatch
