#include "edit/trial_call.h"

#include <algorithm>

#include "base/failure.h"
#include "compute/budget.h"
#include "ir/waiting.h"
#include "run/interpreter.h"
#include "run/random_inputs.h"

namespace graphmatch {
namespace {

// An edit must stay quick.
constexpr uint64_t kMostBytes = uint64_t{256} << 20;
constexpr uint64_t kMostSteps = 2'000'000'000;

bool hasContent(const Value& value) { return value.constant() && value.constant()->storage; }

bool hasExampleSizes(const Value* value) {
  const std::optional<Shape>& shape = value->type().shape;
  const auto hasExample = [](const Dim& size) { return size.hint().has_value(); };
  return hasContent(*value) ||
         (RandomInputs::canMake(value->type()) && shape && std::ranges::all_of(*shape, hasExample));
}

/// Whether made-up operands say something about `call`. A made-up integer may be a wrong size, index or divisor, and
/// that only shows as harmless if `old` gets it too.
bool isWorthTrying(const Node& call, const Node& old) {
  const auto isSafeToMakeUp = [&](const Value* operand) {
    const bool isOld = std::ranges::count(old.operands(), operand->id(), &Value::id) > 0;
    return isOld || hasContent(*operand) || isFloating(operand->type().dtype);
  };
  const std::span<Value* const> operands = readOperandsOf(call);
  return !call.hasSubgraphs() && std::ranges::all_of(operands, hasExampleSizes) &&
         std::ranges::all_of(operands, isSafeToMakeUp);
}

absl::Status tryToRun(const Node& call, Operators& operators) {
  return guarded([&] {
    const compute::Budget budget(kMostBytes, kMostSteps, 0);
    SymbolValues symbols(operators.model(), {}, SymbolValues::Choice::Example);
    Bindings operands;
    for (const Value* operand : readOperandsOf(call)) {
      if (hasContent(*operand)) continue;
      operands.emplace_back(operand, RandomInputs(operand->id()).datum(operand->type(), symbols, {}));
    }
    interpretCall(call, operands, operators);
    return absl::OkStatus();
  });
}

}  // namespace

absl::Status checkStillRuns(const Node& call, Operators& operators, const Node& old, Operators& operatorsOfOld) {
  if (!isWorthTrying(call, old)) return absl::OkStatus();
  const absl::Status outcome = tryToRun(call, operators);
  const bool isRejected = absl::IsInvalidArgument(outcome) && tryToRun(old, operatorsOfOld).ok();
  return isRejected ? outcome : absl::OkStatus();
}

}  // namespace graphmatch
