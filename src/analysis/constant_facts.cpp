// The part of GraphFacts that tells which values are constant.
#include <algorithm>
#include <cmath>

#include "analysis/graph_facts.h"
#include "base/word_list.h"

namespace graphmatch {
namespace {

// These keep each question O(1). Past one, a value does not count as constant.
constexpr int kLongestCopyChain = 256;
constexpr int64_t kLargestComputed = 64;

bool isCast(const Node& node) {
  return node.op() == "Cast" || node.op() == "CastLike" || isAmong(atenBaseName(node.op()), "to _to_copy");
}

/// Whether the result of `node` has the content and the type of its first operand.
bool copiesOperand(const Node& node) {
  if (node.operands().empty() || node.results().size() != 1) return false;
  const std::string_view base = atenBaseName(node.op());
  if (node.op() == "Identity" || isAmong(base, "lift_fresh_copy lift_fresh detach detach_ alias clone contiguous")) {
    return true;
  }
  const DType dtype = node.result()->type().dtype;
  return isCast(node) && dtype != DType::Unknown && dtype == node.operands()[0]->type().dtype;
}

}  // namespace

const Tensor* GraphFacts::filled(const Node& node) {
  const std::string_view base = atenBaseName(node.op());
  if (!isAmong(base, "full scalar_tensor") || !node.operands().empty() || node.results().size() != 1) return nullptr;
  if (const auto known = computed_.find(&node); known != computed_.end()) return known->second.get();
  const Term* fill = operators_.argumentOf(node, base == "full" ? "fill_value" : "s");
  const Type& type = node.result()->type();
  if (!fill || !fill->isNumber() || !type.shape) return nullptr;
  std::vector<int64_t> dims;
  int64_t count = 1;
  for (const Dim& dim : *type.shape) {
    if (!dim.isStatic() || dim.size() < 0 || dim.size() > kLargestComputed ||
        (count *= dim.size()) > kLargestComputed) {
      return nullptr;
    }
    dims.push_back(dim.size());
  }
  const absl::StatusOr<Tensor> tensor =
      fill->is(Term::Kind::Int) ? Tensor::fromInts(type.dtype, dims, std::vector<int64_t>(count, fill->asInt()))
                                : Tensor::fromDoubles(type.dtype, dims, std::vector<double>(count, fill->asFloat()));
  return tensor.ok() ? (computed_[&node] = std::make_unique<Tensor>(*tensor)).get() : nullptr;
}

const Tensor* GraphFacts::converted(const Node& node) {
  if (!isCast(node) || node.operands().empty() || node.results().size() != 1) return nullptr;
  if (const auto known = computed_.find(&node); known != computed_.end()) return known->second.get();
  const Tensor* source = node.operands()[0]->constant();
  const DType dtype = node.result()->type().dtype;
  if (!source || source->elementCount() > kLargestComputed || !isFloating(dtype) || isWritten(node.operands()[0]))
    return nullptr;
  const absl::StatusOr<Tensor> tensor =
      Tensor::fromDoubles(dtype, source->dims, source->toDoubles().value_or(std::vector<double>()));
  return tensor.ok() ? (computed_[&node] = std::make_unique<Tensor>(*tensor)).get() : nullptr;
}

const Tensor* GraphFacts::constant(const Value* value) {
  const Node& node = *value->producer();
  const bool isRoot = (node.op() == "Sqrt" || atenBaseName(node.op()) == "sqrt") && node.operands().size() == 1;
  if (!isRoot) return copied(value);
  const Tensor* source = copied(node.operands()[0]);
  const DType dtype = value->type().dtype;
  if (!source || source->elementCount() > kLargestComputed || !isFloating(dtype) || isWritten(value)) return nullptr;
  if (const auto known = computed_.find(&node); known != computed_.end()) return known->second.get();
  std::vector<double> numbers = source->toDoubles().value_or(std::vector<double>());
  for (double& number : numbers) number = std::sqrt(number);
  const absl::StatusOr<Tensor> tensor = Tensor::fromDoubles(dtype, source->dims, numbers);
  return tensor.ok() ? (computed_[&node] = std::make_unique<Tensor>(*tensor)).get() : nullptr;
}

const Tensor* GraphFacts::copied(const Value* value) {
  std::vector<const Value*> chain;
  const Tensor* tensor = value->constant();
  for (; !tensor && std::ssize(chain) < kLongestCopyChain && copiesOperand(*value->producer());
       tensor = value->constant()) {
    chain.push_back(value);
    value = value->producer()->operands()[0];
  }
  if (!tensor) tensor = filled(*value->producer());
  if (!tensor) tensor = converted(*value->producer());
  if (!tensor || isWritten(value)) return nullptr;
  return std::none_of(chain.begin(), chain.end(), [&](const Value* copy) { return isWritten(copy); }) ? tensor
                                                                                                      : nullptr;
}

}  // namespace graphmatch
