#include <algorithm>

#include "dialect/broadcast.h"
#include "frameworks/torch/dialect/type_rules.h"

namespace graphmatch::aten {
namespace {

/// Unknown unless the two are certain to fit, since a .pt2 has no spelling for "whichever of two sizes is not 1".
MaybeSizes commonSizes(Call& call, const Sizes& a, const Sizes& b) {
  Broadcast common = broadcastTogether(a, b);
  if (const auto& clash = common.clash) {
    return call.reject("the sizes ", clash->first, " and ", clash->second, " do not broadcast");
  }
  if (!common.alwaysFits) return std::nullopt;
  return std::move(common.sizes);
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
  MaybeSizes sizes = commonSizes(call, batchOf(a), batchOf(b));
  if (sizes && a.size() > 1) sizes->push_back(a[a.size() - 2]);
  if (sizes && b.size() > 1) sizes->push_back(b.back());
  return sizes;
}

/// What the argument `name` says for one spatial axis. A single number says the same for all.
Size settingOf(const Call& call, std::string_view name, size_t axis) {
  const Sizes items = call.sizes(name);
  return items.empty() ? Size() : items[axis % items.size()];
}

size_t spatialAxesOf(const Call& call) {
  if (call.name().ends_with("1d")) return 1;
  return call.name().ends_with("3d") ? 3 : 2;
}

}  // namespace

MaybeSizes firstSizes(Call& call) { return call.self().sizes; }

MaybeSizes broadcastSizes(Call& call) {
  MaybeSizes sizes = call.self().sizes;
  for (size_t i = 1; sizes && i < call.tensors().size(); ++i) {
    sizes = commonSizes(call, *sizes, call.tensors()[i].sizes);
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

MaybeSizes truthSizes(Call& call) {
  const Term axes = call.argument("dim");
  return axes.is(Term::Kind::List) && axes.items().empty() ? firstSizes(call) : reducedSizes(call);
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
  if (call.tensors().size() < 2) return std::nullopt;
  const Sizes& kernel = call.tensors()[1].sizes;
  if (sizes.size() != kernel.size() || sizes.size() < 3) return std::nullopt;
  const bool isTransposed = call.argument("transposed").asBool() || call.name().starts_with("conv_transpose");
  sizes[1] = isTransposed ? kernel[1] * call.size("groups") : kernel[0];
  for (size_t axis = 2; axis < sizes.size(); ++axis) {
    const auto setting = [&](std::string_view name) { return settingOf(call, name, axis - 2); };
    const Size reach = setting("dilation") * (kernel[axis] - 1) + 1;
    const Size padding = setting("padding") * 2;
    if (isTransposed) {
      sizes[axis] = (sizes[axis] - 1) * setting("stride") - padding + reach + setting("output_padding");
    } else {
      sizes[axis] = quotient(sizes[axis] + padding - reach, setting("stride")) + 1;
    }
  }
  return sizes;
}

MaybeSizes pooledSizes(Call& call) {
  Sizes sizes = call.self().sizes;
  const size_t spatial = spatialAxesOf(call);
  if (sizes.size() <= spatial) return std::nullopt;
  for (size_t i = 0; i < spatial; ++i) {
    const Size kernel = settingOf(call, "kernel_size", i);
    const Size stride = call.sizes("stride").empty() ? kernel : settingOf(call, "stride", i);
    const Size dilation = call.argument("dilation").isNone() ? Size(1) : settingOf(call, "dilation", i);
    Size& size = sizes[sizes.size() - spatial + i];
    const Size room = size + settingOf(call, "padding", i) * 2 - (dilation * (kernel - 1) + 1);
    const bool mayRoundUp = call.argument("ceil_mode").asBool() && !room.isMultipleOf(stride);
    size = mayRoundUp ? Size() : quotient(room, stride) + 1;
  }
  return sizes;
}

MaybeSizes adaptivePoolSizes(Call& call) {
  Sizes sizes = call.self().sizes;
  const size_t spatial = spatialAxesOf(call);
  if (sizes.size() <= spatial) return std::nullopt;
  for (size_t i = 0; i < spatial; ++i) sizes[sizes.size() - spatial + i] = settingOf(call, "output_size", i);
  return sizes;
}

MaybeSizes embeddedSizes(Call& call) {
  if (call.tensors().size() != 2 || call.self().rank() != 2) return std::nullopt;
  Sizes sizes = call.tensors()[1].sizes;
  sizes.push_back(call.self().sizes[1]);
  return sizes;
}

MaybeSizes gatheredSizes(Call& call) { return call.tensors().back().sizes; }

MaybeSizes indexSelectSizes(Call& call) {
  Sizes sizes = call.self().sizes;
  const std::optional<size_t> axis = call.axis("dim", sizes.size());
  if (!axis) return std::nullopt;
  sizes[*axis] = productOf(call.tensors().back().sizes);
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
  const bool reflects = call.name().starts_with("reflection_") || call.argument("mode").text() == "reflect";
  for (size_t i = 0; i < pads.size(); i += 2) {
    Size& size = sizes[sizes.size() - 1 - i / 2];
    if (reflects && (pads[i].isAtLeast(size) || pads[i + 1].isAtLeast(size)))
      return call.reject("a reflection must be shorter than its axis");
    size = size + pads[i] + pads[i + 1];
    if (size.number().value_or(0) < 0) return call.reject("it cuts off more than there is");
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
