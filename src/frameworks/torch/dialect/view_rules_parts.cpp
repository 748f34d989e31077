// Views of one part of a tensor, or of each of several.
#include <algorithm>
#include <numeric>

#include "base/word_list.h"
#include "frameworks/torch/dialect/view_rules.h"

namespace graphmatch::aten {
namespace {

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
  if (step.is(1)) return oneView(std::move(result));
  result.sizes[*axis] = quotient(result.sizes[*axis] + step - 1, step);
  result.strides[*axis] = result.strides[*axis] * step;
  return oneView(std::move(result));
}

Views narrow(Call& call) {
  const std::optional<size_t> axis = call.axis("dim", call.self().rank());
  if (!axis) return std::nullopt;
  const Size& size = call.self().sizes[*axis];
  const Size start = fromFront(call.size("start"), size);
  if ((start + call.size("length")).isAtLeast(size + 1)) return call.reject("it reaches past the end of the axis");
  return oneView(narrowed(call.self(), *axis, start, call.size("length")));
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
  return oneView(selected(call.self(), *axis, index));
}

Views diagonal(Call& call) {
  const Geometry& source = call.self();
  const std::optional<size_t> rows = call.axis("dim1", source.rank());
  const std::optional<size_t> columns = call.axis("dim2", source.rank());
  const std::optional<int64_t> shift = call.size("offset").number();
  if (!rows || !columns || !shift) return std::nullopt;
  if (rows == columns) return call.reject("dim1 and dim2 are the same axis");
  // A diagonal above the main one skips columns, and one below it skips rows.
  Geometry result =
      *shift >= 0 ? sliced(source, *columns, *shift, INT64_MAX) : sliced(source, *rows, Size(0) - *shift, INT64_MAX);
  const Size length = smaller(result.sizes[*rows], result.sizes[*columns]);
  if (length.is(0)) result.offset = source.offset;
  insertAxis(result, result.rank(), length, source.strides[*rows] + source.strides[*columns]);
  eraseAxis(result, std::max(*rows, *columns));
  eraseAxis(result, std::min(*rows, *columns));
  return oneView(std::move(result));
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
  return oneView(std::move(result));
}

Views asStrided(Call& call) {
  const Size offset = call.argument("storage_offset").isNone() ? call.self().offset : call.size("storage_offset");
  Geometry result{call.sizes("size"), call.sizes("stride"), offset};
  if (result.sizes.size() != result.strides.size()) return call.reject("size and stride differ in length");
  return oneView(std::move(result));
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
    results.reserve(ends.size());
    for (size_t i = 0; i < ends.size(); ++i) {
      results.push_back(sliced(call.self(), *axis, i == 0 ? 0 : ends[i - 1], ends[i]));
    }
    return results;
  }
  const std::optional<int64_t> sections = call.size("sections").number();
  if (!sections || !hasResults(call, *sections)) return std::nullopt;
  Sizes lengths;
  for (int64_t section = 0; section < *sections; ++section) {
    const int64_t following = *sections - 1 - section;
    lengths.push_back(quotient(call.self().sizes[*axis] + following, *sections));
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

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr ViewRow kViewsOfParts[] = {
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
};

}  // namespace

std::span<const ViewRow> viewsOfParts() { return kViewsOfParts; }

}  // namespace graphmatch::aten
