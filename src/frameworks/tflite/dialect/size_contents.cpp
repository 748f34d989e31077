// What the small integer tensors hold that a graph computes from its sizes.
#include <algorithm>

#include "base/failure.h"
#include "base/word_list.h"
#include "frameworks/tflite/dialect/typed_call.h"

namespace graphmatch::tflite {
namespace {

Sizes vectorIn(const TypedCall& call, std::string_view name) {
  call.sizes(name, 1);
  return call.content(name);
}

Sizes elementsAt(const Sizes& all, const compute::Stretch& stretch) {
  if (stretch.start < 0 || stretch.count > std::ssize(all) - stretch.start) failAsUnknown();
  return {all.begin() + stretch.start, all.begin() + stretch.start + stretch.count};
}

Sizes sliceWithStrides(const TypedCall& call) {
  const Sizes all = vectorIn(call, "input");
  if (call.number("strides") != 1 || call.number("ellipsis_mask") != 0 || call.number("new_axis_mask") != 0 ||
      call.number("offset") != 0)
    failAsUnknown();
  const auto has = [&](std::string_view mask) { return (call.number(mask) & 1) != 0; };
  const int64_t begin = has("begin_mask") ? 0 : call.number("begin");
  if (has("shrink_axis_mask")) return {all[compute::indexIn(begin, std::ssize(all))]};
  return elementsAt(all,
                    compute::stretchOf(begin, has("end_mask") ? INT32_MAX : call.number("end"), 1, std::ssize(all)));
}

Sizes plainSlice(const TypedCall& call) {
  const Sizes all = vectorIn(call, "input");
  const int64_t begin = call.number("begin");
  const int64_t size = call.number("size");
  if (begin < 0 || begin > std::ssize(all)) failAsUnknown();
  return elementsAt(all, {begin, size < 0 ? std::ssize(all) - begin : size});
}

Sizes picked(const TypedCall& call) {
  const Sizes all = vectorIn(call, "input");
  Sizes elements;
  for (const int64_t index : call.numbers("indices")) elements.push_back(elementsAt(all, {index, 1})[0]);
  return elements;
}

Sizes joined(const TypedCall& call) {
  if (call.number("axis") != 0 && TypedCall::sizesOf(*call.node().result()).size() > 1) failAsUnknown();
  Sizes elements;
  for (const Value* operand : call.node().operands()) {
    for (const Size& size : call.contentOf(*operand)) elements.push_back(size);
  }
  return elements;
}

Size combined(std::string_view op, const Size& a, const Size& b) {
  if (op == "ADD") return a + b;
  if (op == "SUB") return a - b;
  if (op == "MUL") return a * b;
  return a.isAtLeast(0) && b.isAtLeast(1) ? quotient(a, b) : Size();
}

Sizes arithmetic(const TypedCall& call) {
  const Sizes a = call.content("lhs");
  const Sizes b = call.content("rhs");
  if (a.empty() || b.empty() || (call.sizes("lhs").size() > 1 || call.sizes("rhs").size() > 1)) failAsUnknown();
  Sizes elements;
  for (size_t i = 0; i < std::max(a.size(), b.size()); ++i)
    elements.push_back(combined(call.node().op(), a[i % a.size()], b[i % b.size()]));
  return elements;
}

}  // namespace

Sizes contentOfResult(const TypedCall& call) {
  const std::string_view op = call.node().op();
  if (call.has("fused_activation_function") && call.text("fused_activation_function") != "NONE") failAsUnknown();
  if (op == "SHAPE") return call.sizes("input");
  if (op == "RANK") return {std::ssize(call.sizes("input"))};
  if (isAmong(op, "CAST EXPAND_DIMS RESHAPE SQUEEZE")) return call.content("input");
  if (isAmong(op, "CONCATENATION PACK")) return joined(call);
  if (isAmong(op, "ADD DIV FLOOR_DIV MUL SUB")) return arithmetic(call);
  if (op == "STRIDED_SLICE") return sliceWithStrides(call);
  if (op == "SLICE") return plainSlice(call);
  if (op == "GATHER") return picked(call);
  if (op == "REDUCE_PROD" && call.numbers("axis").size() == 1) return {productOf(vectorIn(call, "input"))};
  failAsUnknown();
}

}  // namespace graphmatch::tflite
