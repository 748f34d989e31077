#include "rewrite/storage_source.h"

namespace graphmatch {

StorageSource traceStorage(const Value* value, HarmlessWrite harmless, const Plan& plan, GraphFacts& facts) {
  bool isCertain = true;
  while (true) {
    const Node& producer = *value->producer();
    const bool isDraft = !producer.attached();
    const bool isLookedThrough = isDraft ? producer.isCall() : plan.removes(&producer);
    if (!isLookedThrough) return {.value = value, .isFresh = false, .isCertain = isCertain};

    const Effects effects = facts.operators().effectsOf(producer);
    // Results that may overlap count as one storage, which the first stands for.
    if (effects.aliased.empty() && effects.resultsOverlap)
      return {.value = producer.result(), .isFresh = true, .isCertain = false};

    const bool countsAsAllocation = harmless == HarmlessWrite::Allocates && !isDraft && !effects.written.empty() &&
                                    facts.writesHarmlessly(producer);
    if (effects.aliased.empty() || countsAsAllocation) return {.value = value, .isFresh = true, .isCertain = isCertain};

    // It may be a view of any of them. GraphFacts has them all in one class, so one of them will do.
    if (effects.aliased.size() > 1) return {.value = effects.aliased[0], .isFresh = false, .isCertain = false};

    isCertain = isCertain && effects.surelyAliases;
    value = effects.aliased[0];
  }
}

}  // namespace graphmatch
