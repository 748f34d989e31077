// Views that reorder, add or drop axes.
#include <algorithm>
#include <numeric>

#include "frameworks/torch/dialect/view_rules.h"

namespace graphmatch::aten {
namespace {

using Axes = std::vector<size_t>;

Views identity(Call& call) { return oneView(call.self()); }

// Views that reorder axes.

Axes allAxes(size_t rank) {
  Axes axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Views inOrder(const Geometry& source, const Axes& order) {
  Geometry result{.offset = source.offset};
  for (const size_t axis : order) insertAxis(result, result.rank(), source.sizes[axis], source.strides[axis]);
  return oneView(std::move(result));
}

Views swapped(const Geometry& source, std::optional<size_t> first, std::optional<size_t> second) {
  if (source.rank() == 0) return oneView(source);
  if (!first || !second) return std::nullopt;
  Axes order = allAxes(source.rank());
  std::swap(order[*first], order[*second]);
  return inOrder(source, order);
}

Views transpose(Call& call) {
  const bool isNumPy = call.name().starts_with("swapaxes");
  const size_t rank = call.self().rank();
  return swapped(call.self(), call.axis(isNumPy ? "axis0" : "dim0", rank), call.axis(isNumPy ? "axis1" : "dim1", rank));
}

Views transposeMatrices(Call& call) {
  const size_t rank = call.self().rank();
  return rank < 2 ? oneView(call.self()) : swapped(call.self(), rank - 2, rank - 1);
}

Views reverseAxes(Call& call) {
  Axes order = allAxes(call.self().rank());
  std::reverse(order.begin(), order.end());
  return inOrder(call.self(), order);
}

Views permute(Call& call) {
  const std::optional<Axes> order = call.axes("dims", call.self().rank());
  if (!order) return std::nullopt;
  if (order->size() != call.self().rank()) return call.reject("dims must list all ", call.self().rank(), " axes");
  return inOrder(call.self(), *order);
}

Views moveAxes(Call& call) {
  const size_t rank = call.self().rank();
  const std::optional<Axes> sources = call.axes("source", rank);
  const std::optional<Axes> destinations = call.axes("destination", rank);
  if (!sources || !destinations || sources->size() != destinations->size()) return std::nullopt;
  Axes staying = allAxes(rank);
  for (const size_t source : *sources) std::erase(staying, source);
  Axes order;
  auto nextStaying = staying.begin();
  for (size_t place = 0; place < rank; ++place) {
    const auto moved = std::find(destinations->begin(), destinations->end(), place);
    if (moved != destinations->end()) {
      order.push_back((*sources)[moved - destinations->begin()]);
    } else {
      order.push_back(*nextStaying);
      ++nextStaying;
    }
  }
  return inOrder(call.self(), order);
}

// Views that add or drop axes.

Views unsqueeze(Call& call) {
  Geometry result = call.self();
  const std::optional<size_t> axis = call.axis("dim", result.rank() + 1);
  if (!axis) return std::nullopt;
  insertAxis(result, *axis, 1, *axis == result.rank() ? 1 : result.sizes[*axis] * result.strides[*axis]);
  return oneView(std::move(result));
}

Views squeeze(Call& call) {
  Geometry result = call.self();
  if (result.rank() == 0) return oneView(std::move(result));
  std::optional<Axes> axes = call.argument("dim").isNone() ? allAxes(result.rank()) : call.axes("dim", result.rank());
  if (!axes) return std::nullopt;
  std::sort(axes->rbegin(), axes->rend());
  for (const size_t axis : *axes) {
    const Size size = result.sizes[axis];
    // An axis whose size may be 1 is dropped on some runs only, so the rank is unknown.
    if (!size.number() && !size.isAtLeast(2)) return std::nullopt;
    if (size.is(1)) eraseAxis(result, axis);
  }
  return oneView(std::move(result));
}

Views expand(Call& call) {
  const Geometry& source = call.self();
  const Sizes sizes = call.tensors().size() > 1 ? call.tensors()[1].sizes : call.sizes("size");
  if (sizes.size() < source.rank()) return call.reject("it cannot lower the rank");
  Geometry result = source;
  while (result.rank() < sizes.size()) insertAxis(result, 0, 1, 0);
  for (size_t axis = sizes.size(); axis-- > 0;) {
    const bool isNew = axis < sizes.size() - source.rank();
    if (isNew && source.rank() > 0) result.strides[axis] = result.sizes[axis + 1] * result.strides[axis + 1];
    if (isNew && sizes[axis].is(-1)) return call.reject("a new axis needs a size, not -1");
    if (sizes[axis].is(-1) || sizes[axis].is(result.sizes[axis])) continue;
    const bool stretches = result.sizes[axis].is(1);
    if (!stretches && result.sizes[axis].differsFrom(sizes[axis])) return call.reject("only a size of 1 can grow");
    result.strides[axis] = stretches ? 0 : Size();
    result.sizes[axis] = sizes[axis];
  }
  return oneView(std::move(result));
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr ViewRow kViewsOfAxes[] = {
    {"alias detach lift_fresh positive conj _conj _neg_view", identity},
    {"transpose swapaxes swapdims", transpose},
    {"t mT mH adjoint matrix_H", transposeMatrices},
    {"numpy_T", reverseAxes},
    {"permute", permute},
    {"movedim moveaxis", moveAxes},
    {"unsqueeze", unsqueeze},
    {"squeeze", squeeze},
    {"expand expand_as broadcast_to", expand},
};

}  // namespace

std::span<const ViewRow> viewsOfAxes() { return kViewsOfAxes; }

}  // namespace graphmatch::aten
