#pragma once

#include <optional>

#include "frameworks/torch/dialect/call.h"

// The parts from which the type rules of the operators that allocate their result are put together. Each needs a call
// with at least one operand, all of them typed, and gives an unknown where it cannot tell.
namespace graphmatch::aten {

/// The `dtype` argument if there is one, and otherwise the first operand's.
DType firstDtype(Call& call);

/// `firstDtype`, but integers and bools are added up as i64.
DType accumulatedDtype(Call& call);

/// `firstDtype`, but a complex operand gives its real dtype, and integers give the default dtype.
DType firstRealDtype(Call& call);

/// PyTorch's promotion over the operands and the plain numbers.
DType promotedDtype(Call& call);

/// `promotedDtype` if that is a real float. Otherwise it is unknown, since operators differ there.
DType promotedFloatDtype(Call& call);

/// `promotedDtype`, but integers give the default dtype. That is a setting of the process, so it is unknown; the call
/// is rejected if its result is stated to be no float at all.
DType inexactDtype(Call& call);

/// `promotedDtype` with a rounding mode, and otherwise `inexactDtype`.
DType quotientDtype(Call& call);

/// `promotedDtype` for real numbers; unknown for bools and complex numbers.
DType promotedRealDtype(Call& call);

/// The first operand's dtype, or its real part.
DType magnitudeDtype(Call& call);

DType boolDtype(Call& call);
DType indexDtype(Call& call);

/// Bool, except that `any` and `all` keep u8.
DType truthDtype(Call& call);

using MaybeSizes = std::optional<Sizes>;

MaybeSizes firstSizes(Call& call);         ///< Those of the first operand.
MaybeSizes broadcastSizes(Call& call);     ///< Those of all operands, broadcast together.
MaybeSizes reducedSizes(Call& call);       ///< Of `sum` and its kin, for which no `dim` means all.
MaybeSizes truthSizes(Call& call);         ///< Of `any` and `all`, for which an empty `dim` means none.
MaybeSizes productSizes(Call& call);       ///< Of `matmul`, `linear`, `addmm` and their kin.
MaybeSizes attentionSizes(Call& call);     ///< Of `scaled_dot_product_attention`.
MaybeSizes convolvedSizes(Call& call);     ///< Of convolutions, also transposed ones.
MaybeSizes concatenatedSizes(Call& call);  ///< Of `cat`.
MaybeSizes stackedSizes(Call& call);       ///< Of `stack`.
MaybeSizes paddedSizes(Call& call);        ///< Of `pad` in any mode.
MaybeSizes repeatedSizes(Call& call);      ///< Of `repeat`.
MaybeSizes pooledSizes(Call& call);        ///< Of pools with a kernel.
MaybeSizes adaptivePoolSizes(Call& call);  ///< Of pools with an `output_size`.
MaybeSizes embeddedSizes(Call& call);      ///< Of `embedding`.
MaybeSizes gatheredSizes(Call& call);      ///< Of `gather`.
MaybeSizes indexSelectSizes(Call& call);   ///< Of `index_select`.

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
