#include "ops/aten_layout.h"

#include <algorithm>
#include <numeric>

#include <absl/container/flat_hash_set.h>

#include "ops/word_list.h"

namespace graphmatch {
namespace {

constexpr std::string_view kRowMajorResults =
    "contiguous linear matmul mm bmm addmm baddbmm layer_norm native_layer_norm softmax _softmax log_softmax "
    "_log_softmax embedding repeat";
constexpr std::string_view kStrideDependent =
    "view view_as _unsafe_view view_as_complex as_strided as_strided_ as_strided_scatter sym_stride";

constexpr std::string_view kViewsIfPossible = "reshape reshape_as flatten ravel contiguous";
constexpr size_t kWidestSearch = 4096;
constexpr int kLongestViewChain = 16;

bool isRowMajor(const Type& type) {
  const std::vector<size_t> order = memoryOrder(type);
  return std::is_sorted(order.begin(), order.end());
}

/// Dense strides for `shape`, with the axes of `order` nested in that order; absent unless the sizes are static.
std::optional<Shape> denseStrides(const Shape& shape, const std::vector<size_t>& order) {
  Shape strides(shape.size(), 1);
  int64_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    strides[*axis] = stride;
    const bool last = axis + 1 == order.rend();
    if (!last && (!shape[*axis].isStatic() || __builtin_mul_overflow(stride, shape[*axis].size(), &stride)))
      return std::nullopt;
  }
  return strides;
}

bool makesRowMajor(const Node& node, Operators& operators) {
  const Term* format = operators.argumentOf(node, "memory_format");
  if (format && !format->isNone()) return format->text() == "contiguous_format";
  return isAmong(atenBaseName(node.op()), kRowMajorResults);
}

}  // namespace

std::vector<size_t> memoryOrder(const Type& type) {
  std::vector<size_t> order(type.shape ? type.shape->size() : 0);
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](size_t axis) { return (*type.shape)[axis] == Dim(1); });
  if (!type.shape || !type.strides || type.strides->size() != type.shape->size()) return order;
  const auto stride = [&](size_t axis) { return (*type.strides)[axis].hint().value_or(0); };
  if (std::any_of(order.begin(), order.end(), [&](size_t axis) { return stride(axis) == 0; })) return order;
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return stride(a) > stride(b); });
  return order;
}

Shape stridesOf(const Type& type) {
  if (type.strides || !type.shape) return type.strides.value_or(Shape());
  std::vector<size_t> order(type.shape->size());
  std::iota(order.begin(), order.end(), 0);
  return denseStrides(*type.shape, order).value_or(Shape());
}

bool isContiguous(const Type& type) {
  if (!type.strides || !type.shape || type.strides->size() != type.shape->size()) return true;
  int64_t expected = 1;
  for (size_t axis = type.shape->size(); axis-- > 0;) {
    const std::optional<int64_t> size = (*type.shape)[axis].hint();
    if (size != 1 && (*type.strides)[axis].hint() != expected) return false;
    if (!size || __builtin_mul_overflow(expected, *size, &expected)) break;
  }
  return true;
}

bool sameStrides(const Type& a, const Type& b) {
  const std::vector<size_t> order = memoryOrder(a);
  if (order != memoryOrder(b)) return false;
  if (!a.shape || !a.strides || !b.strides || a.strides->size() != a.shape->size() ||
      b.strides->size() != a.shape->size())
    return true;
  return std::all_of(order.begin(), order.end(), [&](size_t axis) { return (*a.strides)[axis] == (*b.strides)[axis]; });
}

std::optional<Shape> predictStrides(const Node& node, const Shape& shape, Operators& operators) {
  if (makesRowMajor(node, operators)) return std::nullopt;
  // Most operators, elementwise ones and convolutions among them, lay their result out like their first full operand.
  for (const Value* operand : node.operands()) {
    const Type& type = operand->type();
    if (!type.shape || type.shape->size() != shape.size()) continue;
    const std::vector<size_t> order = memoryOrder(type);
    if (order.size() < memoryOrder(Type::tensor(type.dtype, shape)).size()) continue;
    if (isRowMajor(type)) return std::nullopt;
    const std::optional<Shape> strides = denseStrides(shape, order);
    return strides || type.shape != shape ? strides : type.strides;
  }
  return std::nullopt;
}

bool hasUnreliableStrides(const Value* value, Operators& operators) {
  for (int step = 0; step < kLongestViewChain; ++step) {
    const Node& producer = *value->producer();
    if (producer.op().find("scaled_dot_product") != std::string_view::npos) return true;
    // Some releases and devices keep the layout of its input, and others do not.
    if (atenBaseName(producer.op()) == "rms_norm" && !producer.operands().empty())
      return !isRowMajor(producer.operands()[0]->type());
    const Effects effects = operators.effectsOf(producer);
    if (effects.aliased.size() != 1 || makesRowMajor(producer, operators)) return false;
    value = effects.aliased[0];
  }
  return true;
}

const Node* findStrideDependent(const Value* value, GraphFacts& facts) {
  // Whether these copy depends on the strides, and a later write shows whether they did.
  const auto showsCopying = [&](const Node& user) {
    return isAmong(atenBaseName(user.op()), kViewsIfPossible) && !user.results().empty() &&
           facts.writerBetween(user.result(), user.order(), UINT64_MAX,
                               [&](const Node* writer) { return facts.writesHarmlessly(*writer); });
  };
  absl::flat_hash_set<const Node*> seen;
  for (std::vector<const Value*> pending = {value}; !pending.empty();) {
    const Value* current = pending.back();
    pending.pop_back();
    for (const Use* use : current->uses()) {
      const Node& user = *use->user();
      if (!seen.insert(&user).second) continue;
      // The branches of a conditional must agree on the strides of their results.
      const bool opaque = user.isCall() ? user.hasSubgraphs() : user.graph().owner() != nullptr;
      if (opaque || showsCopying(user) || isAmong(atenBaseName(user.op()), kStrideDependent) ||
          seen.size() > kWidestSearch)
        return &user;
      if (!makesRowMajor(user, facts.operators()))
        pending.insert(pending.end(), user.results().begin(), user.results().end());
    }
  }
  return nullptr;
}

}  // namespace graphmatch
