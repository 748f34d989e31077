#include "frameworks/torch/dialect/strides.h"

#include <algorithm>
#include <set>

#include <absl/container/node_hash_map.h>

#include "base/word_list.h"
#include "frameworks/torch/dialect/stride_doubts.h"
#include "frameworks/torch/dialect/types.h"
#include "frameworks/torch/dialect/views.h"

namespace graphmatch::aten {
namespace {

constexpr std::string_view kStrideReaders =
    "_reshape_alias _reshape_alias_copy resize resize_ "
    "resize_as resize_as_ set_ slice_inverse stride sym_stride storage_offset sym_storage_offset is_contiguous "
    "sym_is_contiguous";
constexpr std::string_view kViewsIfPossible = "reshape reshape_as flatten ravel contiguous to flatten_dense_tensors";

// It keeps one rewrite O(1). Past it, the rewrite is refused.
constexpr size_t kMostNodesFollowed = 4096;

constexpr int64_t kFirstReleaseWithOffsets = 209;

Type withoutLayout(Type type) {
  type.strides.reset();
  type.storageOffset = Dim();
  return type;
}

Type withLayoutOf(Type type, const Type& other) {
  const bool fits = type.shape && other.strides && other.strides->size() == type.shape->size();
  type.strides = fits ? other.strides : std::nullopt;
  type.storageOffset = other.storageOffset;
  return type;
}

/// Whether two types of one shape are known to have strides that no operator tells apart.
bool haveSameStrides(const Type& a, const Type& b, const Model& model) {
  if (!a.shape || !a.strides || !b.strides) return false;
  if (a.strides == b.strides) return true;
  const Geometry first = geometryOf(a, model.info().symbols);
  const Geometry second = geometryOf(withLayoutOf(a, b), model.info().symbols);
  return sameStrides(first, second) && suggestsChannelsLast(first) == suggestsChannelsLast(second);
}

bool haveSameOffset(const Type& a, const Type& b) {
  return a.storageOffset.isKnown() && a.storageOffset == b.storageOffset;
}

bool readsStorage(const Node& node, Operators& operators) {
  const std::string_view name = atenName(node.op());
  if (const Signature* signature = operators.signatureOf(node); signature && signature->readsStorage) return true;
  if (name != "_assert_tensor_metadata") return isAmong(name, kStrideReaders);
  const Term* strides = operators.argumentOf(node, "stride");
  return strides && !strides->isNone();
}

/// Follows a change of layout downstream, in topological order, for as long as it changes the layout of results.
class Ripple {
 public:
  Ripple(GraphFacts& facts, const Substitution& substitution)
      : facts_(facts), operators_(facts.operators()), substitution_(substitution) {}

  /// Has the readers of `value` see `type`, which differs from its own only in layout.
  void assume(const Value& value, Type type) {
    const bool stridesChange = !haveSameStrides(value.type(), type, operators_.model());
    if (!stridesChange && haveSameOffset(value.type(), type)) return;
    changes_[&value] = {std::move(type), stridesChange};
    for (const Use* use : value.uses()) {
      if (!substitution_.removes(use->user())) pending_.insert(use->user());
    }
  }

  /// The first node that depends on the change, or null. In that case the types that change are added to `retypings`.
  const Node* follow(std::vector<Retyping>& retypings) {
    for (size_t count = 0; !pending_.empty(); ++count) {
      const Node& node = *pending_.extract(pending_.begin()).value();
      if (count == kMostNodesFollowed || dependsOnChange(node)) return &node;
      if (node.isCall()) passThrough(node, retypings);
    }
    return nullptr;
  }

 private:
  struct Change {
    Type type;
    bool ofStrides;  // Otherwise only the offset changes.
  };

  const Type& typeOf(const Value& value) const {
    const auto change = changes_.find(&value);
    return change == changes_.end() ? value.type() : change->second.type;
  }

  /// With `onlyKnown`, operands whose strides were unknown anyway do not count.
  bool seesOtherStrides(const Node& node, bool onlyKnown = false) const {
    return std::any_of(node.operands().begin(), node.operands().end(), [&](const Value* operand) {
      const auto change = changes_.find(operand);
      return change != changes_.end() && change->second.ofStrides && (!onlyKnown || operand->type().strides);
    });
  }

