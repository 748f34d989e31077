#pragma once

#include <limits>

#include "codecs/json/document.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::pt2 {

/// Decodes a member of `range_constraints`. No bound is spelt `null`, `Infinity` or a number at the end of int64_t.
inline SymbolRange readSymbolRange(Json member) {
  const auto bound = [&](std::string_view key) {
    constexpr int64_t kEndless = std::numeric_limits<int64_t>::max() - 1;
    const std::optional<int64_t> number = member[key].maybeInteger();
    const bool isEndless = !number || *number >= kEndless || *number <= -kEndless;
    return isEndless ? std::nullopt : number;
  };
  return {std::string(member.key()), bound("min_val"), bound("max_val")};
}

}  // namespace graphmatch::pt2
