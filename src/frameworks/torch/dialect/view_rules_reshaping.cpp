// Views of the same bytes in other sizes or another dtype. Not all strides allow them.
#include <algorithm>

#include "base/word_list.h"
#include "frameworks/torch/dialect/view_rules.h"

namespace graphmatch::aten {
namespace {

// Views of the same elements in other sizes.

/// `sizes`, with the one that is -1 worked out so that they hold `count` elements.
std::optional<Sizes> completeSizes(Call& call, Sizes sizes, const Size& count) {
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
  const std::optional<Sizes> parts = axis ? completeSizes(call, call.sizes("sizes"), sizes[*axis]) : std::nullopt;
  if (!axis || !parts) return std::nullopt;
  const auto gap = sizes.erase(sizes.begin() + static_cast<ptrdiff_t>(*axis));
  sizes.insert(gap, parts->begin(), parts->end());
  return sizes;
}

std::optional<Sizes> wantedSizes(Call& call) {
  const Size count = productOf(call.self().sizes);
  if (call.name() == "flatten") return flattenedSizes(call);
  if (call.name() == "unflatten") return unflattenedSizes(call);
  if (call.name() == "ravel") return Sizes{count};
  if (call.tensors().size() > 1) return completeSizes(call, call.tensors()[1].sizes, count);
  return completeSizes(call, call.sizes(call.name() == "reshape" ? "shape" : "size"), count);
}

/// A view where the strides allow one, and otherwise a row-major copy.
Views reshape(Call& call) {
  const Geometry& source = call.self();
  const std::optional<Sizes> sizes = wantedSizes(call);
  if (!sizes) return std::nullopt;
  const bool alwaysCopiesGaps = call.name() == "ravel" && !isRowMajor(source);
  if (const std::optional<Geometry> view = viewAs(source, *sizes); view && !alwaysCopiesGaps) return oneView(*view);
  if (const Geometry copy = rowMajor(*sizes); source.isStatic() && productOf(*sizes).number()) return oneView(copy);
  Geometry either = withUnknownStrides(*sizes);
  if (!source.offset.is(0)) either.offset = Size();
  return oneView(std::move(either));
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
  return result ? oneView(*result) : std::nullopt;
}

Views viewAsComplex(Call& call) {
  std::optional<Geometry> result = widened(call.self(), 2);
  if (!result) return std::nullopt;
  eraseAxis(*result, result->rank() - 1);
  return oneView(*result);
}

Views viewAsReal(Call& call) {
  Geometry result = withStridesTimes(call.self(), 2);
  insertAxis(result, result.rank(), 2, 1);
  return oneView(std::move(result));
}

Views complexPart(Call& call) {
  if (!isComplex(call.types()[0]->dtype)) return oneView(call.self());
  Geometry result = withStridesTimes(call.self(), 2);
  if (call.name() == "imag") result.offset = result.offset + 1;
  return oneView(std::move(result));
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr ViewRow kReshapingViews[] = {
    {"reshape reshape_as flatten unflatten ravel view_as _unsafe_view", reshape},
    {"view", view},
    {"view_as_complex", viewAsComplex},
    {"view_as_real", viewAsReal},
    {"real imag", complexPart},
};

}  // namespace

std::span<const ViewRow> reshapingViews() { return kReshapingViews; }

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
