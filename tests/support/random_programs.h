#pragma once

#include <string>
#include <utility>

#include "base/text.h"
#include "support/seeded_run.h"

namespace graphmatch {

inline std::string randomCall(Dice& dice, size_t values) {
  static const std::vector<std::string_view> kUnary =
      split("neg neg neg_ relu relu_ t t alias clone contiguous rand_like", ' ');
  static const std::vector<std::string_view> kBinary = split("add add add_ mul mul_ sub sub_ copy_", ' ');
  const bool unary = dice.oneIn(2);
  const std::string_view op = dice.pick(unary ? kUnary : kBinary);
  const std::string text = cat("aten.", op, unary || op == "copy_" ? ".default(%" : ".Tensor(%", dice.recent(values));
  return cat(text, unary ? "" : cat(", %", dice.recent(values)), ')');
}

/// Inputs, statements and outputs, and then the nested graphs that a main graph calls.
inline std::string randomGraph(Dice& dice, size_t outputs, bool isMain) {
  std::string text = "(%0, %1):\n";
  std::string nested;
  size_t count = 2;
  for (const size_t size = isMain ? 5 + dice.below(10) : 3 + dice.below(4); count < size; ++count) {
    if (!isMain || !dice.oneIn(12)) {
      append(text, '%', count, " = ", randomCall(dice, count), '\n');
      continue;
    }
    append(text, '%', count, ", %", count + 1, " = higher_order.wrap_with_set_grad_enabled(false, @g", count);
    append(text, ", %", dice.recent(count));
    append(text, ", %", dice.recent(count), ")\n");
    append(nested, "subgraph g", count++, randomGraph(dice, 2, false));
  }
  append(text, "return (%", count - 1);
  while (--outputs > 0) append(text, ", %", dice.below(count));
  return cat(text, ")\n", nested);
}

/// An ATen program with views, writes in place, random draws and nested graphs.
inline std::string randomProgram(Dice& dice) {
  return "dialect aten\ngraph" + randomGraph(dice, 1 + dice.below(4), true);
}

inline auto resultsOf(const Model& model) {
  return std::pair(SeededRun::resultsOf(model, false), SeededRun::resultsOf(model, true));
}

}  // namespace graphmatch
