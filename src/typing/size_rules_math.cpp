#include <algorithm>

#include "base/failure.h"
#include "dialect/broadcast.h"
#include "ir/waiting.h"
#include "typing/size_rules.h"

namespace graphmatch::typing {

Size placesOfWindow(const Size& size, const Size& kernel, int64_t stride, int64_t dilation) {
  if (stride < 1 || dilation < 1) fail("a stride or a dilation must be positive, not ", std::min(stride, dilation));
  const Size span = (kernel - 1) * dilation + 1;
  if (size.number() && span.number() && !size.isAtLeast(span)) failAsUnknown();
  return quotient(size - span + stride, stride);
}

std::vector<Sizes> broadcastOperands(const TypedCall& call) {
  Sizes whole;
  for (const Value* operand : readOperandsOf(call.node())) {
    Broadcast both = broadcastTogether(whole, TypedCall::sizesOf(*operand));
    if (both.clash) fail("the sizes ", both.clash->first, " and ", both.clash->second, " do not broadcast");
    whole = std::move(both.sizes);
  }
  return {whole};
}

std::vector<Sizes> resizing(const TypedCall& call) {
  const Sizes x = call.sizes(0, 4);
  const Sizes size = call.content("size");
  if (size.size() != 2) fail("size must be two numbers");
  return {{x[0], size[0], size[1], x[3]}};
}

std::vector<Sizes> batchMatmul(const TypedCall& call) {
  Sizes lhs = call.sizes(0);
  Sizes rhs = call.sizes(1);
  if (lhs.size() < 2 || rhs.size() < 2) fail("it multiplies matrices");
  if (call.number("adj_x") != 0) std::swap(lhs[lhs.size() - 2], lhs.back());
  if (call.number("adj_y") != 0) std::swap(rhs[rhs.size() - 2], rhs.back());
  unify(lhs.back(), rhs[rhs.size() - 2]);
  Broadcast batch = broadcastTogether(std::span(lhs).first(lhs.size() - 2), std::span(rhs).first(rhs.size() - 2));
  if (batch.clash) fail("the batches do not broadcast");
  batch.sizes.insert(batch.sizes.end(), {lhs[lhs.size() - 2], rhs.back()});
  return {batch.sizes};
}

// An axis may be named twice.
std::vector<Sizes> reduction(const TypedCall& call) {
  const Sizes x = call.sizes(0);
  if (x.empty()) return {x};
  std::vector<bool> isReduced(x.size());
  for (const int64_t axis : call.numbers(1)) isReduced[compute::axisIn(axis, x.size())] = true;
  const bool keepsAxes = call.number("keep_dims", 0) != 0;
  Sizes sizes;
  for (size_t axis = 0; axis < x.size(); ++axis) {
    if (!isReduced[axis] || keepsAxes) sizes.push_back(isReduced[axis] ? Size(1) : x[axis]);
  }
  return {sizes};
}

std::vector<Sizes> topK(const TypedCall& call) {
  Sizes x = call.sizes(0);
  const Sizes k = call.content("k");
  if (x.empty() || k.size() != 1) fail("it takes one k of the last axis");
  x.back() = k[0];
  return {x};
}

}  // namespace graphmatch::typing
