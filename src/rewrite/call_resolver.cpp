#include "rewrite/call_resolver.h"

#include <algorithm>

#include "base/status.h"
#include "match/known_arguments.h"
#include "rewrite/coercion.h"

namespace graphmatch {
namespace {

/// An attribute is stored in its node, so it cannot be a value of the graph, not even a weight.
absl::Status attributeIsValue(std::string_view name, const GivenArgument& argument, const Evaluator& evaluator) {
  const Tensor* content = evaluator.contentOf(argument.term);
  if (!content) return invalid("the attribute ", printable(name), " must be known at rewrite time");
  const std::string value = argument.spelling.empty() ? "..." : printable(argument.spelling);
  const std::string remedy = content->elementCount() == 1
                                 ? cat("item(", value, ") for its number")
                                 : cat("cast(", value, ", ", nameOf(content->dtype), ") for a copy of its content");
  return invalid("the attribute ", printable(name), " cannot be a weight; write ", remedy);
}

DType dtypeOfArgument(const Term& term) {
  if (term.asTensor()) return term.asTensor()->dtype;
  return term.asValue() ? term.asValue()->type().dtype : DType::Unknown;
}

bool worksInPlace(const Signature& signature) {
  return !signature.parameters.empty() && signature.parameters[0].written;
}

/// Fits one call to one signature. For `lenient`, see Coercion.
class Fitting {
 public:
  Fitting(const Signature& signature, Evaluator& evaluator, bool lenient)
      : signature_(signature),
        evaluator_(evaluator),
        info_(evaluator.environment().facts->operators().model().info()),
        semantics_(semanticsOf(info_.dialect)),
        lenient_(lenient),
        bound_(signature.parameters.size()) {}

  absl::StatusOr<ResolvedCall> fit(std::span<const GivenArgument> given) {
    for (const GivenArgument& argument : given) GM_RETURN_IF_ERROR(bind(argument));
    call_ = {semantics_.names().completed(signature_.op), &signature_};
    call_.arguments.reserve(given.size());
    call_.weightHints.reserve(given.size());
    for (size_t i = 0; i < bound_.size(); ++i) {
      const Parameter& parameter = signature_.parameters[i];
      for (const GivenArgument* argument : bound_[i]) GM_RETURN_IF_ERROR(pass(parameter, *argument));
      if (bound_[i].empty()) GM_RETURN_IF_ERROR(leaveOut(parameter));
    }
    for (const GivenArgument* extra : extras_)
      add({extra->name, extra->name.empty() ? Passing::Positional : Passing::Keyword, extra->term}, "");
    return std::move(call_);
  }

 private:
  using Bound = absl::InlinedVector<const GivenArgument*, 1>;

  absl::Status bind(const GivenArgument& argument) {
    const std::vector<Parameter>& parameters = signature_.parameters;
    const size_t index =
        argument.name.empty() ? takePosition() : signature_.find(argument.name).value_or(parameters.size());
    if (index == parameters.size()) return bindExtra(argument);
    Bound& slot = bound_[index];
    if (slot.empty() || parameters[index].variadic) {
      slot.push_back(&argument);
    } else if (slot[0]->carried == argument.carried) {
      return invalid(quote(parameters[index].name), " is given twice");
    } else if (slot[0]->carried) {
      slot[0] = &argument;  // What the rule says overrides what `...` carries.
    }
    return absl::OkStatus();
  }

  /// The parameter of the next positional argument, or the number of parameters.
  size_t takePosition() {
    const std::vector<Parameter>& parameters = signature_.parameters;
    if (next_ == parameters.size() || (parameters[next_].keywordOnly && !parameters[next_].attribute))
      return parameters.size();
    return parameters[next_].variadic ? next_ : next_++;
  }

  absl::Status bindExtra(const GivenArgument& argument) {
    if (argument.wasDefault || argument.term.isNone()) return absl::OkStatus();
    if (semantics_.traits().hasOpenSignatures) {
      extras_.push_back(&argument);
      return absl::OkStatus();
    }
    if (argument.name.empty()) return invalid("it takes at most ", counted(next_, "positional argument"));
    return invalid("it has no argument ", quote(argument.name), suggestParameter(argument.name, {&signature_}));
  }

