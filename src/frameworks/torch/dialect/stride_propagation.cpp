#include "frameworks/torch/dialect/stride_propagation.h"

#include <algorithm>

#include "base/word_list.h"
#include "frameworks/torch/dialect/types.h"
#include "frameworks/torch/dialect/views.h"

namespace graphmatch::aten {
namespace {

constexpr std::string_view kStrideReaders =
    "_reshape_alias _reshape_alias_copy resize resize_ resize_as resize_as_ set_ slice_inverse stride sym_stride "
    "storage_offset sym_storage_offset is_contiguous sym_is_contiguous";
constexpr std::string_view kViewsIfPossible = "reshape reshape_as flatten ravel contiguous to flatten_dense_tensors";

// It keeps one rewrite O(1). Past it, the rewrite is refused.
constexpr size_t kMostNodesFollowed = 4096;

/// Whether the call views its operand's bytes as wider elements, which needs an aligned offset too.
bool changesElementSize(const Call& call) {
  return call.name().starts_with("view_as_complex") || !call.argument("dtype").isNone();
}

/// Whether the operand of a strict view has an axis of size 1. Only a view to another dtype depends on the stride of
/// such an axis, and a Change does not record it.
bool hasAxisOfOne(const Call& call) {
  if (!needsFittingStrides(call.name()) || call.tensors().empty()) return false;
  const Sizes& sizes = call.self().sizes;
  return std::any_of(sizes.begin(), sizes.end(), [](const Size& size) { return size.is(1); });
}

}  // namespace

bool readsStrides(const Node& node, Operators& operators) {
  const Signature* signature = operators.signatureOf(node);
  if (signature && signature->readsStorage) return true;
  const std::string_view name = atenName(node.op());
  if (name != "_assert_tensor_metadata") return isAmong(name, kStrideReaders);
  const Term* strides = operators.argumentOf(node, "stride");
  return strides && !strides->isNone();
}

void StridePropagation::assume(const Value& value, Type type) {
  const Type& recorded = value.type();
  Change change = recorded.strides ? Change::KnownStrides : Change::UnknownStrides;
  if (haveSameStrides(recorded, type, operators_.model())) {
    if (recorded.storageOffset.isKnown() && recorded.storageOffset == type.storageOffset) return;
    change = Change::Offset;
  }
  assumptions_[&value] = {std::move(type), change};
  for (const Use* use : value.uses()) {
    if (!substitution_.removes(use->user())) pending_.insert(use->user());
  }
}

const Node* StridePropagation::follow(std::vector<Retyping>& retypings) {
  for (size_t count = 0; !pending_.empty(); ++count) {
    const Node& node = *pending_.extract(pending_.begin()).value();
    if (count == kMostNodesFollowed || dependsOnChange(node)) return &node;
    if (node.isCall()) passThrough(node, retypings);
  }
  return nullptr;
}

const Type& StridePropagation::typeOf(const Value& value) const {
  const auto assumption = assumptions_.find(&value);
  return assumption == assumptions_.end() ? value.type() : assumption->second.type;
}

StridePropagation::Change StridePropagation::greatestChange(const Node& node) const {
  Change greatest = Change::Nothing;
  for (const Value* operand : node.operands()) {
    const auto assumption = assumptions_.find(operand);
    if (assumption != assumptions_.end()) greatest = std::max(greatest, assumption->second.change);
  }
  return greatest;
}

bool StridePropagation::dependsOnChange(const Node& node) {
  // The branches of a conditional must agree on the strides of their results, and record those of their inputs.
  if (!node.isCall()) return node.graph().owner() != nullptr;
  if (node.hasSubgraphs() || readsStrides(node, operators_)) return true;
  const Change change = greatestChange(node);
  Call call(node, operators_, [&](const Value& value) -> const Type& { return typeOf(value); });
  if (change == Change::Offset) return changesElementSize(call) && (hasAxisOfOne(call) || mayNotBeViewable(call));
  if (mayNotBeViewable(call) || showsWhetherItCopies(node)) return true;
  // A custom kernel may assume some strides, and a seeded draw fills memory in its order.
  const bool isOpaque = call.name().empty() || operators_.effectsOf(node).random;
  return isOpaque && change == Change::KnownStrides;
}

/// Whether the strides decide if `node` copies, and a later write shows if it did.
bool StridePropagation::showsWhetherItCopies(const Node& node) {
  if (!isAmong(atenName(node.op()), kViewsIfPossible) || node.results().empty()) return false;
  if (returnsOperand(node, operators_) || operators_.effectsOf(node).aliased.empty()) return false;
  const auto isHarmless = [&](const Node* writer) { return facts_.writesHarmlessly(*writer); };
  return facts_.writerBetween(node.result(), node.order(), UINT64_MAX, isHarmless) != nullptr;
}

void StridePropagation::passThrough(const Node& node, std::vector<Retyping>& retypings) {
  const bool handsOnOffset = !operators_.effectsOf(node).aliased.empty() || copiesWholeStorage(node);
  const bool keepsStrides = greatestChange(node) == Change::Offset || fixesStrides(node, operators_);
  if (keepsStrides && !handsOnOffset) return;
  const absl::StatusOr<std::vector<Type>> inferred =
      inferResults(node, operators_, [&](const Value& value) -> const Type& { return typeOf(value); });
  for (Value* result : node.results()) {
    const Type& recorded = result->type();
    if (!recorded.isTensor()) continue;
    Type type = inferred.ok() ? withStridesOf(recorded, (*inferred)[result->index()]) : withoutStrides(recorded);
    if (keepsStrides || haveSameStrides(recorded, type, operators_.model())) type.strides = recorded.strides;
    // Strides that stay unknown need no following either: that was done when they became unknown.
    if (type == recorded) continue;
    retypings.push_back({result, type});
    assume(*result, std::move(type));
  }
}

}  // namespace graphmatch::aten
