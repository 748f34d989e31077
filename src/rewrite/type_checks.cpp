#include "base/status.h"
#include "ops/aten_layout.h"
#include "ops/word_list.h"
#include "rewrite/plan.h"

namespace graphmatch {
namespace {

/// An existing value can stand in only if it lies in memory as the old one did.
absl::Status checkForwardedLayout(const Value& old, const Value& replacement, GraphFacts& facts) {
  const bool moves = old.type().storageOffset != replacement.type().storageOffset;
  if (const Node* dependent = moves ? findStrideDependent(&old, facts) : nullptr) {
    return invalid(quote(replacement.name()), " starts elsewhere in its storage than ", quote(old.name()), ", and ",
                   quote(dependent->label()), " may depend on that");
  }
  Operators& operators = facts.operators();
  const bool fixesLayout = isAmong(atenBaseName(old.producer()->op()), "contiguous clone");
  if (sameStrides(old.type(), replacement.type()) && !(fixesLayout && hasUnreliableStrides(&replacement, operators))) {
    return absl::OkStatus();
  }
  return invalid(quote(replacement.name()), " may not have the strides of ", quote(old.name()));
}

/// The old type, with the strides that the new producer gives if those differ and nothing depends on them.
absl::StatusOr<Type> withNewLayout(const Value& old, const Value& replacement, GraphFacts& facts) {
  Operators& operators = facts.operators();
  Type type = old.type();
  const Node& producer = *replacement.producer();
  if (!type.shape || !producer.isCall() || atenBaseName(producer.op()).empty()) return type;
  const bool inferred = replacement.type().shape.has_value();
  type.strides = inferred ? replacement.type().strides : predictStrides(producer, *type.shape, operators);
  const bool same = memoryOrder(type) == memoryOrder(old.type());
  if (same && !hasUnreliableStrides(&replacement, operators)) return old.type();
  if (const Node* dependent = findStrideDependent(&old, facts)) {
    return invalid("the result may have other strides than ", quote(old.name()), ", and ", quote(dependent->label()),
                   " may depend on them; return aten.contiguous(...) if that is the old layout");
  }
  type.storageOffset = replacement.type().storageOffset;
  return type;
}

}  // namespace

bool typesConflict(const Type& a, const Type& b) {
  if (a.kind != b.kind) return a.kind != Type::Kind::Unknown && b.kind != Type::Kind::Unknown;
  if (a.dtype != b.dtype && a.dtype != DType::Unknown && b.dtype != DType::Unknown) return true;
  if (a.device != b.device && !a.device.empty() && !b.device.empty()) return true;
  if (!a.shape || !b.shape) return false;
  return !std::equal(a.shape->begin(), a.shape->end(), b.shape->begin(), b.shape->end(),
                     [](const Dim& x, const Dim& y) { return !x.isStatic() || !y.isStatic() || x == y; });
}

absl::Status reconcileTypes(const Plan& plan, GraphFacts& facts) {
  Graph& graph = plan.matched[0]->graph();
  const bool tracksLayout = graph.model().info().format == Format::Pt2 && !plan.isOutline;
  for (size_t i = 0; i < plan.olds.size(); ++i) {
    const Value& old = *plan.olds[i];
    Value& replacement = *plan.replacements[i];
    if (!plan.isOutline && typesConflict(old.type(), replacement.type())) {
      return invalid("the replacement gives ", replacement.type().toString(), " where the match gives ",
                     old.type().toString());
    }
    if (replacement.producer()->attached()) {
      if (tracksLayout) GM_RETURN_IF_ERROR(checkForwardedLayout(old, replacement, facts));
    } else if (tracksLayout) {
      GM_ASSIGN_OR_RETURN(const Type type, withNewLayout(old, replacement, facts));
      graph.setType(&replacement, type);
    } else if (old.type().kind != Type::Kind::Unknown && !plan.isOutline &&
               (old.type().shape || !replacement.type().shape)) {
      graph.setType(&replacement, old.type());
    }
  }
  for (const Node* draft : plan.drafts) {
    const auto untyped = [](const Value* result) { return result->type().kind == Type::Kind::Unknown; };
    if (!tracksLayout || std::none_of(draft->results().begin(), draft->results().end(), untyped)) continue;
    return invalid("a .pt2 needs the type of the result of ", printable(draft->op()),
                   "; annotate it, as in %v: like(%x) = ...");
  }
  return absl::OkStatus();
}

}  // namespace graphmatch
