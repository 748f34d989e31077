#include "edit/transaction.h"

#include <algorithm>

#include "analysis/operators.h"
#include "base/failure.h"
#include "base/log.h"
#include "edit/operand_checks.h"
#include "edit/trial_call.h"
#include "ir/lookup.h"

namespace graphmatch {
namespace {

bool haveSameSizes(const Type& a, const Type& b) { return a.dtype == b.dtype && a.shape == b.shape; }

/// What an edit brings with it, by the ids of values and nodes.
struct Consequences {
  std::vector<std::pair<uint32_t, Type>> types;
  std::vector<uint32_t> callsToRefit;
};

/// Compares what inference finds before and after an edit. Where both agree, what the file states still holds.
class TypeFollower {
 public:
  /// It changes the types in both models, so they must be clones.
  TypeFollower(Model& before, Model& after, const Node* edited)
      : before_(before),
        after_(after),
        edited_(edited),
        operatorsBefore_(before),
        operatorsAfter_(after),
        semantics_(semanticsOf(after.graph())),
        recordsAllTypes_(semantics_.recordsAllTypes(after.info())) {}

  Consequences follow() && {
    semantics_.refineTypes(before_);
    semantics_.refineTypes(after_);
    for (const Graph* graph : after_.graphs()) {
      for (Node* call : graph->nodes()) visit(*call);
      forEachValue(*graph, [&](const Value& value) {
        const Value* old = before_.valueWithId(value.id());
        if (!old || stated(old->type()) != stated(value.type()))
          consequences_.types.emplace_back(value.id(), stated(value.type()));
      });
      if (recordsAllTypes_ && graph->owner()) checkOutputsStay(*graph);
    }
    return std::move(consequences_);
  }

 private:
  /// `type` without the symbols that inference makes up, which differ from run to run.
  Type stated(Type type) const {
    if (recordsAllTypes_ || !type.shape) return type;
    const auto isMadeUp = [&](const Dim& size) { return size.isSymbolic() && semantics_.dependsOnData(size); };
    std::ranges::replace_if(*type.shape, isMadeUp, Dim());
    return type;
  }

  template <typename Test>
  bool operandsAgree(const Node& old, const Node& call, const Test& agree) const {
    return std::ranges::equal(old.operands(), call.operands(), [&](const Value* a, const Value* b) {
      return agree(stated(a->type()), stated(b->type()));
    });
  }

  void visit(Node& call) {
    const Node* old = before_.nodeWithId(call.id());
    if (!old) return;
    const auto hasSameContent = [](const Value* a, const Value* b) { return a->constant() == b->constant(); };
    const bool isAsBefore = &call != edited_ && operandsAgree(*old, call, std::equal_to()) &&
                            std::ranges::equal(old->operands(), call.operands(), hasSameContent);
    if (isAsBefore) return;
    const std::string context = cat(quote(call.label()), " could then not run");
    orFail(within(context, checkOperandsFit(call, *old, operatorsAfter_)));
    orFail(within(context, semantics_.refit(call, *old, operatorsAfter_)));
    consequences_.callsToRefit.push_back(call.id());
    absl::StatusOr<std::vector<Type>> inferred = semantics_.inferResults(call, operatorsAfter_);
    if (!inferred.ok() && semantics_.inferResults(*old, operatorsBefore_).ok())
      failWith(within(context, inferred.status()));
    if (&call == edited_) orFail(within(context, checkStillRuns(call, operatorsAfter_, *old, operatorsBefore_)));
    std::vector<Type> types = std::move(inferred).value_or(std::vector<Type>());
    types.resize(call.results().size());
    const bool keepsSizes = operandsAgree(*old, call, haveSameSizes);
    for (Value* result : call.results()) {
      if (result->type().isTensor()) settle(*result, types[result->index()], keepsSizes);
    }
  }

  void settle(Value& result, const Type& inferred, bool operandsKeepSizes) const {
    const Node& call = *result.producer();
    Type type = result.type();
    const bool isRefinedAnew = !haveSameSizes(stated(type), stated(before_.valueWithId(result.id())->type()));
    const bool isInferred =
        inferred.shape && (!recordsAllTypes_ || std::ranges::all_of(*inferred.shape, &Dim::isKnown));
    if (!isInferred && !isRefinedAnew && !operandsKeepSizes) {
      if (recordsAllTypes_ || semantics_.traits().statesEveryType)
        fail("an operand of ", quote(call.label()), " would get another type, and what ", printable(call.op()),
             " then gives is unknown");
      type.shape.reset();
    } else if (!isInferred && !isRefinedAnew && &call == edited_ && type.shape) {
      warn("what ", printable(call.op()), " gives cannot be worked out, so ", quote(result.name()),
           " is taken to stay ", printable(type.toString()));
    }
    if (inferred.dtype != DType::Unknown) type.dtype = inferred.dtype;
    if (recordsAllTypes_) {
      if (isInferred) type.shape = inferred.shape;
      if (!inferred.device.empty()) type.device = inferred.device;
      type.requiresGrad = type.requiresGrad && isFloating(type.dtype);
      type.strides = inferred.strides;
      type.storageOffset = inferred.storageOffset;
    }
    if (type != result.type()) call.graph().setType(&result, type);
  }

  void checkOutputsStay(const Graph& nested) const {
    const Node* old = before_.nodeWithId(nested.returnNode()->id());
    if (old && !operandsAgree(*old, *nested.returnNode(), haveSameSizes))
      fail("the nested graph of ", quote(nested.owner()->label()), " would give other types");
  }

  Model& before_;
  Model& after_;
  const Node* edited_;
  Operators operatorsBefore_;
  Operators operatorsAfter_;
  const Semantics& semantics_;
  bool recordsAllTypes_;
  Consequences consequences_;
};

}  // namespace

absl::Status editWithTypes(Model& model, PointEdit edit) {
  return guarded([&] {
    const std::unique_ptr<Model> before = model.clone();
    const std::unique_ptr<Model> after = model.clone();
    const Node* edited = edit(*after);
    const Consequences consequences = TypeFollower(*before, *after, edited).follow();
    edit(model);
    for (const auto& [id, type] : consequences.types) {
      Value* value = model.valueWithId(id);
      if (value && value->type() != type) value->producer()->graph().setType(value, type);
    }
    Operators operators(model);
    for (const uint32_t id : consequences.callsToRefit)
      orFail(operators.semantics().refit(*model.nodeWithId(id), *before->nodeWithId(id), operators));
    return absl::OkStatus();
  });
}

absl::Status editWholly(Model& model, absl::FunctionRef<void(Model&)> edit) {
  return guarded([&] {
    edit(*model.clone());
    edit(model);
    return absl::OkStatus();
  });
}

}  // namespace graphmatch
