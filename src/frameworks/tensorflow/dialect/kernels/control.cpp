// Calls that run functions, pass values on or check them. The handle of a variable is its content.

#include <algorithm>

#include "analysis/operators.h"
#include "compute/move_calls.h"
#include "frameworks/tensorflow/dialect/kernels/table.h"

namespace graphmatch::compute::tensorflow {
namespace {

const Graph& functionCalled(Call& call, std::string_view name) {
  const Graph* function = call.machine().operators().functionNamed(name);
  if (!function) failUnknown(cat("the function ", quote(name)));
  return *function;
}

bool holds(const Datum& condition) {
  const Array& truth = condition.asArray();
  return truth.rank() == 0 ? truth.real() != 0 : truth.count() > 0;
}

Datum branch(Call& call) {
  call.ignore("Tout output_shapes then_branch else_branch");
  const Graph& taken = functionCalled(call, call.text(holds(call.datum("cond")) ? "then_branch" : "else_branch"));
  return Datum::several(call.machine().run(taken, call.data("input")));
}

/// The last branch is also for any index that is out of range.
Datum indexedBranch(Call& call) {
  call.ignore("Tout output_shapes");
  const std::span<const Term> branches = call.term("branches").items();
  if (branches.empty()) fail("it has no branches");
  const size_t index = std::min(static_cast<size_t>(call.integer("branch_index")), branches.size() - 1);
  return Datum::several(call.machine().run(functionCalled(call, branches[index].text()), call.data("input")));
}

Datum loop(Call& call) {
  call.ignore("output_shapes parallel_iterations");
  const Graph& condition = functionCalled(call, call.text("cond"));
  const Graph& body = functionCalled(call, call.text("body"));
  if (condition.outputs().empty()) fail("the condition must give a value");
  Data carried = call.data("input");
  const size_t count = carried.size();
  while (holds(call.machine().run(condition, carried)[0])) {
    Budget::spendIteration();
    carried = call.machine().run(body, carried);
    carried.resize(count);
  }
  return Datum::several(carried);
}

Datum passedOn(Call& call) {
  call.ignore("dtype message shape");
  return call.datum(0);
}

Datum lookedUp(Call& call) {
  call.ignore("dtype");
  return calls::gathered(call);
}

Datum asserted(Call& call) {
  call.ignore("data summarize");
  if (!holds(call.datum("condition"))) fail("the assertion does not hold");
  return {};
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kControlKernels[] = {
    {"If StatelessIf", branch},
    {"Case StatelessCase", indexedBranch},
    {"StatelessWhile While", loop},
    {"CheckNumerics Const EnsureShape Identity PlaceholderWithDefault PreventGradient ReadVariableOp Snapshot "
     "StopGradient",
     passedOn},
    {"IdentityN", [](Call& call) { return Datum::several(call.data("input")); }},
    {"ResourceGather", lookedUp},
    {"Assert", asserted},
    {"NoOp", [](Call& /*call*/) { return Datum(); }},
};

}  // namespace

KernelRows controlKernels() { return kControlKernels; }

}  // namespace graphmatch::compute::tensorflow
