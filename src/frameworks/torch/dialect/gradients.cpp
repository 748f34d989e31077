#include "frameworks/torch/dialect/gradients.h"

#include <algorithm>

#include <absl/container/flat_hash_set.h>

#include "base/status.h"
#include "base/word_list.h"
#include "frameworks/torch/dialect/names.h"

namespace graphmatch::aten {
namespace {

// It keeps each question O(1). Past it, a gradient is assumed.
constexpr size_t kMostAncestors = 256;

bool stopsGradient(const Node* node) { return isAmong(atenName(node->op()), "detach detach_ detach_copy data"); }

/// A caller may ask for the gradient of any input that is not a weight, whatever the example did.
bool mayCarryGradient(const Value* value, GraphFacts& facts) {
  absl::flat_hash_set<const Value*> seen;
  std::vector<const Value*> pending = {value};
  while (!pending.empty()) {
    const Value* current = pending.back();
    pending.pop_back();
    const Type& type = current->type();
    const bool isExact = isInteger(type.dtype) || type.dtype == DType::Bool || type.isScalar();
    if (isExact || seen.contains(current)) continue;
    seen.insert(current);
    const Node& producer = *current->producer();
    if (seen.size() > kMostAncestors || (producer.attached() && facts.isWritten(current))) return true;
    if (!producer.isCall() && (!current->isWeight() || type.requiresGrad)) return true;
    if (!stopsGradient(&producer))
      pending.insert(pending.end(), producer.operands().begin(), producer.operands().end());
  }
  return false;
}

using ValueSet = absl::flat_hash_set<const Value*>;

/// Follows a gradient back from `values` through the drafts and the removed nodes. Returns the first values that it
/// reaches beyond those.
ValueSet gradientTargets(std::span<Value* const> values, const Substitution& substitution) {
  ValueSet targets;
  ValueSet seen;
  std::vector<const Value*> pending(values.begin(), values.end());
  while (!pending.empty()) {
    const Value* value = pending.back();
    pending.pop_back();
    if (seen.contains(value)) continue;
    seen.insert(value);
    const Node* producer = value->producer();
    if (producer->attached() && !substitution.removes(producer)) {
      targets.insert(value);
    } else if (!stopsGradient(producer)) {
      pending.insert(pending.end(), producer->operands().begin(), producer->operands().end());
    }
  }
  return targets;
}

/// Whether the replacement detaches each value that the removed `detach` did, and lets no gradient past that to a value
/// which had none.
bool isStoppedAgain(const Node& detach, const Substitution& substitution, GraphFacts& facts) {
  std::vector<Value*> detachedAnew;
  for (const Node* draft : substitution.drafts) {
    if (stopsGradient(draft))
      detachedAnew.insert(detachedAnew.end(), draft->operands().begin(), draft->operands().end());
  }
  const ValueSet stopped = gradientTargets(detachedAnew, substitution);
  const ValueSet before = gradientTargets(substitution.olds, substitution);
  const ValueSet after = gradientTargets(substitution.replacements, substitution);
  for (const Value* value : gradientTargets(detach.operands(), substitution)) {
    if (!mayCarryGradient(value, facts)) continue;
    if (!stopped.contains(value) || (after.contains(value) && !before.contains(value))) return false;
  }
  return true;
}

}  // namespace

absl::Status checkGradients(const Substitution& substitution, GraphFacts& facts) {
  const auto carries = [&](const Value* value) { return mayCarryGradient(value, facts); };
  for (const Node* node : substitution.removed) {
    if (!stopsGradient(node) || std::none_of(node->operands().begin(), node->operands().end(), carries)) continue;
    if (std::none_of(substitution.replacements.begin(), substitution.replacements.end(), carries)) break;
    if (isStoppedAgain(*node, substitution, facts)) continue;
    return invalid(quote(node->label()), " may stop a gradient, and the replacement does not");
  }
  return absl::OkStatus();
}

}  // namespace graphmatch::aten
