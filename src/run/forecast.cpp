#include "run/forecast.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include <absl/container/flat_hash_map.h>

#include "base/failure.h"
#include "compute/budget.h"
#include "compute/rehearsal.h"
#include "graphmatch/base/limits.h"
#include "ir/waiting.h"
#include "run/program.h"

namespace graphmatch {
namespace {

using compute::Rehearsal;

/// Walks through a program as a run would, and charges the budget with what is certain to be needed.
class Forecast {
 public:
  Forecast(SymbolValues symbols, Operators& operators) : symbols_(std::move(symbols)), operators_(operators) {}

  void follow(const Program& program) {
    for (const Value* input : inputsOf(program)) {
      if (!isStored(*input)) inContext([&] { return cat("the input ", quote(input->name())); }, [&] { admit(*input); });
    }
    for (const Value* result : program.results) ++usesLeft_[result];
    for (const Node* node : program.nodes) {
      for (const Value* operand : node->operands()) ++usesLeft_[operand];
    }
    for (const Node* node : program.nodes)
      inContext([&] { return placeInRun(*node, operators_); }, [&] { step(*node); });
  }

 private:
  static bool isStored(const Value& value) { return value.isWeight() || value.constant(); }

  std::optional<compute::Dims> dimsOf(const Value& value) const {
    if (isStored(value) && value.stored().tensor) return value.stored().tensor->dims;
    if (!value.type().isTensor() || !value.type().shape) return std::nullopt;
    return symbols_.knownSizes(*value.type().shape);
  }

  /// 0 if it is unknown.
  int64_t elementsOf(const Value& value) const {
    const std::optional<compute::Dims> dims = dimsOf(value);
    return dims ? compute::countOf(*dims) : 0;
  }

  bool isLarge(const Value& value) const { return elementsOf(value) > Rehearsal::kMostCells; }

  void hold(const Value& value) {
    if (!isLarge(value) || held_.contains(&value)) return;
    held_[&value] = std::make_unique<compute::Reservation>(elementsOf(value) * sizeof(compute::Cell));
  }

  void admit(const Value& input) {
    if (!input.type().shape) return;
    symbols_.choose(*input.type().shape);
    hold(input);
  }

  void step(const Node& node) {
    const std::optional<Bindings> operands = isWorthRehearsing(node) ? layoutsFor(node) : std::nullopt;
    if (operands) {
      rehearse(node, *operands);
    } else {
      compute::Budget::spendSteps(compute::kStepsPerCall * callsMadeBy(node, 0));
    }
    for (const Value* operand : node.operands()) {
      size_t& usesLeft = usesLeft_[operand];
      --usesLeft;
      if (usesLeft == 0) held_.erase(operand);
    }
  }

  bool isWorthRehearsing(const Node& node) const {
    const auto hasManyElements = [&](const Value* value) { return isLarge(*value); };
    if (std::ranges::none_of(node.operands(), hasManyElements) && std::ranges::none_of(node.results(), hasManyElements))
      return false;
    if (node.hasSubgraphs() || operators_.functionOf(node)) return false;
    // Whether such a call makes a view or a copy depends on strides, which are not known here.
    const Effects effects = operators_.effectsOf(node);
    return effects.aliased.empty() || !effects.written.empty();
  }

  /// The operands of `node` as arrays without cells, but for small constants, which the interpreter loads by itself.
  /// Nothing if one is unknown.
  std::optional<Bindings> layoutsFor(const Node& node) const {
    Bindings layouts;
    for (const Value* operand : readOperandsOf(node)) {
      if (isStored(*operand) && !isLarge(*operand)) continue;
      const std::optional<compute::Dims> dims = dimsOf(*operand);
      if (!dims || operand->type().dtype == DType::Unknown) return std::nullopt;
      compute::Array layout = compute::Array::layout(*dims);
      layout.dtype = operand->type().dtype;
      layouts.emplace_back(operand, std::move(layout));
    }
    return layouts;
  }

  void rehearse(const Node& node, const Bindings& operands) {
    for (const Value* operand : readOperandsOf(node)) {
      const Tensor* content = isStored(*operand) ? operand->stored().tensor : nullptr;
      if (content && content->storage && content->strides.empty()) hold(*operand);
    }
    const Rehearsal rehearsal;
    const absl::Status outcome = guarded([&] {
      interpretCall(node, operands, operators_);
      return absl::OkStatus();
    });
    if (absl::IsResourceExhausted(outcome)) failWith(outcome);

    // A kernel that has asked for an array of the size of its result gives no view.
    if (node.results().size() != 1 || !operators_.effectsOf(node).aliased.empty()) return;
    const Value& result = *node.result();
    if (usesLeft_[&result] > 0 && rehearsal.mostWithheld() >= elementsOf(result)) hold(result);
  }

  /// 1, and the calls that the body or the function of `node` makes each time.
  double callsMadeBy(const Node& node, int depth) {
    const Graph* graph = node.body() ? node.body() : operators_.functionOf(node);
    if (!graph || depth > limits::kGraphNesting) return 1;
    // A function that leads back to itself finds this first count.
    const auto [known, isNew] = callsIn_.emplace(graph, 0);
    if (!isNew) return 1 + known->second;
    double calls = 0;
    for (const Node* inner : graph->nodes()) calls += callsMadeBy(*inner, depth + 1);
    callsIn_[graph] = calls;
    return 1 + calls;
  }

  SymbolValues symbols_;
  Operators& operators_;
  absl::flat_hash_map<const Value*, size_t> usesLeft_;
  absl::flat_hash_map<const Value*, std::unique_ptr<compute::Reservation>> held_;
  absl::flat_hash_map<const Graph*, double> callsIn_;
};

}  // namespace

void checkRunFitsLimits(const Program& program, SymbolValues symbols, Operators& operators, const RunLimits& limits) {
  const compute::Budget budget(limits.bytes, limits.steps, limits.iterations);
  const absl::Status status = guarded([&] {
    Forecast(std::move(symbols), operators).follow(program);
    return absl::OkStatus();
  });
  // Any other fault is for the run to find and to explain.
  if (absl::IsResourceExhausted(status)) failWith(status);
}

void checkRunFitsLimitsByInference(const Program& program, SymbolValues symbols, const Model& model,
                                   const RunLimits& limits) {
  const std::unique_ptr<Model> typed = model.clone();
  Operators operators(*typed);
  const absl::Status inference = guarded([&] {
    operators.semantics().refineTypes(*typed);
    return absl::OkStatus();
  });
  if (!inference.ok()) return;
  Program inTyped;
  for (const Node* node : program.nodes) inTyped.nodes.push_back(typed->nodeWithId(node->id()));
  for (const Value* result : program.results) inTyped.results.push_back(typed->valueWithId(result->id()));
  checkRunFitsLimits(inTyped, std::move(symbols), operators, limits);
}

}  // namespace graphmatch
