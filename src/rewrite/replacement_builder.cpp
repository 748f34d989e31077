#include "rewrite/replacement_builder.h"

#include <algorithm>

#include <absl/container/inlined_vector.h>

#include "base/status.h"
#include "ir/spelling.h"
#include "pattern/naming_functions.h"
#include "rewrite/drafter.h"

namespace graphmatch {
namespace {

using GivenArguments = absl::InlinedVector<GivenArgument, 8>;

/// An evaluator in which a call of an operator drafts a node.
class ReplacementBuilder final : public Evaluator {
 public:
  ReplacementBuilder(const Match& match, GraphFacts& facts, Scratch& scratch, std::vector<Term>& slots,
                     Location& faultAt)
      : Evaluator(scratch, {&slots, match.nodes, &facts}),
        match_(match),
        slots_(slots),
        faultAt_(faultAt),
        splice_{.matched = match.nodes, .olds = match.outputs, .rule = match.rule->name},
        drafter_(splice_, *this) {}

  absl::StatusOr<Splice> build(const Replacement& replacement) {
    splice_.isForFloats = !replacement.knowsQuantisation;
    for (const Replacement::Step& step : replacement.steps) GM_RETURN_IF_ERROR(run(step));
    for (const Expr& result : replacement.results) {
      faultAt_ = result.where;
      GM_ASSIGN_OR_RETURN(const Term term, evaluate(result));
      Value* value = term.asValue();
      if (term.asTensor()) {
        GM_ASSIGN_OR_RETURN(value,
                            drafter_.weight(*term.asTensor(), hintOf(result).empty() ? "constant" : hintOf(result)));
      }
      if (!value) return invalid("the replacement returns ", spell(term), ", which is not a value");
      splice_.replacements.push_back(value);
    }
    return std::move(splice_);
  }

  bool callsOperators() const override { return true; }

  absl::StatusOr<Term> makeWeight(const Tensor& content, std::string_view name) override {
    GM_ASSIGN_OR_RETURN(Value * weight, drafter_.namedWeight(content, name));
    return Term::value(weight);
  }

 private:
  static std::string_view hintOf(const Expr& expr) {
    return expr.is(Expr::Kind::Variable) ? std::string_view(expr.name).substr(1) : std::string_view();
  }

  static std::string_view firstVariableOf(const Expr& call) {
    const auto isValue = [](const Expr& argument) {
      return argument.is(Expr::Kind::Variable) && argument.name[0] == '%';
    };
    const auto found = std::find_if(call.children.begin(), call.children.end(), isValue);
    return found == call.children.end() ? std::string_view() : found->name;
  }

  absl::Status run(const Replacement::Step& step) {
    faultAt_ = step.expr.where;
    const bool isCall = step.expr.is(Expr::Kind::Call) || step.expr.is(Expr::Kind::Label);
    const bool mayCompute =
        step.targets.size() == 1 && functionFor(step.expr) && (step.expr.needsConstant || !isOperator(step.expr));
    if (!isCall || mayCompute) {
      GM_ASSIGN_OR_RETURN(slots_[step.targets[0].slot], evaluate(step.expr));
      return annotate(step.targets[0]);
    }
    std::vector<ValueSpec> results;
    results.reserve(step.targets.size());
    for (const Replacement::Target& target : step.targets) results.push_back({std::string_view(target.name).substr(1)});
    GM_ASSIGN_OR_RETURN(const Node* node, draft(step.expr, results));
    for (size_t i = 0; i < results.size(); ++i) {
      slots_[step.targets[i].slot] = Term::value(node->result(i));
      splice_.wordings.push_back({node->result(i), step.targets[i].name, step.expr.text, firstVariableOf(step.expr)});
      GM_RETURN_IF_ERROR(annotate(step.targets[i]));
    }
    return absl::OkStatus();
  }

