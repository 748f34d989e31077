#include "frameworks/torch/dialect/lazy_views.h"

#include <algorithm>

#include "base/status.h"
#include "frameworks/torch/dialect/names.h"

namespace graphmatch::aten {
namespace {

// It keeps each question O(1). Past it, a lazy view is assumed.
constexpr int kLongestViewChain = 256;

/// Whether a value may be a lazy view, and whether it is certain to be one if its source is.
struct Laziness {
  bool possible = false;
  bool certainlyKept = true;  // No step on the way from the source may copy, which would resolve it.
};

Laziness lazinessOf(const Value* value, Operators& operators) {
  Laziness laziness;
  for (int step = 0; step < kLongestViewChain; ++step) {
    const Node& producer = *value->producer();
    const Signature* signature = producer.isCall() ? operators.signatureOf(producer) : nullptr;
    const Effects effects = operators.effectsOf(producer);
    // Conjugating a real tensor does nothing.
    const bool mayBeComplex = isComplex(value->type().dtype) || value->type().dtype == DType::Unknown;
    const bool isNegation = atenName(producer.op()) == "_neg_view";
    laziness.possible = isNegation || (signature ? signature->lazy && mayBeComplex : isComplex(value->type().dtype));
    if (laziness.possible || effects.aliased.empty()) return laziness;
    if (effects.aliased.size() > 1) {
      const auto isComplexValue = [](const Value* source) { return isComplex(source->type().dtype); };
      return {std::any_of(effects.aliased.begin(), effects.aliased.end(), isComplexValue), false};
    }
    laziness.certainlyKept = laziness.certainlyKept && effects.surelyAliases;
    value = effects.aliased[0];
  }
  return {true, false};
}

}  // namespace

absl::Status checkLazyViews(const Substitution& substitution, Operators& operators) {
  for (size_t i = 0; i < substitution.olds.size(); ++i) {
    if (!lazinessOf(substitution.replacements[i], operators).possible) continue;
    const Laziness before = lazinessOf(substitution.olds[i], operators);
    if (before.possible && before.certainlyKept) continue;
    return invalid("the result may be a conjugate or negative view, unlike ", quote(substitution.olds[i]->name()),
                   "; aten.clone resolves one");
  }
  return absl::OkStatus();
}

}  // namespace graphmatch::aten
