#include "frameworks/tflite/write/early_values.h"

#include <algorithm>

namespace graphmatch::tflite {

absl::flat_hash_set<const Value*> findEarlyValues(const Graph& graph) {
  absl::flat_hash_set<const Value*> early;
  for (const Node* node : graph.nodes()) {
    // CAST keeps its result only if its operand is a constant, so a further one is a safe copy.
    const auto isAtHand = [&](const Value* operand) {
      return operand->constant() || (early.contains(operand) && node->op() != "CAST");
    };
    const bool readsSizes = node->op() == "SHAPE" || node->op() == "RANK";
    const bool mayBeEarly = !node->operands().empty() && !node->hasSubgraphs() &&
                            (readsSizes || std::all_of(node->operands().begin(), node->operands().end(), isAtHand));
    for (const Value* result : node->results()) {
      if (mayBeEarly && bitsOf(result->type().dtype) >= 8) early.insert(result);
    }
  }
  return early;
}

}  // namespace graphmatch::tflite