  /// An annotation gives the type of a new value where it cannot be worked out, and must be true where it can.
  absl::Status annotate(const Replacement::Target& target) {
    Term& slot = slots_[target.slot];
    if (!target.type || (!slot.asValue() && !slot.asTensor())) return absl::OkStatus();
    faultAt_ = target.type->where;
    if (slot.asTensor() && !target.type->is(Expr::Kind::Quantised)) return absl::OkStatus();
    GM_ASSIGN_OR_RETURN(Type stated, evaluateType(*target.type));
    if (stated.quantisation && stated.quantisation->scheme.empty() && !stated.quantisation->scales.storage)
      return invalid("a quantisation needs a scale=");
    // A constant has no place for a quantisation until it is a weight.
    if (stated.quantisation && contentOf(slot)) {
      GM_ASSIGN_OR_RETURN(Value * weight, drafter_.weight(*contentOf(slot), std::string_view(target.name).substr(1),
                                                          nullptr, stated.quantisation));
      slot = Term::value(weight);
    }
    Value* value = slot.asValue();
    const bool isFinal = value->producer()->attached() && stated.quantisation;
    if (typesConflict(stated, value->type()) || (isFinal && !stated.isQuantisedLike(value->type()))) {
      return invalid(printable(target.name), " is ", value->type().toString(), ", not ", stated.toString());
    }
    const Node& producer = *value->producer();
    if (stated.device.empty() && !producer.operands().empty()) stated.device = producer.operands()[0]->type().device;
    return producer.attached() ? absl::OkStatus() : stateType(*value, stated, environment().facts->operators());
  }

  /// The function that `call` may mean, since it has its name and its form; or null.
  static const BuiltinFunction* functionFor(const Expr& call) {
    const BuiltinFunction* function = call.is(Expr::Kind::Call) ? findUnreservedFunction(call.name) : nullptr;
    const auto isPlain = [](const Expr& argument) {
      return argument.keyword.empty() && !argument.is(Expr::Kind::Rest) && !argument.is(Expr::Kind::Spread);
    };
    if (!function || !std::all_of(call.children.begin(), call.children.end(), isPlain)) return nullptr;
    return call.children.size() >= function->fewestArguments && call.children.size() <= function->mostArguments
               ? function
               : nullptr;
  }

  bool isOperator(const Expr& call) const {
    Operators& operators = environment().facts->operators();
    return !operators.candidates(call.name).empty() || !operators.names().isReserved(call.name);
  }

  /// Whether `call` means the built-in function. If an operator has the same name, the function is meant only where all
  /// arguments are known, and either a constant is needed or none of them is a tensor.
  bool computesNow(const Expr& call, std::span<const Term> arguments) const {
    if (asksForName(call) && call.needsConstant) return true;
    if (!isOperator(call)) return true;
    if (!isKnown(Term::list(arguments))) return false;
    bool hasTensor = false;
    forEachLeaf(Term::list(arguments), [&](const Term& leaf) { hasTensor = hasTensor || contentOf(leaf); });
    return call.needsConstant || !hasTensor;
  }

  absl::StatusOr<Term> evaluateCall(const Expr& call) override {
    const size_t draftsBefore = splice_.drafts.size();
    std::vector<Term> known;
    if (const BuiltinFunction* function = functionFor(call)) {
      GM_ASSIGN_OR_RETURN(known, argumentsFor(*function, call));
      if (computesNow(call, known)) return applyFunction(*function, call, known);
    }
    const ValueSpec result;
    const absl::StatusOr<Node*> node = draft(call, {&result, 1}, known);
    if (!node.ok()) {
      splice_.drafts.resize(draftsBefore);  // Another alternative may follow, and must not inherit a write.
      return node.status();
    }
    splice_.wordings.push_back({(*node)->result(), {}, call.text, firstVariableOf(call)});
    return Term::value((*node)->result());
  }

