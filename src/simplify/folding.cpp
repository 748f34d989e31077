#include <algorithm>
#include <cmath>

#include <absl/container/flat_hash_map.h>

#include "base/failure.h"
#include "graphmatch/base/limits.h"
#include "ir/contents.h"
#include "ir/waiting.h"
#include "simplify/constant_calls.h"
#include "simplify/passes.h"

namespace graphmatch {
namespace {

/// Whether `node` is a pure call that gives tensors, and has only constant operands.
bool isConstantCall(const Node& node, Workbench& bench) {
  const auto isConstant = [&](const Value* operand) { return bench.facts().constant(operand) != nullptr; };
  const auto cannotBeWeight = [](const Value* result) {
    const bool isAwaited = result->type().kind == Type::Kind::None && result->useCount() > 0;
    return isAwaited || result->type().isScalar() || result->type().kind == Type::Kind::Other;
  };
  if (!waitsOf(node).empty() || !std::all_of(node.operands().begin(), node.operands().end(), isConstant)) return false;
  if (std::any_of(node.results().begin(), node.results().end(), cannotBeWeight)) return false;
  // A copy may be there to give an output its name.
  if (node.op() == bench.semantics().traits().copyOperator && isGraphOutput(node.results().front())) return false;
  return !node.hasSubgraphs() && !bench.operators().functionOf(node) && bench.operators().effectsOf(node).pure();
}

/// The bytes that the file stores for the constants that only `node` reads.
uint64_t bytesFreedBy(const Node& node, GraphFacts& facts) {
  absl::flat_hash_map<const Value*, size_t> uses;
  for (const Value* operand : node.operands()) ++uses[operand];
  uint64_t bytes = 0;
  for (const auto& [operand, count] : uses) {
    const Tensor& content = *facts.constant(operand);
    if (operand->useCount() == count) bytes += isExpanded(content) ? content.storage->size() : content.byteSize();
  }
  return bytes;
}

/// The bytes of a tensor of `type`, or 0 if its sizes are not all static.
double bytesOf(const Type& type) {
  double bytes = bitsOf(type.dtype) / 8.0;
  for (const Dim& size : type.shape.value_or(Shape(1))) bytes *= size.isStatic() ? static_cast<double>(size.size()) : 0;
  return bytes;
}

void checkGrowth(double bytes, const Node& node, GraphFacts& facts) {
  if (bytes > static_cast<double>(bytesFreedBy(node, facts) + limits::kFoldGrowth))
    fail("its results would grow the weights by more than ", limits::kFoldGrowth >> 20, " MB");
}

/// A weight is stored in a narrow dtype to save space, and a back end may compute in that.
void checkNotWidened(const Node& node, DType dtype, GraphFacts& facts) {
  if (node.operands().empty() || !isFloating(dtype)) return;
  const auto isSmaller = [&](const Value* a, const Value* b) {
    return facts.constant(a)->elementCount() < facts.constant(b)->elementCount();
  };
  const Tensor& largest = *facts.constant(*std::max_element(node.operands().begin(), node.operands().end(), isSmaller));
  if (largest.elementCount() > 1 && largest.dtype != DType::Bool && bitsOf(largest.dtype) < bitsOf(dtype))
    fail("it widens a weight of ", nameOf(largest.dtype));
}

/// It says no for a large tensor, which is not read.
bool hasInfinity(const Tensor& tensor) {
  constexpr int64_t kMostElements = 1 << 16;
  if (!isFloating(tensor.dtype) || tensor.elementCount() > kMostElements) return false;
  const std::vector<double> numbers = orFail(tensor.toDoubles());
  return std::any_of(numbers.begin(), numbers.end(), [](double number) { return std::isinf(number); });
}

/// Runtimes often keep such a result in single precision, where the next call may bring it back into range.
void checkNoOverflow(const Node& node, const Tensor& result, GraphFacts& facts) {
  const auto isFiniteHalf = [&](const Value* operand) {
    return facts.constant(operand)->dtype == DType::F16 && !hasInfinity(*facts.constant(operand));
  };
  if (result.dtype != DType::F16 || node.operands().empty()) return;
  if (std::all_of(node.operands().begin(), node.operands().end(), isFiniteHalf) && hasInfinity(result))
    fail("it overflows in f16");
}

void checkBeforeComputing(const Node& node, Workbench& bench) {
  GraphFacts& facts = bench.facts();
  if (bench.semantics().quantises(node)) fail("it is a step of quantisation");
  for (const Value* operand : node.operands()) {
    if (operand->type().quantisation) fail("its operand is quantised");
  }
  const Signature* signature = bench.operators().signatureOf(node);
  if (signature && signature->readsStorage) fail("it reads the storage behind its operand");
  double bytes = 0;
  for (const Value* result : node.results()) {
    if (facts.isWritten(result)) fail("its result is written to");
    if (bench.semantics().traits().hasMutableTensors && facts.reachesOutput(result))
      fail("the caller could write to its result");
    if (!result->type().layout.empty()) fail("its result is sparse");
    checkNotWidened(node, result->type().dtype, facts);
    bytes += bytesOf(result->type());
  }
  checkGrowth(bytes, node, facts);
  bench.foldingAllowance().checkSomeIsLeft();
}

void fold(Node& node, Workbench& bench, Drafter& drafter) {
  checkBeforeComputing(node, bench);
  const std::vector<Tensor> contents = resultsOfConstantCall(node, bench.facts());
  double bytes = 0;
  for (Value* result : node.results()) {
    const Tensor& content = contents[result->index()];
    if (result->useCount() == 0) continue;
    checkNotWidened(node, content.dtype, bench.facts());
    checkNoOverflow(node, content, bench.facts());
    bytes += static_cast<double>(content.byteSize());
    bench.foldingAllowance().spendOn(content);
    orFail(drafter.replaceByWeight(*result, content));
  }
  checkGrowth(bytes, node, bench.facts());
}

/// Only the main graph is sure to have a place for weights, so elsewhere a constant stays a call.
void turnIntoWeight(Value& constant, Workbench& bench) {
  const bool isInMainGraph = &bench.graph() == &bench.graph().model().graph();
  const Term* given = constant.producer()->arguments().empty() ? nullptr : &constant.producer()->arguments()[0].term;
  const bool isDense = given && !given->is(Term::Kind::Opaque);
  if (!isInMainGraph || !isDense || !constant.constant()->storage || isGraphOutput(&constant)) return;
  if (!waitsOf(*constant.producer()).empty()) return;
  bench.edit({constant.producer()}, [&](Splice& /*splice*/, Drafter& drafter) {
    orFail(drafter.replaceByWeight(constant, *constant.constant()));
  });
}

}  // namespace

void foldConstants(Workbench& bench) {
  for (Node* node : bench.graph().nodes()) {
    if (node->results().empty()) continue;
    if (node->result()->constant()) {
      turnIntoWeight(*node->result(), bench);
    } else if (isConstantCall(*node, bench)) {
      bench.edit({node}, [&](Splice& /*splice*/, Drafter& drafter) { fold(*node, bench, drafter); });
    }
  }
}

}  // namespace graphmatch
