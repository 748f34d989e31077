#pragma once

#include <string>
#include <utility>

#include "base/text.h"
#include "support/seeded_run.h"

namespace graphmatch {

/// A call that reads some of the first `values` values: `%0`, `%1` and so on.
inline std::string randomCall(Dice& dice, size_t values) {
  static const std::vector<std::string_view> kUnary =
      split("neg neg neg_ relu relu_ t t alias clone contiguous rand_like", ' ');
  static const std::vector<std::string_view> kBinary = split("add add add_ mul mul_ sub sub_ copy_", ' ');
  const bool isUnary = dice.oneIn(2);
  const std::string_view op = dice.pick(isUnary ? kUnary : kBinary);
  const std::string_view overload = isUnary || op == "copy_" ? "default" : "Tensor";
  std::string operands = cat('%', dice.recent(values));
  if (!isUnary) append(operands, ", %", dice.recent(values));
  return cat("aten.", op, '.', overload, '(', operands, ')');
}

/// Inputs, statements and outputs, and then the nested graphs that a main graph calls.
inline std::string randomGraph(Dice& dice, size_t outputs, bool isMain) {
  const size_t size = isMain ? 5 + dice.below(10) : 3 + dice.below(4);
  std::string text = "(%0, %1):\n";
  std::string nested;
  size_t values = 2;
  while (values < size) {
    if (isMain && dice.oneIn(12)) {
      const size_t first = dice.recent(values);
      const size_t second = dice.recent(values);
      append(text, '%', values, ", %", values + 1, " = higher_order.wrap_with_set_grad_enabled(false, @g", values,
             ", %", first, ", %", second, ")\n");
      append(nested, "subgraph g", values, randomGraph(dice, 2, false));
      values += 2;
    } else {
      append(text, '%', values, " = ", randomCall(dice, values), '\n');
      values += 1;
    }
  }
  append(text, "return (%", values - 1);
  for (size_t output = 1; output < outputs; ++output) append(text, ", %", dice.below(values));
  return cat(text, ")\n", nested);
}

/// An ATen program with views, writes in place, random draws and nested graphs.
inline std::string randomProgram(Dice& dice) {
  return "dialect aten\ngraph" + randomGraph(dice, 1 + dice.below(4), true);
}

/// What a run shows, with row-major inputs and with transposed ones.
inline auto resultsOf(const Model& model) {
  return std::pair(SeededRun::resultsOf(model, false), SeededRun::resultsOf(model, true));
}

}  // namespace graphmatch