  /// `known` is empty, or has the value of each argument.
  absl::StatusOr<Node*> draft(const Expr& call, std::span<const ValueSpec> results, std::span<const Term> known = {}) {
    const Location outer = std::exchange(faultAt_, call.where);
    GivenArguments given;
    const Node* ancestor = nullptr;  // The matched call that the new one is made after.
    for (const Expr& argument : call.children) {
      if (argument.is(Expr::Kind::Rest)) {
        ancestor = nodeWith(argument.slot);
        carry(argument.slot, given);
      } else if (argument.is(Expr::Kind::Spread)) {
        GM_ASSIGN_OR_RETURN(const Term list, evaluate(argument));
        for (const Term& item : list.items()) given.push_back({.term = item});
      } else {
        GM_ASSIGN_OR_RETURN(const Term term, known.empty() ? evaluate(argument) : known[given.size()]);
        given.push_back({.name = argument.keyword,
                         .term = term,
                         .hint = hintOf(argument),
                         .spelling = argument.is(Expr::Kind::Variable) ? std::string_view(argument.name) : ""});
      }
    }
    if (ancestor) GM_RETURN_IF_ERROR(checkNothingIsSaidTwice(given, *ancestor));
    std::string_view op = call.name;
    if (call.is(Expr::Kind::Label)) {
      const int labelled = match_.callWith(call.slot);
      if (labelled == Pattern::kNone) return invalid('@', call.name, " matched no node");
      op = operatorOf(labelled);
      ancestor = match_.calls[labelled];
    }
    GM_ASSIGN_OR_RETURN(Node * node, drafter_.call(op, given, results, {}, ancestor));
    faultAt_ = outer;
    return node;
  }

  /// The operator that a call matched. If it stood for its in-place form, the replacement must not write.
  std::string_view operatorOf(int call) {
    const std::string_view op = match_.calls[call]->op();
    const Operators& operators = environment().facts->operators();
    if (match_.rule->pattern.calls[call].names(operators.dialect(), op)) return op;
    return scratch().text(operators.names().familyOf(operators.names().outOfPlace(op)));
  }

  const Node* nodeWith(int slot) const {
    const int call = match_.callWith(slot);
    return call == Pattern::kNone ? nullptr : match_.calls[call];
  }

  /// An argument that is carried over from `old` must not override one that the replacement spells out.
  static absl::Status checkNothingIsSaidTwice(const GivenArguments& given, const Node& old) {
    for (const GivenArgument& spelt : given) {
      if (spelt.carried) continue;
      const std::optional<Paraphrase> paraphrase = semanticsOf(old.graph()).paraphrase(old, spelt.name);
      if (!paraphrase) continue;
      const auto overrides = [&](const GivenArgument& other) {
        return other.original && std::ranges::count(paraphrase->replaced, other.name) > 0;
      };
      const auto rival = std::ranges::find_if(given, overrides);
      if (rival != given.end())
        return invalid(rival->name, " is passed on, and overrides ", spelt.name, "; mention that in the pattern");
    }
    return absl::OkStatus();
  }

  void carry(int rest, GivenArguments& given) const {
    const int call = match_.callWith(rest);
    if (call == Pattern::kNone) return;
    for (const PairedArgument& argument : match_.rests[call])
      given.push_back({argument.name, argument.term, {}, argument.given, true, argument.isDefault()});
  }

  const Match& match_;
  std::vector<Term>& slots_;
  Location& faultAt_;
  Splice splice_;
  Drafter drafter_;
};

}  // namespace

absl::StatusOr<Splice> buildReplacement(const Match& match, GraphFacts& facts, Location& faultAt) {
  const Replacement& replacement = match.rule->replacement.value();
  Scratch scratch;
  std::vector<Term> slots(replacement.slotCount);
  std::copy(match.slots.begin(), match.slots.end(), slots.begin());
  return ReplacementBuilder(match, facts, scratch, slots, faultAt).build(replacement);
}

}  // namespace graphmatch
