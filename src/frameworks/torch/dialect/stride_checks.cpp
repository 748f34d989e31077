#include "frameworks/torch/dialect/stride_checks.h"

#include <algorithm>

#include "frameworks/torch/dialect/notes.h"
#include "frameworks/torch/dialect/stride_propagation.h"
#include "frameworks/torch/dialect/types.h"
#include "frameworks/torch/dialect/views.h"

namespace graphmatch::aten {
namespace {

// Earlier archives record every storage offset as 0.
constexpr int64_t kFirstReleaseWithOffsets = 209;

bool isDoubtful(const Value& value, Operators& operators) {
  return operators.notes<Notes>().strideDoubts.inDoubt(value, operators);
}

bool mayBeView(const Value& value, Operators& operators) {
  return !operators.effectsOf(*value.producer()).aliased.empty();
}

/// Whether `old` is `replacement` itself, passed through removed nodes that return their operand.
bool isHandedOn(const Value& old, const Value& replacement, const Substitution& substitution, Operators& operators) {
  const Value* value = &old;
  while (value != &replacement) {
    const Node& producer = *value->producer();
    if (!substitution.removes(&producer) || !returnsOperand(producer, operators)) return false;
    value = producer.operands()[0];
  }
  return true;
}

/// A graph output keeps its name through a new `alias`, which is otherwise the value behind it.
const Value& behindNewAlias(const Value& replacement) {
  const Node& producer = *replacement.producer();
  const bool isNewAlias = !producer.attached() && producer.isCall() && atenName(producer.op()) == "alias";
  return isNewAlias ? *producer.operands()[0] : replacement;
}

/// The type of `old`, with the strides and the offset that `replacement` is known to have on every run.
Type typeInPlaceOf(const Value& old, const Value& replacement, Operators& operators) {
  const Node& producer = *replacement.producer();
  // A custom operator that a rule brings in is defined by what it replaces.
  if (!producer.attached() && producer.isCall() && atenName(producer.op()).empty()) return old.type();

  Type type = withStridesOf(old.type(), replacement.type());
  const bool looksSame = haveSameStrides(old.type(), type, operators.model());
  if (looksSame && type.strides != old.type().strides) {
    // They differ only for axes of size 1. That can still stop a view to another dtype, as another offset can, so it
    // is propagated as an unknown offset.
    type.strides = old.type().strides;
    if (producer.attached()) type.storageOffset = Dim();
  }
  if (isDoubtful(replacement, operators)) {
    // Equal strides that both rest on a kernel's choice are still equal if it chooses otherwise.
    const bool sharesDoubt = looksSame && isDoubtful(old, operators);
    if (!sharesDoubt) type.strides.reset();
  }

  const bool recordsOffsets = versionFor(operators.model().info(), producer.op()) >= kFirstReleaseWithOffsets;
  if (!recordsOffsets && mayBeView(replacement, operators) && !mayBeView(old, operators)) type.storageOffset = Dim();
  return type;
}

/// A new node must not count on strides that are not certain, unless a node that it replaces did.
absl::Status checkDraft(const Node& draft, const Substitution& substitution, Operators& operators) {
  const std::string_view name = atenName(draft.op());
  const bool isStrictView = needsFittingStrides(name);
  if (draft.operands().empty() || (!isStrictView && !readsStrides(draft, operators))) return absl::OkStatus();

  const Value& operand = *draft.operands()[0];
  const auto isSameOperator = [&](const Node* node) { return node->opId() == draft.opId(); };
  const bool hasPrecedent = std::any_of(substitution.removed.begin(), substitution.removed.end(), isSameOperator);
  const bool isCertain = operand.type().strides && (hasPrecedent || !isDoubtful(operand, operators));
  if (!isStrictView)
    return isCertain ? absl::OkStatus() : invalid("aten.", name, " depends on strides that are unknown");

  const Type assumed = isCertain ? operand.type() : withoutStrides(operand.type());
  Call call(draft, operators,
            [&](const Value& value) -> const Type& { return &value == &operand ? assumed : value.type(); });
  if (!mayNotBeViewable(call)) return absl::OkStatus();
  return invalid("the strides of its operand ", isCertain ? "do not" : "may not", " allow aten.", name,
                 "; use aten.reshape, or aten.contiguous before it");
}

/// The memory format that gives a copy the strides and the offset of `type`; empty if there is none.
std::string_view memoryFormatFor(const Type& type, const Model& model) {
  if (!type.shape || type.storageOffset != Dim(0)) return {};
  const Geometry wanted = geometryOf(type, model.info().symbols);
  if (isRowMajor(wanted)) return "contiguous_format";
  return wanted.rank() == 4 && sameStrides(wanted, channelsLast(wanted.sizes)) ? "channels_last" : "";
}

absl::Status refusalBecauseOf(const Node& dependent, size_t index, const Substitution& substitution) {
  const Value& old = *substitution.olds[index];
  const Value* replacement = substitution.replacements[index];
  std::string message = replacement->type().strides ? "the result may lie in memory otherwise than "
                                                    : "the strides of the result are unknown, unlike those of ";
  append(message, quote(old.name()), ", and ");
  append(message, dependent.isCall() ? quote(dependent.label()) : "the owner of the graph", " may depend on that");

  const std::string_view format = memoryFormatFor(old.type(), dependent.graph().model());
  if (format.empty()) return invalid(message);
  const Wording wording = substitution.wordingOf(replacement);
  const std::string_view spelt = wording.name.empty() ? wording.call : wording.name;
  return invalid(message, "; return aten.clone(", spelt.empty() ? "..." : printable(spelt), ", memory_format=", format,
                 ')');
}

}  // namespace

absl::StatusOr<std::vector<Retyping>> followStrides(const Substitution& substitution, GraphFacts& facts) {
  Operators& operators = facts.operators();
  for (const Node* draft : substitution.drafts) GM_RETURN_IF_ERROR(checkDraft(*draft, substitution, operators));
  std::vector<Retyping> retypings;
  StridePropagation propagation(facts, substitution);
  std::optional<size_t> firstChanged;
  for (size_t i = 0; i < substitution.olds.size(); ++i) {
    const Value& old = *substitution.olds[i];
    Value& replacement = *substitution.replacements[i];
    if (!old.type().isTensor() || isHandedOn(old, replacement, substitution, operators)) continue;
    Type type = typeInPlaceOf(old, replacement, operators);
    if (!replacement.producer()->attached()) retypings.push_back({&replacement, type});
    const Value& source = behindNewAlias(replacement);
    if (source.producer()->attached() && !haveSameStrides(old.type(), type, operators.model())) {
      // A copy that only changes the strides is there for a purpose, which may be the caller's.
      const std::string_view verdict =
          type.strides ? " has other strides than " : " is not known to have the strides of ";
      return invalid(quote(source.name()), verdict, quote(old.name()));
    }
    if (type == old.type() && type.strides) continue;
    if (!firstChanged) firstChanged = i;
    propagation.assume(old, std::move(type));
  }
  const Node* dependent = propagation.follow(retypings);
  if (dependent) return refusalBecauseOf(*dependent, firstChanged.value_or(0), substitution);
  return retypings;
}

const Node* findStrideDependent(const Value& value, GraphFacts& facts) {
  const Substitution nothing;
  StridePropagation propagation(facts, nothing);
  propagation.assume(value, withoutStrides(value.type()));
  std::vector<Retyping> unused;
  return propagation.follow(unused);
}

}  // namespace graphmatch::aten
