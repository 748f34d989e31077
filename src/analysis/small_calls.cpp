#include "analysis/small_calls.h"

#include <algorithm>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/call.h"
#include "compute/tensors.h"
#include "compute/views.h"

namespace graphmatch {
namespace {

constexpr int64_t kMostSmallElements = 64;
constexpr uint64_t kMostSmallBytes = 1 << 16;

class ConstantMachine final : public compute::Machine {
 public:
  ConstantMachine(ConstantOf constantOf, Operators& operators) : constantOf_(constantOf), operators_(operators) {}

  compute::Datum valueOf(const Value& operand) override {
    if (const Tensor* content = constantOf_(&operand)) return compute::arrayOf(*content);
    // A further operand of a cast only lends its dtype.
    return compute::Array::zeros(operand.type().dtype, {});
  }

  compute::Data run(const Graph& /*graph*/, const compute::Data& /*inputs*/) override { fail("a graph is not small"); }
  Operators& operators() override { return operators_; }

 private:
  ConstantOf constantOf_;
  Operators& operators_;
};

}  // namespace

std::optional<Tensor> evaluateSmallCall(const Node& node, ConstantOf constantOf, Operators& operators) {
  const Signature* signature = operators.signatureOf(node);
  const size_t needed =
      signature && signature->cast ? std::min<size_t>(node.operands().size(), 1) : node.operands().size();
  for (const Value* operand : node.operands().first(needed)) {
    const Tensor* content = constantOf(operand);
    if (!content || content->elementCount() > kMostSmallElements) return std::nullopt;
  }
  const absl::StatusOr<Tensor> content = guarded([&]() -> absl::StatusOr<Tensor> {
    const compute::Budget budget(kMostSmallBytes, UINT64_MAX, 0);
    ConstantMachine machine(constantOf, operators);
    return compute::tensorOf(operators.evaluate(node, node.arguments(), machine).asArray());
  });
  const bool isAsRecorded = content.ok() && content->dtype == node.result()->type().dtype;
  if (!isAsRecorded || content->elementCount() > kMostSmallElements) return std::nullopt;
  return *content;
}

}  // namespace graphmatch
