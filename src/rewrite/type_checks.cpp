#include "rewrite/type_checks.h"

#include "base/status.h"
#include "dialect/broadcast.h"
#include "dialect/size.h"
#include "rewrite/plan.h"

namespace graphmatch {
namespace {

/// `type`, with what it leaves open taken from `other`. Strides are never taken.
Type completed(Type type, const Type& other) {
  if (type.kind == Type::Kind::Unknown) {
    type.kind = other.kind;
    type.scalar = other.scalar;
    type.description = other.description;
    type.layout = other.layout;
    type.requiresGrad = other.requiresGrad;
  }
  if (type.dtype == DType::Unknown) type.dtype = other.dtype;
  if (type.device.empty()) type.device = other.device;
  if (!type.quantisation) type.quantisation = other.quantisation;
  if (!type.shape) type.shape = other.shape;
  for (size_t axis = 0; other.shape && axis < std::min(type.shape->size(), other.shape->size()); ++axis) {
    if (!(*type.shape)[axis].isKnown()) (*type.shape)[axis] = (*other.shape)[axis];
  }
  return type;
}

bool isComplete(const Type& type) {
  if (!type.isTensor()) return type.kind != Type::Kind::Unknown;
  return type.dtype != DType::Unknown && type.shape &&
         std::all_of(type.shape->begin(), type.shape->end(), std::mem_fn(&Dim::isKnown));
}

/// Whether the file needs a dtype or a rank that `result` lacks. It may lack a rank if one of its operands does.
bool lacksDtypeOrRank(const Value& result, const Operators& operators) {
  if (!operators.traits().statesEveryType || result.type().kind == Type::Kind::Other) return false;
  const auto hasRank = [](const Value* value) { return value->type().shape.has_value(); };
  const std::span<Value* const> operands = result.producer()->operands();
  return result.type().dtype == DType::Unknown ||
         (!hasRank(&result) && std::all_of(operands.begin(), operands.end(), hasRank));
}

/// The result of a new call that has no quantisation yet takes that of `old`.
bool changesQuantisation(const Type& old, const Value& replacement) {
  const bool isOpen =
      !replacement.producer()->attached() && !replacement.isWeight() && !replacement.type().quantisation;
  return !isOpen && !old.isQuantisedLike(replacement.type());
}

/// The shape that the tag `@pointwise` gives the one result of `draft` in any dialect, if it is certain.
std::optional<Shape> pointwiseShape(const Node& draft, Operators& operators) {
  const Signature* signature = operators.signatureOf(draft);
  if (!signature || !signature->pointwise || draft.results().size() != 1) return std::nullopt;
  const Effects::Values operands = tensorOperands(draft);
  if (operands.empty()) return std::nullopt;
  Sizes whole;
  for (const Value* operand : operands) {
    if (!operand->type().shape) return std::nullopt;
    Sizes sizes;
    for (const Dim& dim : *operand->type().shape) sizes.push_back(Size::of(dim));
    Broadcast both = broadcastTogether(whole, sizes);
    if (!both.alwaysFits) return std::nullopt;
    whole = std::move(both.sizes);
  }
  Shape shape;
  for (const Size& size : whole) shape.push_back(size.toDim());
  return shape;
}

/// A dialect need not infer the results of a custom operator, but the type that one is given must suit its signature.
absl::Status checkPointwiseShape(const Node& draft, Operators& operators) {
  const std::optional<Shape> shape = pointwiseShape(draft, operators);
  if (!shape) return absl::OkStatus();
  const Type& given = draft.result()->type();
  const Type declared = Type::tensor(given.dtype, shape);
  if (!typesConflict(declared, given)) return absl::OkStatus();
  return invalid(printable(draft.op()), " gives ", declared.toString(), ", not ", given.toString());
}

absl::Status needsAnnotation(const Node& draft, const Wording& wording) {
  const Format format = draft.graph().model().info().format;
  const std::string problem = cat(format == Format::Text ? "this model" : cat("a .", nameOf(format)),
                                  " needs the type of the result of ", printable(draft.op()));
  if (wording.call.empty()) return invalid(problem, "; give it one with Graph::setType");
  const std::string name = wording.name.empty() ? "%t" : printable(wording.name);
  const std::string like =
      wording.operand.empty() ? "" : cat(", or ", name, ": like(", printable(wording.operand), ')');
  return invalid(problem, wording.name.empty() ? "; give the call a line of its own and" : ";", " state it, as in ",
                 name, ": f32[2, 3] = ", printable(wording.call), like);
}

}  // namespace

bool typesConflict(const Type& a, const Type& b) {
  if (a.kind != b.kind) return a.kind != Type::Kind::Unknown && b.kind != Type::Kind::Unknown;
  if (a.dtype != b.dtype && a.dtype != DType::Unknown && b.dtype != DType::Unknown) return true;
  if (a.device != b.device && !a.device.empty() && !b.device.empty()) return true;
  if (a.quantisation && b.quantisation && !a.isQuantisedLike(b)) return true;
  if (!a.shape || !b.shape) return false;
  const auto mayAgree = [](const Dim& x, const Dim& y) {
    return x == y || !Size::parse(x, {}).differsFrom(Size::parse(y, {}));
  };
  return !std::equal(a.shape->begin(), a.shape->end(), b.shape->begin(), b.shape->end(), mayAgree);
}

absl::Status inferTypes(const Node& draft, Operators& operators) {
  absl::StatusOr<std::vector<Type>> inferred = operators.semantics().inferResults(draft, operators);
  if (!inferred.ok()) return within(cat("cannot call ", printable(draft.op())), inferred.status());
  std::vector<Type>& types = *inferred;
  for (size_t i = 0; i < types.size(); ++i) {
    const Type& stated = draft.result(i)->type();
    if (typesConflict(types[i], stated)) {
      return invalid(printable(draft.op()), " gives ", types[i].toString(), ", not ", stated.toString());
    }
    draft.graph().setType(draft.result(i), completed(std::move(types[i]), stated));
  }
  return absl::OkStatus();
}

absl::Status stateType(Value& value, const Type& stated, Operators& operators) {
  const Node& producer = *value.producer();
  if (isComplete(value.type()) && !stated.quantisation) return absl::OkStatus();
  producer.graph().setType(&value, completed(value.type(), stated));
  return producer.isCall() ? inferTypes(producer, operators) : absl::OkStatus();
}

absl::Status reconcileTypes(const Plan& plan, Operators& operators) {
  if (plan.isOutline) return absl::OkStatus();
  Graph& graph = plan.matched[0]->graph();
  const bool recordsAllTypes = operators.semantics().recordsAllTypes(graph.model().info());
  for (size_t i = 0; i < plan.olds.size(); ++i) {
    const Type& old = plan.olds[i]->type();
    Value& replacement = *plan.replacements[i];
    if (typesConflict(old, replacement.type()) || changesQuantisation(old, replacement)) {
      return invalid("the replacement gives ", replacement.type().toString(), " where the match gives ",
                     old.toString());
    }
    if (replacement.producer()->attached() || old.kind == Type::Kind::Unknown) continue;
    if (recordsAllTypes && old.isTensor()) {
      GM_RETURN_IF_ERROR(stateType(replacement, old, operators));
    } else if (!replacement.isWeight()) {
      if (replacement.type().shape && !old.shape) {
        graph.setType(&replacement, completed(replacement.type(), old));
      } else {
        graph.setType(&replacement, old);
      }
    }
  }
  for (const Node* draft : plan.drafts) {
    GM_RETURN_IF_ERROR(checkPointwiseShape(*draft, operators));
    for (const Value* result : draft->results()) {
      const bool inherits =
          std::find(plan.replacements.begin(), plan.replacements.end(), result) != plan.replacements.end();
      const bool lacksType = recordsAllTypes ? !isComplete(result->type()) : lacksDtypeOrRank(*result, operators);
      if (!lacksType || (inherits && result->type().isTensor())) continue;
      return needsAnnotation(*draft, plan.substitution().wordingOf(result));
    }
  }
  return absl::OkStatus();
}

absl::Status checkSubstitution(Plan& plan, GraphFacts& facts) {
  if (plan.inlines) return facts.operators().semantics().admitInlined(plan.substitution(), facts);
  if (plan.isOutline) return absl::OkStatus();
  if (plan.isForFloats) GM_RETURN_IF_ERROR(checkRuleForFloats(plan, facts.operators()));
  GM_ASSIGN_OR_RETURN(plan.retypings, facts.operators().semantics().admit(plan.substitution(), facts));
  return absl::OkStatus();
}

}  // namespace graphmatch
