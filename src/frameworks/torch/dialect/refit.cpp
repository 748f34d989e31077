#include "frameworks/torch/dialect/refit.h"

#include "frameworks/torch/dialect/stride_propagation.h"
#include "frameworks/torch/dialect/views.h"

namespace graphmatch::aten {
namespace {

void restateAssertion(Node& assertion, const Type& before, const Type& after) {
  std::vector<Argument> arguments(assertion.arguments().begin(), assertion.arguments().end());
  for (Argument& argument : arguments) {
    if (argument.name == "dtype" && !argument.term.isNone()) argument.term = Term::dtype(after.dtype);
    const bool isStale = (argument.name == "size" && before.shape != after.shape) ||
                         (argument.name == "stride" && before.strides != after.strides) ||
                         (argument.name == "device" && before.device != after.device);
    if (isStale) argument.term = Term();
  }
  assertion.graph().setArguments(&assertion, arguments);
}

}  // namespace

absl::Status refit(Node& call, const Node& old, Operators& operators) {
  if (call.operands().empty() || old.operands().empty()) return absl::OkStatus();
  const Type& before = old.operands()[0]->type();
  const Type& after = call.operands()[0]->type();
  if (before == after) return absl::OkStatus();
  if (atenName(call.op()) == "_assert_tensor_metadata") {
    restateAssertion(call, before, after);
    return absl::OkStatus();
  }
  const bool liesAsBefore = before.strides == after.strides && before.storageOffset == after.storageOffset;
  if (liesAsBefore && before.shape == after.shape) return absl::OkStatus();
  if (!liesAsBefore && readsStrides(call, operators))
    return invalid("it depends on how its operand lies in memory, which would change");
  Call view(call, operators);
  return mayNotBeViewable(view) ? invalid("the new strides of its operand may not allow a view") : absl::OkStatus();
}

}  // namespace graphmatch::aten
