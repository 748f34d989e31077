#include "frameworks/torch/dialect/views.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/string_map.h"
#include "base/word_list.h"

namespace graphmatch::aten {
namespace {

using Axes = std::vector<size_t>;

Views one(Geometry geometry) { return std::vector{std::move(geometry)}; }

void eraseAxis(Geometry& geometry, size_t axis) {
  geometry.sizes.erase(geometry.sizes.begin() + static_cast<ptrdiff_t>(axis));
  geometry.strides.erase(geometry.strides.begin() + static_cast<ptrdiff_t>(axis));
}

void insertAxis(Geometry& geometry, size_t axis, Size size, Size stride) {
  geometry.sizes.insert(geometry.sizes.begin() + static_cast<ptrdiff_t>(axis), std::move(size));
  geometry.strides.insert(geometry.strides.begin() + static_cast<ptrdiff_t>(axis), std::move(stride));
}

Views identity(Call& call) { return one(call.self()); }

// Views that reorder axes.

Axes allAxes(size_t rank) {
  Axes axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Views inOrder(const Geometry& source, const Axes& order) {
  Geometry result{.offset = source.offset};
  for (const size_t axis : order) insertAxis(result, result.rank(), source.sizes[axis], source.strides[axis]);
  return one(std::move(result));
}

Views swapped(const Geometry& source, std::optional<size_t> first, std::optional<size_t> second) {
  if (source.rank() == 0) return one(source);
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
  return rank < 2 ? one(call.self()) : swapped(call.self(), rank - 2, rank - 1);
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
    order.push_back(moved == destinations->end() ? *nextStaying++ : (*sources)[moved - destinations->begin()]);
  }
  return inOrder(call.self(), order);
}

// Views of a part.

Geometry narrowed(Geometry geometry, size_t axis, const Size& start, Size length) {
  if (!start.is(0)) geometry.offset = geometry.offset + start * geometry.strides[axis];
  geometry.sizes[axis] = std::move(length);
  return geometry;
}

/// An index that counts from the end if it is negative.
Size fromFront(const Size& index, const Size& size) {
  if (index.isAtLeast(0)) return index;
  return Size(-1).isAtLeast(index) ? size + index : Size();
}

/// A bound of a slice, which is also clamped to the axis.
Size clampedBound(const Size& index, const Size& size) {
  if (index.is(INT64_MAX)) return size;
  if (index.isAtLeast(0)) return smaller(index, size);
  return Size(-1).isAtLeast(index) ? size - smaller(Size(0) - index, size) : Size();
}

/// The elements from `start` up to `end`, as Python reads those.
Geometry sliced(const Geometry& source, size_t axis, const Size& start, const Size& end) {
  const Size first = clampedBound(start, source.sizes[axis]);
  const Size last = clampedBound(end, source.sizes[axis]);
  return narrowed(source, axis, first, end.is(INT64_MAX) ? last - first : last - smaller(first, last));
}

Views slice(Call& call) {
  const std::optional<size_t> axis = call.axis("dim", call.self().rank());
  if (!axis) return std::nullopt;
  const Size step = call.size("step");
  if (Size(0).isAtLeast(step)) return call.reject("the step must be positive");
  const Size start = call.argument("start").isNone() ? 0 : call.size("start");
  const Size end = call.argument("end").isNone() ? INT64_MAX : call.size("end");
  Geometry result = sliced(call.self(), *axis, start, end);
  if (step.is(1)) return one(std::move(result));
  result.sizes[*axis] = quotient(result.sizes[*axis] + step - 1, step);
  result.strides[*axis] = result.strides[*axis] * step;
  return one(std::move(result));
}

Views narrow(Call& call) {
  const std::optional<size_t> axis = call.axis("dim", call.self().rank());
  if (!axis) return std::nullopt;
  const Size& size = call.self().sizes[*axis];
  const Size start = fromFront(call.size("start"), size);
  if ((start + call.size("length")).isAtLeast(size + 1)) return call.reject("it reaches past the end of the axis");
  return one(narrowed(call.self(), *axis, start, call.size("length")));
}

Geometry selected(const Geometry& source, size_t axis, const Size& index) {
  Geometry result = narrowed(source, axis, index, 1);
  eraseAxis(result, axis);
  return result;
}

Views select(Call& call) {
  const std::optional<size_t> axis = call.axis("dim", call.self().rank());
  if (!axis) return std::nullopt;
  const Size& size = call.self().sizes[*axis];
  const Size index = fromFront(call.size("index"), size);
  if (index.isAtLeast(size) || Size(-1).isAtLeast(index)) return call.reject("the index is out of range");
  return one(selected(call.self(), *axis, index));
}

Views diagonal(Call& call) {
  const Geometry& source = call.self();
  const std::optional<size_t> rows = call.axis("dim1", source.rank());
  const std::optional<size_t> columns = call.axis("dim2", source.rank());
  const std::optional<int64_t> shift = call.size("offset").number();
  if (!rows || !columns || !shift) return std::nullopt;
  if (rows == columns) return call.reject("dim1 and dim2 are the same axis");
  const bool isAbove = *shift >= 0;
  Geometry result = sliced(source, isAbove ? *columns : *rows, Size(*shift) * (isAbove ? 1 : -1), INT64_MAX);
  const Size length = smaller(result.sizes[*rows], result.sizes[*columns]);
  if (length.is(0)) result.offset = source.offset;
  insertAxis(result, result.rank(), length, source.strides[*rows] + source.strides[*columns]);
  eraseAxis(result, std::max(*rows, *columns));
  eraseAxis(result, std::min(*rows, *columns));
  return one(std::move(result));
}

Views unfold(Call& call) {
  Geometry result = call.self();
  const std::optional<size_t> axis = call.axis("dimension", result.rank());
  if (!axis) return std::nullopt;
  const Size window = call.size("size");
  if (window.isAtLeast(result.sizes[*axis] + 1)) return call.reject("the window is longer than the axis");
  insertAxis(result, result.rank(), window, result.strides[*axis]);
  result.sizes[*axis] = quotient(result.sizes[*axis] - window, call.size("step")) + 1;
  result.strides[*axis] = result.strides[*axis] * call.size("step");
  return one(std::move(result));
}

Views asStrided(Call& call) {
  const Size offset = call.argument("storage_offset").isNone() ? call.self().offset : call.size("storage_offset");
  Geometry result{call.sizes("size"), call.sizes("stride"), offset};
  if (result.sizes.size() != result.strides.size()) return call.reject("size and stride differ in length");
  return one(std::move(result));
}

// Views that cut a tensor into several.

std::optional<size_t> axisToCut(Call& call) {
  const size_t rank = call.self().rank();
  if (!isAmong(call.name(), "hsplit vsplit dsplit")) return call.axis("dim", rank);
  size_t axis = 0;
  if (call.name() == "hsplit" && rank > 1) axis = 1;
  if (call.name() == "dsplit") axis = 2;
  return axis < rank ? std::optional(axis) : std::nullopt;
}

Views pieces(const Geometry& source, size_t axis, const Sizes& lengths) {
  std::vector<Geometry> results;
  Size start = 0;
  for (const Size& length : lengths) {
    results.push_back(narrowed(source, axis, start, length));
    start = start + length;
  }
  return results;
}

/// Rejects a call whose node does not have `count` results. That also bounds the work for a huge count.
bool hasResults(Call& call, const Size& count) {
  const auto actual = std::ssize(call.node().results());
  if (count.number() && !count.is(actual)) call.reject("it gives ", *count.number(), " results, not ", actual);
  return call.fault().ok();
}

/// As many pieces of `length` as the node has results, of which the last takes what is left.
Views equalPieces(Call& call, size_t axis, const Size& length) {
  const Size& size = call.self().sizes[axis];
  if (!size.is(0) && !hasResults(call, quotient(size + length - 1, length))) return std::nullopt;
  Sizes lengths(call.node().results().size(), length);
  if (!lengths.empty()) lengths.back() = size - length * (std::ssize(lengths) - 1);
  return pieces(call.self(), axis, lengths);
}

Views splitByLength(Call& call) {
  const std::optional<size_t> axis = axisToCut(call);
  if (!axis) return std::nullopt;
  const std::string_view name = call.argument("split_sizes").isNone() ? "split_size" : "split_sizes";
  if (!call.argument(name).is(Term::Kind::List)) return equalPieces(call, *axis, call.size(name));
  const Sizes lengths = call.sizes(name);
  if (std::accumulate(lengths.begin(), lengths.end(), Size(0)).differsFrom(call.self().sizes[*axis])) {
    return call.reject("the sizes do not add up to the axis");
  }
  return pieces(call.self(), *axis, lengths);
}

Views chunk(Call& call) {
  const std::optional<size_t> axis = axisToCut(call);
  if (!axis) return std::nullopt;
  const Size chunks = call.size("chunks");
  return equalPieces(call, *axis, quotient(call.self().sizes[*axis] + chunks - 1, chunks));
}

/// NumPy's split: at given indices, or into sections of which the first take one more element each.
Views splitAt(Call& call) {
  const std::optional<size_t> axis = axisToCut(call);
  if (!axis) return std::nullopt;
  if (!call.argument("indices").isNone()) {
    Sizes ends = call.sizes("indices");
    ends.emplace_back(INT64_MAX);
    std::vector<Geometry> results;
    for (size_t i = 0; i < ends.size(); ++i) {
      results.push_back(sliced(call.self(), *axis, i == 0 ? 0 : ends[i - 1], ends[i]));
    }
    return results;
  }
  const std::optional<int64_t> sections = call.size("sections").number();
  if (!sections || !hasResults(call, *sections)) return std::nullopt;
  Sizes lengths;
  for (int64_t later = *sections; later-- > 0;) {
    lengths.push_back(quotient(call.self().sizes[*axis] + later, *sections));
  }
  return pieces(call.self(), *axis, lengths);
}

Views unbind(Call& call) {
  const std::optional<size_t> axis = axisToCut(call);
  if (!axis || !hasResults(call, call.self().sizes[*axis])) return std::nullopt;
  std::vector<Geometry> results;
  for (int64_t i = 0; i < std::ssize(call.node().results()); ++i) results.push_back(selected(call.self(), *axis, i));
  return results;
}

// Views that add or drop axes.

Views unsqueeze(Call& call) {
  Geometry result = call.self();
  const std::optional<size_t> axis = call.axis("dim", result.rank() + 1);
  if (!axis) return std::nullopt;
  insertAxis(result, *axis, 1, *axis == result.rank() ? 1 : result.sizes[*axis] * result.strides[*axis]);
  return one(std::move(result));
}

Views squeeze(Call& call) {
  Geometry result = call.self();
  if (result.rank() == 0) return one(std::move(result));
  std::optional<Axes> axes = call.argument("dim").isNone() ? allAxes(result.rank()) : call.axes("dim", result.rank());
  if (!axes) return std::nullopt;
  std::sort(axes->rbegin(), axes->rend());
  for (const size_t axis : *axes) {
    const Size size = result.sizes[axis];
    // Whether a size that may be 1 goes, and so the rank, changes from run to run.
    if (!size.number() && !size.isAtLeast(2)) return std::nullopt;
    if (size.is(1)) eraseAxis(result, axis);
  }
  return one(std::move(result));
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
    if (sizes[axis].is(-1) || sizes[axis].is(result.sizes[axis])) continue;
    const bool stretches = result.sizes[axis].is(1);
    if (!stretches && result.sizes[axis].differsFrom(sizes[axis])) return call.reject("only a size of 1 can grow");
    result.strides[axis] = stretches ? 0 : Size();
    result.sizes[axis] = sizes[axis];
  }
  return one(std::move(result));
}

// Views of the same elements in other sizes.

/// `sizes`, with the one that is -1 worked out so that they hold `count` elements.
std::optional<Sizes> holding(Call& call, Sizes sizes, const Size& count) {
  const auto open = std::find_if(sizes.begin(), sizes.end(), [](const Size& size) { return size.is(-1); });
  if (open != sizes.end()) {
    *open = 1;
    *open = quotient(count, productOf(sizes));
  }
  const auto isNegative = [](const Size& size) { return size.hint().value_or(0) < 0; };
  if (productOf(sizes).differsFrom(count) || std::any_of(sizes.begin(), sizes.end(), isNegative)) {
    return call.reject("the sizes do not fit the number of elements");
  }
  return sizes;
}

std::optional<Sizes> flattenedSizes(Call& call) {
  Sizes sizes = call.self().sizes;
  if (sizes.empty()) return Sizes{1};
  const std::optional<size_t> first = call.axis("start_dim", sizes.size());
  const std::optional<size_t> last = call.axis("end_dim", sizes.size());
  if (!first || !last) return std::nullopt;
  if (*first > *last) return call.reject("start_dim comes after end_dim");
  sizes[*last] = productOf(std::span(sizes).subspan(*first, *last - *first + 1));
  sizes.erase(sizes.begin() + static_cast<ptrdiff_t>(*first), sizes.begin() + static_cast<ptrdiff_t>(*last));
  return sizes;
}

std::optional<Sizes> unflattenedSizes(Call& call) {
  Sizes sizes = call.self().sizes;
  const std::optional<size_t> axis = call.axis("dim", sizes.size());
  const std::optional<Sizes> parts = axis ? holding(call, call.sizes("sizes"), sizes[*axis]) : std::nullopt;
  if (!axis || !parts) return std::nullopt;
  sizes.insert(sizes.erase(sizes.begin() + static_cast<ptrdiff_t>(*axis)), parts->begin(), parts->end());
  return sizes;
}

std::optional<Sizes> wantedSizes(Call& call) {
  const Size count = productOf(call.self().sizes);
  if (call.name() == "flatten") return flattenedSizes(call);
  if (call.name() == "unflatten") return unflattenedSizes(call);
  if (call.name() == "ravel") return Sizes{count};
  if (call.tensors().size() > 1) return holding(call, call.tensors()[1].sizes, count);
  return holding(call, call.sizes(call.name() == "reshape" ? "shape" : "size"), count);
}

/// A view where the strides allow one, and otherwise a row-major copy.
Views reshape(Call& call) {
  const Geometry& source = call.self();
  const std::optional<Sizes> sizes = wantedSizes(call);
  if (!sizes) return std::nullopt;
  const bool alwaysCopiesGaps = call.name() == "ravel" && !isRowMajor(source);
  if (const std::optional<Geometry> view = viewAs(source, *sizes); view && !alwaysCopiesGaps) return one(*view);
  if (const Geometry copy = rowMajor(*sizes); source.isStatic() && productOf(*sizes).number()) return one(copy);
  Geometry either = withUnknownStrides(*sizes);
  if (!source.offset.is(0)) either.offset = Size();
  return one(std::move(either));
}

// Views that read the bytes as another dtype.

/// `source` with elements that are `wider` times as wide. Absent unless its strides are certain to allow that.
std::optional<Geometry> widened(Geometry source, int64_t wider) {
  if (source.rank() == 0 || !source.strides.back().is(1)) return std::nullopt;
  std::vector<Size*> counts = {&source.sizes.back(), &source.offset};
  for (size_t axis = 0; axis + 1 < source.rank(); ++axis) counts.push_back(&source.strides[axis]);
  for (Size* count : counts) {
    if (!count->isMultipleOf(wider)) return std::nullopt;
    *count = quotient(*count, wider);
  }
  return source;
}

Geometry withStridesTimes(Geometry source, int64_t factor) {
  for (Size& stride : source.strides) stride = stride * factor;
  source.offset = source.offset * factor;
  return source;
}

std::optional<Geometry> reinterpreted(const Call& call) {
  const int from = bitsOf(call.types()[0]->dtype);
  const int to = bitsOf(dtypeOfView(call));
  const Geometry& source = call.self();
  if (from == 0 || to == 0) return std::nullopt;
  if (from == to) return source;
  if (from < to) return widened(source, to / from);
  if (source.rank() == 0 || !source.strides.back().is(1)) return std::nullopt;
  Geometry result = withStridesTimes(source, from / to);
  result.sizes.back() = result.sizes.back() * (from / to);
  result.strides.back() = 1;
  return result;
}

Views view(Call& call) {
  if (call.argument("dtype").isNone()) return reshape(call);
  const std::optional<Geometry> result = reinterpreted(call);
  return result ? one(*result) : std::nullopt;
}

Views viewAsComplex(Call& call) {
  std::optional<Geometry> result = widened(call.self(), 2);
  if (!result) return std::nullopt;
  eraseAxis(*result, result->rank() - 1);
  return one(*result);
}

Views viewAsReal(Call& call) {
  Geometry result = withStridesTimes(call.self(), 2);
  insertAxis(result, result.rank(), 2, 1);
  return one(std::move(result));
}

Views complexPart(Call& call) {
  if (!isComplex(call.types()[0]->dtype)) return identity(call);
  Geometry result = withStridesTimes(call.self(), 2);
  if (call.name() == "imag") result.offset = result.offset + 1;
  return one(std::move(result));
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr std::pair<std::string_view, ViewRule> kViewRules[] = {
    {"alias detach lift_fresh positive conj _conj _neg_view", identity},
    {"transpose swapaxes swapdims", transpose},
    {"t mT mH adjoint matrix_H", transposeMatrices},
    {"numpy_T", reverseAxes},
    {"permute", permute},
    {"movedim moveaxis", moveAxes},
    {"slice", slice},
    {"narrow", narrow},
    {"select", select},
    {"diagonal linalg_diagonal", diagonal},
    {"unfold", unfold},
    {"as_strided _reshape_alias", asStrided},
    {"split split_with_sizes unsafe_split unsafe_split_with_sizes", splitByLength},
    {"chunk unsafe_chunk", chunk},
    {"tensor_split hsplit vsplit dsplit", splitAt},
    {"unbind", unbind},
    {"unsqueeze", unsqueeze},
    {"squeeze", squeeze},
    {"expand expand_as broadcast_to", expand},
    {"reshape reshape_as flatten unflatten ravel view_as _unsafe_view", reshape},
    {"view", view},
    {"view_as_complex", viewAsComplex},
    {"view_as_real", viewAsReal},
    {"real imag", complexPart},
};

/// Each complex dtype, with that of its parts.
constexpr std::array<std::pair<DType, DType>, 3> kComplexParts = {
    {{DType::C32, DType::F16}, {DType::C64, DType::F32}, {DType::C128, DType::F64}}};

}  // namespace

ViewRule viewRuleFor(std::string_view name) {
  static const auto& rules = *new ViewMap<ViewRule>(indexByWords<ViewRule>(kViewRules));
  const auto found = rules.find(name);
  return found == rules.end() ? nullptr : found->second;
}

DType dtypeOfView(const Call& call) {
  const DType source = call.types()[0]->dtype;
  if (const Term stated = call.argument("dtype"); !stated.isNone()) {
    return dtypeNamed(stated.text()).value_or(DType::Unknown);
  }
  for (const auto& [complex, part] : kComplexParts) {
    if (source == part && call.name().starts_with("view_as_complex")) return complex;
    if (source == complex && isAmong(call.name(), "view_as_real view_as_real_copy real imag")) return part;
  }
  return source;
}

bool needsFittingStrides(std::string_view name) {
  return isAmong(name, "view view_as _unsafe_view view_as_complex view_as_complex_copy");
}

bool mayNotBeViewable(Call& call) {
  if (!needsFittingStrides(call.name())) return false;
  if (call.tensors().empty()) return true;
  if (call.name().starts_with("view_as_complex")) return !viewAsComplex(call);
  if (!call.argument("dtype").isNone()) return !reinterpreted(call);
  const std::optional<Sizes> sizes = wantedSizes(call);
  return !sizes || !viewAs(call.self(), *sizes);
}

}  // namespace graphmatch::aten
