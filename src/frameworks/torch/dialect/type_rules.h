#pragma once

#include <optional>

#include "frameworks/torch/dialect/call.h"

// The parts from which the type rules of the operators that allocate their result are put together. Each needs a call
// with at least one operand, all of them typed, and gives an unknown where it cannot tell.
namespace graphmatch::aten {

/// The `dtype` argument if there is one, and otherwise the first operand's.
DType firstDtype(const Call& call);

/// The same, unless that is an integer or a bool that the operator would widen.
DType firstInexactDtype(const Call& call);

/// PyTorch's promotion over the operands and the plain numbers.
DType promotedDtype(const Call& call);

/// The same where it gives a real floating dtype. Integers would become the process's default dtype.
DType promotedFloatDtype(const Call& call);

DType boolDtype(const Call& call);

using MaybeSizes = std::optional<Sizes>;

MaybeSizes firstSizes(Call& call);
MaybeSizes broadcastSizes(Call& call);
MaybeSizes reducedSizes(Call& call);
MaybeSizes productSizes(Call& call);
MaybeSizes attentionSizes(Call& call);
MaybeSizes convolvedSizes(Call& call);
MaybeSizes concatenatedSizes(Call& call);
MaybeSizes stackedSizes(Call& call);
MaybeSizes paddedSizes(Call& call);
MaybeSizes repeatedSizes(Call& call);

// How a result of `sizes` lies in memory.

Geometry alwaysRowMajor(Call& call, const Sizes& sizes);
Geometry elementwiseStrides(Call& call, const Sizes& sizes);

/// Row-major if every operand is, and otherwise unknown.
Geometry rowMajorLikeOperands(Call& call, const Sizes& sizes);

/// As the `memory_format` argument says, which by default keeps the order of the first operand's axes.
Geometry copyStrides(Call& call, const Sizes& sizes);

/// The same for an operator that returns its operand if that needs no change.
Geometry conversionStrides(Call& call, const Sizes& sizes);

Geometry convolutionStrides(Call& call, const Sizes& sizes);
Geometry concatenationStrides(Call& call, const Sizes& sizes);
Geometry stackStrides(Call& call, const Sizes& sizes);
Geometry paddingStrides(Call& call, const Sizes& sizes);
Geometry unknownStrides(Call& call, const Sizes& sizes);

}  // namespace graphmatch::aten
