#pragma once

#include <memory>
#include <string_view>

#include "base/text.h"
#include "graphmatch/passes/pass.h"
#include "support/graphs.h"

namespace graphmatch {

inline constexpr std::string_view kOneCall = "graph(%x):\n %y = A(%x)\n return (%y)";

/// A rule set, named `from>to`, that changes one operator into another.
inline std::shared_ptr<Pass> renaming(std::string_view from, std::string_view to) {
  return rulePass(cat(from, '>', to), ruleOf(cat(from, "(%x)"), cat(to, "(%x)")));
}

}  // namespace graphmatch
