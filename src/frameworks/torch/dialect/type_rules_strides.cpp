#include <algorithm>

#include "frameworks/torch/dialect/type_rules.h"

namespace graphmatch::aten {
namespace {

bool suggestsRowMajor(const Geometry& geometry) { return suggestsChannelsLast(geometry) == false; }
bool surelyChannelsLast(const Geometry& geometry) { return suggestsChannelsLast(geometry) == true; }

/// An operator for one dimension runs the kernel for two, on operands of height 1.
Geometry asImage(const Call& call, Geometry geometry) {
  const bool isSequence = call.name().ends_with("1d") || call.name() == "convolution";
  if (!isSequence || geometry.rank() != 3) return geometry;
  geometry.strides.insert(geometry.strides.begin() + 2, geometry.sizes[2] * geometry.strides[2]);
  geometry.sizes.insert(geometry.sizes.begin() + 2, 1);
  return geometry;
}

bool isExpanded(const Geometry& geometry) {
  const auto mayBeZero = [](const Size& stride) { return stride.is(0) || !stride.isKnown(); };
  return std::any_of(geometry.strides.begin(), geometry.strides.end(), mayBeZero);
}

/// Channels last if all `operands` suggest that, and otherwise row-major.
Geometry suggestedStrides(std::span<const Geometry> operands, const Sizes& sizes) {
  if (std::any_of(operands.begin(), operands.end(), suggestsRowMajor)) return rowMajor(sizes);
  const bool fits = operands[0].rank() == sizes.size();
  return fits && std::all_of(operands.begin(), operands.end(), surelyChannelsLast) ? channelsLast(sizes)
                                                                                   : withUnknownStrides(sizes);
}

std::string_view memoryFormatOf(const Call& call) {
  const Term format = call.argument("memory_format");
  return format.isNone() ? "preserve_format" : format.text();
}

/// Whether two calls of one convolution differ only in the numbers of their weight and bias.
bool runsTheSameKernel(const Call& call, const Node& other) {
  const Node& node = call.node();
  if (!other.attached() || other.opId() != node.opId() || other.operands().size() < 2) return false;
  if (other.operands()[0] != node.operands()[0] || other.operands()[1]->type().shape != call.types()[1]->shape)
    return false;
  for (const std::string_view name : {"stride", "padding", "dilation", "transposed", "output_padding", "groups"}) {
    const Term* setting = call.operators().argumentOf(other, name);
    if ((setting ? *setting : Term()) != call.argument(name)) return false;
  }
  return true;
}

/// A call in the graph that shows what the kernel of the drafted `call` does, or null.
const Node* precedentOf(const Call& call) {
  constexpr size_t kMostReaders = 64;
  const Value& input = *call.node().operands()[0];
  if (call.node().attached() || input.useCount() > kMostReaders) return nullptr;
  for (const Use* use : input.uses()) {
    if (runsTheSameKernel(call, *use->user()) && use->user()->results().size() == 1) return use->user();
  }
  return nullptr;
}

}  // namespace

Geometry alwaysRowMajor(Call& /*call*/, const Sizes& sizes) { return rowMajor(sizes); }
Geometry unknownStrides(Call& /*call*/, const Sizes& sizes) { return withUnknownStrides(sizes); }

Geometry elementwiseStrides(Call& call, const Sizes& sizes) {
  // On the CPU an operand of another dtype is first copied, which fills an expanded one out. Elsewhere it is not.
  Call scratch = call;  // A comparison promotes its operands, but is not to be rejected for giving bools.
  const DType common = promotedDtype(scratch);
  for (size_t i = 0; i < call.tensors().size(); ++i) {
    const bool isCondition = i == 0 && call.name() == "where";
    const bool mayBeCopied = call.types()[i]->dtype != common || !isFloating(common);
    if (mayBeCopied && !isCondition && isExpanded(call.tensors()[i])) return withUnknownStrides(sizes);
  }
  return elementwise(call.tensors(), sizes);
}

Geometry rowMajorLikeOperands(Call& call, const Sizes& sizes) {
  const auto isPlain = [&](const Geometry& operand) {
    return isRowMajor(operand) && suggestsRowMajor(asImage(call, operand));
  };
  return std::all_of(call.tensors().begin(), call.tensors().end(), isPlain) ? rowMajor(sizes)
                                                                            : withUnknownStrides(sizes);
}

Geometry copyStrides(Call& call, const Sizes& sizes) {
  const std::string_view format = memoryFormatOf(call);
  if (format == "contiguous_format") return rowMajor(sizes);
  if (format == "preserve_format" && call.self().rank() == sizes.size()) return preserved(call.self());
  const bool fits = format == (sizes.size() == 4 ? "channels_last" : "channels_last_3d") && sizes.size() >= 4;
  return fits ? channelsLast(sizes) : withUnknownStrides(sizes);
}

Geometry conversionStrides(Call& call, const Sizes& sizes) {
  const Geometry& source = call.self();
  const Type& from = *call.types().front();
  const Term device = call.argument("device");
  const std::string_view to = device.isNone() ? std::string_view(call.types().back()->device) : device.text();
  Geometry copy = copyStrides(call, sizes);
  if (firstDtype(call) != from.dtype || call.argument("copy").asBool()) return copy;

  // `contiguous` looks at the strides, and `to` only at what they suggest.
  const std::string_view format = memoryFormatOf(call);
  bool stays = sameStrides(source, copy);
  bool copies = !stays && source.isStatic();
  if (call.name() != "contiguous") {
    const bool wantsChannelsLast = format.starts_with("channels_last");
    stays = format == "preserve_format" || suggestsChannelsLast(source) == wantsChannelsLast;
    copies = !stays && suggestsChannelsLast(source).has_value();
  }
  if (stays && to == from.device) return source;
  if (copies) return copy;
  if (call.name() != "contiguous" && !sameStrides(source, copy)) copy = withUnknownStrides(sizes);
  if (!source.offset.is(0)) copy.offset = Size();
  return copy;
}

// Whether a channels-last operand gives a channels-last result depends on the kernel.
Geometry convolutionStrides(Call& call, const Sizes& sizes) {
  if (call.tensors().size() < 2) return withUnknownStrides(sizes);
  const Geometry input = asImage(call, call.tensors()[0]);
  const Geometry weight = asImage(call, call.tensors()[1]);
  if (input.rank() != weight.rank()) return rowMajorLikeOperands(call, sizes);
  if (suggestsRowMajor(input) && suggestsRowMajor(weight)) return rowMajor(sizes);
  const Node* precedent = precedentOf(call);
  if (!precedent || !precedent->result()->type().shape) return withUnknownStrides(sizes);
  const std::span<const SymbolRange> ranges = call.operators().model().info().symbols;
  const Geometry itsWeight = asImage(call, geometryOf(precedent->operands()[1]->type(), ranges));
  const bool inputDecides = sizes.size() > 3 && surelyChannelsLast(input);
  const bool runsAlike = inputDecides || (suggestsRowMajor(weight) && suggestsRowMajor(itsWeight));
  call.noteBorrowedStrides();
  Geometry shown = geometryOf(precedent->result()->type(), ranges);
  return runsAlike && shown.rank() == sizes.size() ? Geometry{sizes, std::move(shown.strides)}
                                                   : withUnknownStrides(sizes);
}

Geometry concatenationStrides(Call& call, const Sizes& sizes) { return suggestedStrides(call.tensors(), sizes); }

// PyTorch concatenates and then views the result, unless the new axis is the last.
Geometry stackStrides(Call& call, const Sizes& sizes) {
  const std::optional<size_t> axis = call.axis("dim", sizes.size());
  if (!axis || sizes.size() != call.self().rank() + 1) return withUnknownStrides(sizes);
  if (*axis == call.self().rank()) {
    std::vector<Geometry> parts = call.tensors();
    for (Geometry& part : parts) {
      part.sizes.emplace_back(1);
      part.strides.emplace_back(1);
    }
    return suggestedStrides(parts, sizes);
  }
  Sizes joined = call.self().sizes;
  joined[*axis] = joined[*axis] * sizes[*axis];
  return viewAs(suggestedStrides(call.tensors(), joined), sizes).value_or(withUnknownStrides(sizes));
}

Geometry paddingStrides(Call& call, const Sizes& sizes) {
  const bool isConstant = call.name() == "constant_pad_nd" || call.argument("mode").text() == "constant";
  if (!isConstant) return suggestsRowMajor(call.self()) ? rowMajor(sizes) : withUnknownStrides(sizes);
  const Sizes pads = call.sizes("pad");
  if (std::any_of(pads.begin(), pads.end(), [](const Size& pad) { return pad.isAtLeast(1); })) {
    // What is cut off does not change the suggestion.
    return suggestedStrides({&call.self(), 1}, sizes);
  }
  // With nothing to add, it copies a slice.
  const bool onlyCuts = std::all_of(pads.begin(), pads.end(), [](const Size& pad) { return Size(0).isAtLeast(pad); });
  if (onlyCuts && call.self().rank() == sizes.size()) return preserved({sizes, call.self().strides});
  return rowMajorLikeOperands(call, sizes);
}

}  // namespace graphmatch::aten
