#include "typing/size_contents.h"

#include <algorithm>

#include "base/failure.h"

namespace graphmatch::typing::contents {
namespace {

Sizes vectorIn(const TypedCall& call) {
  call.sizes(0, 1);
  return call.content(0);
}

Sizes elementsAt(const Sizes& all, const compute::Stretch& stretch) {
  if (stretch.start < 0 || stretch.count > std::ssize(all) - stretch.start) failAsUnknown();
  return {all.begin() + stretch.start, all.begin() + stretch.start + stretch.count};
}

Sizes combined(const TypedCall& call, Size (*combine)(const Size&, const Size&)) {
  const Sizes a = call.content(0);
  const Sizes b = call.content(1);
  if (a.empty() || b.empty() || (call.sizes(0).size() > 1 || call.sizes(1).size() > 1)) failAsUnknown();
  Sizes elements;
  for (size_t i = 0; i < std::max(a.size(), b.size()); ++i)
    elements.push_back(combine(a[i % a.size()], b[i % b.size()]));
  return elements;
}

Size sumOf(const Size& a, const Size& b) { return a + b; }
Size differenceOf(const Size& a, const Size& b) { return a - b; }
Size productOfTwo(const Size& a, const Size& b) { return a * b; }
Size quotientOf(const Size& a, const Size& b) { return a.isAtLeast(0) && b.isAtLeast(1) ? quotient(a, b) : Size(); }

}  // namespace

Sizes sliceWithStrides(const TypedCall& call) {
  const Sizes all = vectorIn(call);
  if (call.number("strides") != 1 || call.number("ellipsis_mask") != 0 || call.number("new_axis_mask") != 0 ||
      call.number("offset", 0) != 0)
    failAsUnknown();
  const auto has = [&](std::string_view mask) { return (call.number(mask) & 1) != 0; };
  const int64_t begin = has("begin_mask") ? 0 : call.number("begin");
  if (has("shrink_axis_mask")) return {all[compute::indexIn(begin, std::ssize(all))]};
  return elementsAt(all,
                    compute::stretchOf(begin, has("end_mask") ? INT32_MAX : call.number("end"), 1, std::ssize(all)));
}

Sizes plainSlice(const TypedCall& call) {
  const Sizes all = vectorIn(call);
  const int64_t begin = call.number("begin");
  const int64_t size = call.number("size");
  if (begin < 0 || begin > std::ssize(all)) failAsUnknown();
  return elementsAt(all, {begin, size < 0 ? std::ssize(all) - begin : size});
}

Sizes picked(const TypedCall& call) {
  const Sizes all = vectorIn(call);
  Sizes elements;
  for (const int64_t index : call.numbers("indices")) elements.push_back(elementsAt(all, {index, 1})[0]);
  return elements;
}

Sizes joined(const TypedCall& call) {
  if (call.number("axis") != 0 && TypedCall::sizesOf(*call.node().result()).size() > 1) failAsUnknown();
  Sizes elements;
  for (const Value* operand : call.operands("values")) {
    for (const Size& size : call.contentOf(*operand)) elements.push_back(size);
  }
  return elements;
}

Sizes added(const TypedCall& call) { return combined(call, sumOf); }
Sizes subtracted(const TypedCall& call) { return combined(call, differenceOf); }
Sizes multiplied(const TypedCall& call) { return combined(call, productOfTwo); }
Sizes divided(const TypedCall& call) { return combined(call, quotientOf); }

Sizes productOfAll(const TypedCall& call) {
  if (call.numbers(1).size() != 1) failAsUnknown();
  return {productOf(vectorIn(call))};
}

}  // namespace graphmatch::typing::contents