  bool dependsOnChange(const Node& node) {
    // The branches of a conditional must agree on the layout of their results, and record that of their inputs.
    if (!node.isCall()) return node.graph().owner() != nullptr;
    if (node.hasSubgraphs() || readsStorage(node, operators_)) return true;
    Call call(node, operators_, [&](const Value& value) -> const Type& { return typeOf(value); });
    const bool changesDtype = call.name() != "view" || !call.argument("dtype").isNone();
    if (!seesOtherStrides(node))
      return changesDtype && call.name() != "view_as" && call.name() != "_unsafe_view" && mayNotBeViewable(call);
    if (mayNotBeViewable(call) || showsWhetherItCopies(node)) return true;
    // A custom kernel may assume a layout, and a seeded draw fills memory in its order.
    const bool isOpaque = call.name().empty() || operators_.effectsOf(node).random;
    return isOpaque && seesOtherStrides(node, true);
  }

  /// Whether the strides decide if `node` copies, and a later write shows if it did.
  bool showsWhetherItCopies(const Node& node) {
    if (!isAmong(atenName(node.op()), kViewsIfPossible) || node.results().empty()) return false;
    if (returnsOperand(node, operators_) || operators_.effectsOf(node).aliased.empty()) return false;
    const auto isHarmless = [&](const Node* writer) { return facts_.writesHarmlessly(*writer); };
    return facts_.writerBetween(node.result(), node.order(), UINT64_MAX, isHarmless) != nullptr;
  }

  void passThrough(const Node& node, std::vector<Retyping>& retypings) {
    const bool isView = !operators_.effectsOf(node).aliased.empty();
    const bool keepsStrides = !seesOtherStrides(node) || fixesStrides(node, operators_);
    if (keepsStrides && !isView) return;
    const absl::StatusOr<std::vector<Type>> inferred =
        inferResults(node, operators_, [&](const Value& value) -> const Type& { return typeOf(value); });
    for (Value* result : node.results()) {
      const Type& recorded = result->type();
      if (!recorded.isTensor()) continue;
      Type type = inferred.ok() ? withLayoutOf(recorded, (*inferred)[result->index()]) : withoutLayout(recorded);
      if (keepsStrides || haveSameStrides(recorded, type, operators_.model())) type.strides = recorded.strides;
      // What was unknown has been followed before.
      if (type == recorded) continue;
      retypings.push_back({result, type});
      assume(*result, std::move(type));
    }
  }

