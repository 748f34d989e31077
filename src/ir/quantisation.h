#pragma once

#include <cstdint>
#include <string>

#include "graphmatch/ir/tensor.h"

namespace graphmatch {

/// Whether the two are known to give each integer the same meaning. One with a `scheme` is the same only as itself.
bool areSame(const Quantisation& a, const Quantisation& b);

/// `scale=0.5, zero_point=-3`, or `scale=[0.5, 0.25], zero_point=[0, 0], axis=0`. Of more than `mostShown` channels it
/// gives only the axis.
std::string spell(const Quantisation& quantisation, int64_t mostShown);

}  // namespace graphmatch