  /// The dtype that the type variable of `parameter` names, or has in another argument.
  DType dtypeFor(const Parameter& parameter) const {
    if (const std::optional<DType> named = dtypeNamed(parameter.typeVariable)) return *named;
    for (size_t i = 0; i < bound_.size() && !parameter.typeVariable.empty(); ++i) {
      for (const GivenArgument* other : bound_[i]) {
        const Value* value = other->term.asValue();
        if (value && signature_.parameters[i].typeVariable == parameter.typeVariable) return value->type().dtype;
      }
    }
    return DType::Unknown;
  }

  bool sharesTypeWithValue(const Parameter& parameter) const {
    for (size_t i = 0; i < bound_.size() && !parameter.typeVariable.empty(); ++i) {
      const bool same = signature_.parameters[i].typeVariable == parameter.typeVariable;
      if (same && !bound_[i].empty() && bound_[i][0]->term.asValue()) return true;
    }
    return false;
  }

  absl::Status checkDtype(const Parameter& parameter, const Term& given, const Term& term) const {
    const DType wanted = dtypeFor(parameter);
    const DType found = dtypeOfArgument(term);
    if (wanted == DType::Unknown && term.asTensor() && !given.asTensor() && sharesTypeWithValue(parameter)) {
      return invalid("the dtype that ", parameter.name, " must have is unknown");
    }
    if (wanted == DType::Unknown || found == DType::Unknown || wanted == found) return absl::OkStatus();
    return invalid(parameter.name, " must be ", nameOf(wanted), ", not ", nameOf(found));
  }

  absl::Status pass(const Parameter& parameter, const GivenArgument& argument) {
    const std::optional<int64_t> version = versionFor(info_, signature_.op);
    const bool exists = !version || parameter.versions.contains(*version);
    const bool needless = argument.term.isNone() || !exists || (argument.carried && !argument.original);
    if (needless && parameter.defaultValue && isDefault(parameter, argument.term)) return leaveOut(parameter);
    if (argument.carried && !argument.original && argument.term.isNone()) return leaveOut(parameter);
    if (!exists) return invalid(semantics_.names().versionName(*version), " lacks its argument ", parameter.name);
    const Coercion coercion{parameter, semantics_, lenient_, semantics_.takesNumber(signature_, parameter),
                            dtypeFor(parameter)};
    GM_ASSIGN_OR_RETURN(const Term term, coerce(argument.term, coercion, evaluator_));
    GM_RETURN_IF_ERROR(checkDtype(parameter, argument.term, term));
    const std::string_view hint = argument.hint.empty() ? std::string_view(parameter.name) : argument.hint;
    if (semantics_.traits().namesEveryArgument) {
      add({parameter.name, Passing::Named, term}, hint);
    } else if (parameter.attribute || parameter.keywordOnly ||
               (!term.asValue() && !argument.name.empty() && parameter.type != Parameter::Type::Tensor)) {
      if (term.asValue()) return attributeIsValue(parameter.name, argument, evaluator_);
      add(Argument::keyword(parameter.name, term), "");
    } else {
      for (; gaps_ > 0; --gaps_) add(Argument::positional(Term()), "");
      add(Argument::positional(term), hint);
    }
    return absl::OkStatus();
  }

  absl::Status leaveOut(const Parameter& parameter) {
    if (!parameter.defaultValue && !parameter.variadic && !semantics_.traits().hasOpenSignatures)
      return invalid("it needs the argument ", parameter.name);
    if (!parameter.attribute && !parameter.keywordOnly) ++gaps_;
    return absl::OkStatus();
  }

  void add(const Argument& argument, std::string_view weightHint) {
    call_.arguments.push_back(argument);
    call_.weightHints.push_back(weightHint);
  }

