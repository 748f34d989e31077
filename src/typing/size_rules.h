#pragma once

#include <vector>

#include "typing/typed_call.h"

// Rules for the sizes of calls that several dialects have in the same form. Their parameters are those of the kernels
// in compute/move_calls.h and compute/math_calls.h.
namespace graphmatch::typing {

/// `sizes` as another shape of `input`, with its one -1 worked out.
Sizes reshaped(const Value& input, Sizes sizes);

/// At how many places a window stops within `size`, which includes any padding.
Size placesOfWindow(const Size& size, const Size& kernel, int64_t stride, int64_t dilation = 1);

/// The sizes of one operand, and those that one holds.
template <int Position>
std::vector<Sizes> likeOperand(const TypedCall& call) {
  return {call.sizes(Position)};
}

template <int Position>
std::vector<Sizes> heldByOperand(const TypedCall& call) {
  return {call.content(Position)};
}

inline std::vector<Sizes> scalar(const TypedCall& /*call*/) { return {Sizes()}; }
inline std::vector<Sizes> oneForEachAxis(const TypedCall& call) { return {Sizes{std::ssize(call.sizes(0))}}; }

std::vector<Sizes> broadcastOperands(const TypedCall& call);
std::vector<Sizes> resizing(const TypedCall& call);
std::vector<Sizes> batchMatmul(const TypedCall& call);
std::vector<Sizes> reduction(const TypedCall& call);
std::vector<Sizes> topK(const TypedCall& call);
std::vector<Sizes> expanding(const TypedCall& call);
std::vector<Sizes> squeezing(const TypedCall& call);
std::vector<Sizes> transposing(const TypedCall& call);
std::vector<Sizes> adding(const TypedCall& call);
std::vector<Sizes> joining(const TypedCall& call);
std::vector<Sizes> packing(const TypedCall& call);
std::vector<Sizes> unpacking(const TypedCall& call);
std::vector<Sizes> splitting(const TypedCall& call);
std::vector<Sizes> splittingBySizes(const TypedCall& call);
std::vector<Sizes> slicing(const TypedCall& call);
std::vector<Sizes> slicingWithStrides(const TypedCall& call);
std::vector<Sizes> gathering(const TypedCall& call);
std::vector<Sizes> gatheringByCoordinates(const TypedCall& call);
std::vector<Sizes> padding(const TypedCall& call);
std::vector<Sizes> tiling(const TypedCall& call);
std::vector<Sizes> movingBatches(const TypedCall& call);
std::vector<Sizes> oneHot(const TypedCall& call);
std::vector<Sizes> counting(const TypedCall& call);

std::vector<Sizes> movingBlocks(const TypedCall& call, bool isToSpace);
inline std::vector<Sizes> channelsToBlocks(const TypedCall& call) { return movingBlocks(call, true); }
inline std::vector<Sizes> blocksToChannels(const TypedCall& call) { return movingBlocks(call, false); }

}  // namespace graphmatch::typing