  GraphFacts& facts_;
  Operators& operators_;
  const Substitution& substitution_;
  absl::node_hash_map<const Value*, Change> changes_;
  std::set<const Node*, decltype(&precedes)> pending_{precedes};
};

/// Whether `old` is `replacement` itself, handed on by nodes that change nothing.
bool isHandedOn(const Value& old, const Value& replacement, const Substitution& substitution, Operators& operators) {
  const Value* value = &old;
  while (value != &replacement && substitution.removes(value->producer()) &&
         returnsOperand(*value->producer(), operators)) {
    value = value->producer()->operands()[0];
  }
  return value == &replacement;
}

/// The type of `old` with the layout that `replacement` is known to have on every run.
Type typeInPlaceOf(const Value& old, const Value& replacement, Operators& operators) {
  const Node& producer = *replacement.producer();
  // A custom operator that a rule brings in is defined by what it replaces.
  if (!producer.attached() && producer.isCall() && atenName(producer.op()).empty()) return old.type();
  Type type = withLayoutOf(old.type(), replacement.type());
  const bool isSame = haveSameStrides(old.type(), type, operators.model());
  if (isSame) type.strides = old.type().strides;
  // Equal strides that both rest on the same kernel's choice are still equal if it chooses otherwise.
  auto& doubts = operators.notes<StrideDoubts>();
  if (doubts.surround(replacement, operators) && !(isSame && doubts.surround(old, operators))) type.strides.reset();
  const bool recordsOffsets = versionFor(operators.model().info(), old.producer()->op()) >= kFirstReleaseWithOffsets;
  if (!recordsOffsets && !operators.effectsOf(producer).aliased.empty() &&
      operators.effectsOf(*old.producer()).aliased.empty() && producer.attached()) {
    type.storageOffset = Dim();
  }
  return type;
}

/// The call that would give `replacement` the layout of `old`, as a hint; empty if there is no simple one.
std::string remedyFor(const Value& old, const Wording& replacement, const Model& model) {
  if (!old.type().shape || old.type().storageOffset != Dim(0)) return "";
  const Geometry wanted = geometryOf(old.type(), model.info().symbols);
  std::string_view format = "contiguous_format";
  if (!isRowMajor(wanted)) {
    if (wanted.rank() != 4 || !sameStrides(wanted, channelsLast(wanted.sizes))) return "";
    format = "channels_last";
  }
  const std::string_view value = !replacement.name.empty() ? replacement.name : replacement.call;
  return cat("; return aten.clone(", value.empty() ? "..." : printable(value), ", memory_format=", format, ')');
}

/// A new node must not count on strides that are not certain, unless a node that it replaces did.
absl::Status checkDrafts(const Substitution& substitution, Operators& operators) {
  const auto reliesOnStrides = [&](const Node* node, TypeOf typeOf) {
    Call call(*node, operators, typeOf);
    return mayNotBeViewable(call);
  };
  for (const Node* draft : substitution.drafts) {
    const std::string_view name = atenName(draft->op());
    const bool isStrictView = name.starts_with("view") || name == "_unsafe_view";
    if (draft->operands().empty() || !(isStrictView || readsStorage(*draft, operators))) continue;
    const Value& operand = *draft->operands()[0];
    const auto isSameOperator = [&](const Node* node) { return node->opId() == draft->opId(); };
    const bool isCertain = operand.type().strides &&
                           (std::any_of(substitution.removed.begin(), substitution.removed.end(), isSameOperator) ||
                            !operators.notes<StrideDoubts>().surround(operand, operators));
    const Type assumed = isCertain ? operand.type() : withoutLayout(operand.type());
    const auto typeOf = [&](const Value& value) -> const Type& { return &value == &operand ? assumed : value.type(); };
    if (isStrictView && reliesOnStrides(draft, typeOf)) {
      return invalid("the strides of its operand ", isCertain ? "do not" : "may not", " allow aten.", name,
                     "; use aten.reshape, or aten.contiguous before it");
    }
    if (!isStrictView && !isCertain) return invalid("aten.", name, " depends on strides that are unknown");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Retyping>> followStrides(const Substitution& substitution, GraphFacts& facts) {
  Operators& operators = facts.operators();
  GM_RETURN_IF_ERROR(checkDrafts(substitution, operators));
  std::vector<Retyping> retypings;
  Ripple ripple(facts, substitution);
  std::optional<size_t> firstChanged;
  for (size_t i = 0; i < substitution.olds.size(); ++i) {
    const Value& old = *substitution.olds[i];
    Value& replacement = *substitution.replacements[i];
    if (!old.type().isTensor() || isHandedOn(old, replacement, substitution, operators)) continue;
    Type type = typeInPlaceOf(old, replacement, operators);
    if (!replacement.producer()->attached()) {
      retypings.push_back({&replacement, type});
    } else if (!haveSameStrides(old.type(), type, operators.model())) {
      // A copy that only changes the layout is there for a purpose, which may be the caller's.
      return invalid(quote(replacement.name()),
                     type.strides ? " has other strides than " : " is not known to have the strides of ",
                     quote(old.name()));
    }
    if (type == old.type() && type.strides) continue;
    if (!firstChanged) firstChanged = i;
    ripple.assume(old, std::move(type));
  }
  const Node* dependent = ripple.follow(retypings);
  if (!dependent) return retypings;
  const Value& old = *substitution.olds[firstChanged.value()];
  const Value* replacement = substitution.replacements[*firstChanged];
  return invalid(replacement->type().strides ? "the result may lie in memory otherwise than "
                                             : "the strides of the result are unknown, unlike those of ",
                 quote(old.name()), ", and ",
                 dependent->isCall() ? quote(dependent->label()) : "the owner of the graph", " may depend on that",
                 remedyFor(old, substitution.wordingOf(replacement), operators.model()));
}

const Node* findStrideDependent(const Value& value, GraphFacts& facts) {
  const Substitution nothing;
  Ripple ripple(facts, nothing);
  ripple.assume(value, withoutLayout(value.type()));
  std::vector<Retyping> unused;
  return ripple.follow(unused);
}

bool isContiguous(const Type& type) { return type.shape && isRowMajor(geometryOf(type, {})); }

}  // namespace graphmatch::aten
