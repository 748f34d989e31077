#include <algorithm>

#include "frameworks/torch/dialect/type_rules.h"

namespace graphmatch::aten {
namespace {

MaybeSizes broadcastTogether(Call& call, Sizes a, Sizes b) {
  if (a.size() < b.size()) std::swap(a, b);
  for (size_t back = 1; back <= b.size(); ++back) {
    Size& left = a[a.size() - back];
    const Size& right = b[b.size() - back];
    if (left.is(1)) left = right;
    if (right.is(1) || left.is(right)) continue;
    if (!left.number() || !right.number()) return std::nullopt;
    return call.reject("the sizes ", *left.number(), " and ", *right.number(), " do not broadcast");
  }
  return a;
}

Sizes batchOf(const Sizes& matrices) {
  return {matrices.begin(), matrices.end() - std::min<ptrdiff_t>(2, std::ssize(matrices))};
}

Sizes transposedMatrices(Sizes sizes) {
  if (sizes.size() >= 2) std::swap(sizes.back(), sizes[sizes.size() - 2]);
  return sizes;
}

MaybeSizes matrixProduct(Call& call, const Sizes& a, const Sizes& b) {
  if (a.empty() || b.empty()) return std::nullopt;
  if (a.back().differsFrom(transposedMatrices(b).back())) return call.reject("the inner sizes of the product differ");
  MaybeSizes sizes = broadcastTogether(call, batchOf(a), batchOf(b));
  if (sizes && a.size() > 1) sizes->push_back(a[a.size() - 2]);
  if (sizes && b.size() > 1) sizes->push_back(b.back());
  return sizes;
}

}  // namespace

MaybeSizes firstSizes(Call& call) { return call.self().sizes; }

MaybeSizes broadcastSizes(Call& call) {
  MaybeSizes sizes = call.self().sizes;
  for (size_t i = 1; sizes && i < call.tensors().size(); ++i) {
    sizes = broadcastTogether(call, *std::move(sizes), call.tensors()[i].sizes);
  }
  return sizes;
}

MaybeSizes reducedSizes(Call& call) {
  const Sizes& source = call.self().sizes;
  const bool takesAll = call.sizes("dim").empty();
  const std::optional<std::vector<size_t>> axes = takesAll ? std::vector<size_t>() : call.axes("dim", source.size());
  if (!axes) return std::nullopt;
  Sizes sizes;
  for (size_t axis = 0; axis < source.size(); ++axis) {
    const bool isReduced = takesAll || std::find(axes->begin(), axes->end(), axis) != axes->end();
    if (!isReduced) sizes.push_back(source[axis]);
    if (isReduced && call.argument("keepdim").asBool()) sizes.emplace_back(1);
  }
  return sizes;
}

MaybeSizes productSizes(Call& call) {
  const std::vector<Geometry>& tensors = call.tensors();
  if (tensors.size() < 2) return std::nullopt;
  if (call.name() == "linear") return matrixProduct(call, tensors[0].sizes, transposedMatrices(tensors[1].sizes));
  return matrixProduct(call, tensors[tensors.size() - 2].sizes, tensors.back().sizes);
}

MaybeSizes attentionSizes(Call& call) {
  const std::vector<Geometry>& tensors = call.tensors();
  if (tensors.size() < 3 || call.argument("enable_gqa").asBool()) return std::nullopt;
  const MaybeSizes scores = matrixProduct(call, tensors[0].sizes, transposedMatrices(tensors[1].sizes));
  return scores ? matrixProduct(call, *scores, tensors[2].sizes) : std::nullopt;
}

MaybeSizes convolvedSizes(Call& call) {
  Sizes sizes = call.self().sizes;
  if (call.tensors().size() < 2 || call.argument("transposed").asBool()) return std::nullopt;
  const Sizes& kernel = call.tensors()[1].sizes;
  if (sizes.size() != kernel.size() || sizes.size() < 3) return std::nullopt;
  sizes[1] = kernel[0];
  for (size_t axis = 2; axis < sizes.size(); ++axis) {
    const auto setting = [&](std::string_view name) {
      const Sizes items = call.sizes(name);
      return items.empty() ? Size() : items[(axis - 2) % items.size()];
    };
    const Size reach = setting("dilation") * (kernel[axis] - 1) + 1;
    sizes[axis] = quotient(sizes[axis] + setting("padding") * 2 - reach, setting("stride")) + 1;
  }
  return sizes;
}

MaybeSizes concatenatedSizes(Call& call) {
  Sizes sizes = call.self().sizes;
  // An empty vector may be joined with tensors of any rank.
  const auto hasOtherRank = [&](const Geometry& part) { return part.rank() != sizes.size(); };
  if (std::any_of(call.tensors().begin(), call.tensors().end(), hasOtherRank)) return std::nullopt;
  const std::optional<size_t> along = call.axis("dim", sizes.size());
  if (!along) return std::nullopt;
  for (const Geometry& part : std::span(call.tensors()).subspan(1)) {
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      if (axis != *along && sizes[axis].differsFrom(part.sizes[axis])) return call.reject("the parts' sizes differ");
    }
    sizes[*along] = sizes[*along] + part.sizes[*along];
  }
  return sizes;
}

MaybeSizes stackedSizes(Call& call) {
  Sizes sizes = call.self().sizes;
  for (const Geometry& part : call.tensors()) {
    const auto mayAgree = [](const Size& a, const Size& b) { return !a.differsFrom(b); };
    if (!std::equal(sizes.begin(), sizes.end(), part.sizes.begin(), part.sizes.end(), mayAgree)) {
      return call.reject("the parts' sizes differ");
    }
  }
  const std::optional<size_t> axis = call.axis("dim", sizes.size() + 1);
  if (!axis) return std::nullopt;
  sizes.emplace(sizes.begin() + static_cast<ptrdiff_t>(*axis), std::ssize(call.tensors()));
  return sizes;
}

MaybeSizes paddedSizes(Call& call) {
  Sizes sizes = call.self().sizes;
  const Sizes pads = call.sizes(call.argument("pad").isNone() ? "padding" : "pad");
  if (pads.size() % 2 != 0 || pads.size() > 2 * sizes.size())
    return call.reject("it pads at most ", sizes.size(), " axes, with two numbers each");
  for (size_t i = 0; i < pads.size(); ++i) {
    Size& size = sizes[sizes.size() - 1 - i / 2];
    size = size + pads[i];
  }
  return sizes;
}

MaybeSizes repeatedSizes(Call& call) {
  Sizes sizes = call.sizes("repeats");
  const Sizes& source = call.self().sizes;
  if (sizes.size() < source.size()) return call.reject("it cannot lower the rank");
  std::transform(source.rbegin(), source.rend(), sizes.rbegin(), sizes.rbegin(), std::multiplies());
  return sizes;
}

}  // namespace graphmatch::aten