  const Signature& signature_;
  Evaluator& evaluator_;
  const ModelInfo& info_;
  const Semantics& semantics_;
  bool lenient_;
  absl::InlinedVector<Bound, 16> bound_;  // By parameter.
  std::vector<const GivenArgument*> extras_;
  size_t next_ = 0;  // The parameter of the next positional argument.
  size_t gaps_ = 0;  // Inputs that were left out. They become None if another follows.
  ResolvedCall call_;
};

absl::Status noSuchOperator(std::string_view op, const Operators& operators) {
  const std::string hint = didYouMean(operators.names().qualified(op), builtinOperatorNames(operators.dialect()));
  return invalid(operators.traits().framework, " has no operator ", printable(op),
                 hint.empty() ? "; a custom one needs a namespace, as in acme.MyOp" : hint);
}

/// Each body of a merged operator is saved as an overload of its own, so none is the default.
absl::Status checkNotMerged(std::string_view op, Operators& operators) {
  const std::string_view family = operators.names().familyOf(op);
  const bool isDefaultOverload = op != family && op == operators.names().completed(family);
  if (!isDefaultOverload || !operators.isMerged(family)) return absl::OkStatus();
  return invalid("the merged operator ", printable(family),
                 " cannot be called without its body; merge these nodes too, ",
                 "or declare it with `op` if you implement ", printable(op), " yourself");
}

/// A call of an operator with no signature, which only a namespace of the user's own may have.
absl::StatusOr<ResolvedCall> passAsGiven(std::string_view op, std::span<const GivenArgument> given,
                                         const Evaluator& evaluator) {
  Operators& operators = evaluator.environment().facts->operators();
  const DialectTraits& traits = operators.traits();
  if (operators.names().isReserved(op)) return noSuchOperator(op, operators);
  ResolvedCall call{operators.names().completed(op)};
  GM_RETURN_IF_ERROR(checkNotMerged(call.op, operators));
  call.arguments.reserve(given.size());
  call.weightHints.reserve(given.size());
  for (const GivenArgument& argument : given) {
    if (argument.carried && !argument.original) continue;
    const Passing passing = argument.name.empty() ? Passing::Positional : Passing::Keyword;
    const Argument passed = argument.original ? *argument.original : Argument{argument.name, passing, argument.term};
    if (traits.storesAttributesOnly && passed.passing == Passing::Keyword && passed.term.asValue()) {
      return attributeIsValue(passed.name, argument, evaluator);
    }
    const auto same = std::find_if(call.arguments.begin(), call.arguments.end(), [&](const Argument& other) {
      return !passed.name.empty() && other.name == passed.name;
    });
    if (same != call.arguments.end()) {
      if (!argument.carried) *same = passed;
      continue;
    }
    call.arguments.push_back(passed);
    const bool isInput = traits.namesEveryArgument || passed.passing != Passing::Keyword;
    const std::string_view hint = argument.hint.empty() ? "weight" : argument.hint;
    call.weightHints.push_back(isInput ? hint : "");
  }
  while (!traits.namesEveryArgument && !call.arguments.empty() && call.arguments.back().term.isNone())
    call.arguments.pop_back();
  return call;
}

}  // namespace

absl::StatusOr<ResolvedCall> resolveCall(std::string_view op, std::span<const GivenArgument> given,
                                         Evaluator& evaluator) {
  Operators& operators = evaluator.environment().facts->operators();
  const ModelInfo& info = operators.model().info();
  const std::span<const Signature* const> candidates = operators.candidates(op);
  if (candidates.empty()) return passAsGiven(op, given, evaluator);
  const std::optional<int64_t> version = versionFor(info, candidates[0]->op);
  const auto exists = [&](const Signature* signature) {
    return signature->versions.contains(version.value_or(INT64_MAX));
  };
  if (std::none_of(candidates.begin(), candidates.end(), exists)) {
    if (candidates[0]->versions.since > version) operators.wantVersion(candidates[0]->versions.since);
    return invalid(version ? operators.names().versionName(*version) : "the newest version", " lacks ", printable(op));
  }
  absl::Status firstFailure;
  for (const bool lenient : {false, true}) {
    for (const Signature* signature : candidates) {
      if (!exists(signature)) continue;
      absl::StatusOr<ResolvedCall> call = Fitting(*signature, evaluator, lenient).fit(given);
      if (call.ok() && info.functional && worksInPlace(*signature))
        return invalid("this program allows no in-place operator such as ", call->op);
      if (call.ok()) return call;
      if (lenient) firstFailure.Update(within(cat("cannot call ", signature->op), call.status()));
    }
  }
  return firstFailure;
}

}  // namespace graphmatch
