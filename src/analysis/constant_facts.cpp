// The part of GraphFacts that tells which values are constant.
#include "analysis/graph_facts.h"
#include "analysis/small_calls.h"

namespace graphmatch {
namespace {

// These keep each question O(1). Past one, a value does not count as constant.
constexpr int kLongestCopyChain = 256;
constexpr int kDeepestComputation = 2;

/// Whether the result of `node` has the content and the type of its first operand.
bool copiesOperand(const Node& node, Operators& operators) {
  if (node.operands().empty() || node.results().size() != 1) return false;
  if (operators.semantics().mayBeFed(*node.result())) return false;
  const Signature* signature = operators.signatureOf(node);
  if (!signature) return node.op() == operators.traits().copyOperator;
  const DType dtype = node.result()->type().dtype;
  return signature->copy || (signature->cast && dtype != DType::Unknown && dtype == node.operands()[0]->type().dtype);
}

}  // namespace

const Tensor* GraphFacts::constant(const Value* value) { return constantWithin(value, kDeepestComputation); }

const Tensor* GraphFacts::constantWithin(const Value* value, int depth) {
  const Value* source = value;
  for (int step = 0; !source->constant() && copiesOperand(*source->producer(), operators_); ++step) {
    if (step == kLongestCopyChain) return nullptr;
    source = source->producer()->operands()[0];
  }
  const Tensor* content = source->constant() ? source->constant() : computed(*source->producer(), depth);
  if (!content || isWritten(source)) return nullptr;
  for (const Value* copy = value; copy != source; copy = copy->producer()->operands()[0]) {
    if (isWritten(copy)) return nullptr;
  }
  return content;
}

const Tensor* GraphFacts::computed(const Node& node, int depth) {
  if (!node.isCall() || node.results().size() != 1 || (depth == 0 && !node.operands().empty())) return nullptr;
  if (const auto known = computed_.find(&node); known != computed_.end()) return known->second.get();
  const Signature* signature = operators_.signatureOf(node);
  const bool castsToFloat = signature && signature->cast && isFloating(node.result()->type().dtype);
  if (!castsToFloat && !operators_.semantics().disguisesConstant(node)) return nullptr;
  if (operators_.semantics().mayBeFed(*node.result())) return nullptr;
  const auto constantOf = [&](const Value* operand) { return constantWithin(operand, depth - 1); };
  std::optional<Tensor> content = evaluateSmallCall(node, constantOf, operators_);
  if (!content) return nullptr;
  return computed_.emplace(&node, std::make_unique<Tensor>(*std::move(content))).first->second.get();
}

}  // namespace graphmatch
