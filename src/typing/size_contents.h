#pragma once

#include "typing/typed_call.h"

// Rules for what the small integer tensors hold that a graph computes from its sizes.
namespace graphmatch::typing::contents {

inline Sizes sizesOfOperand(const TypedCall& call) { return call.sizes(0); }
inline Sizes rankOfOperand(const TypedCall& call) { return {std::ssize(call.sizes(0))}; }
inline Sizes unchanged(const TypedCall& call) { return call.content(0); }

Sizes sliceWithStrides(const TypedCall& call);
Sizes plainSlice(const TypedCall& call);
Sizes picked(const TypedCall& call);
Sizes joined(const TypedCall& call);
Sizes added(const TypedCall& call);
Sizes subtracted(const TypedCall& call);
Sizes multiplied(const TypedCall& call);
Sizes divided(const TypedCall& call);
Sizes productOfAll(const TypedCall& call);

}  // namespace graphmatch::typing::contents
