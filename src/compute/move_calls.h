#pragma once

#include "compute/call.h"

// Whole calls that move or make elements, which several dialects have in the same form. Each comment gives the
// parameters. `x` is the first, under any name. Images have their channels last.
namespace graphmatch::compute::calls {

Datum expanded(Call& call);               ///< x, and an axis.
Datum squeezed(Call& call);               ///< x, squeeze_dims.
Datum transposed(Call& call);             ///< x, perm.
Datum reversed(Call& call);               ///< x, axis.
Datum joined(Call& call);                 ///< values, axis.
Datum stacked(Call& call);                ///< values, axis.
Datum unpacked(Call& call);               ///< x, axis.
Datum parts(Call& call);                  ///< An axis and a tensor; or x, size_splits and an axis.
Datum sliced(Call& call);                 ///< x, begin, size.
Datum slicedWithStrides(Call& call);      ///< x, begin, end, strides, and the five masks.
Datum gathered(Call& call);               ///< x, indices, and perhaps axis.
Datum gatheredByCoordinates(Call& call);  ///< x, indices.
Datum padded(Call& call);                 ///< x, paddings, and perhaps mode or constant_values.
Datum tiled(Call& call);                  ///< x, multiples.
Datum broadcast(Call& call);              ///< x, shape.
Datum channelsToBlocks(Call& call);       ///< x, block_size.
Datum blocksToChannels(Call& call);       ///< x, block_size.
Datum spaceToBatch(Call& call);           ///< x, block_shape, paddings.
Datum batchToSpace(Call& call);           ///< x, block_shape, crops.
Datum filledWith(Call& call);             ///< dims, value.
Datum zerosLike(Call& call);              ///< x.
Datum oneHot(Call& call);                 ///< indices, depth, on_value, off_value, axis.
Datum counting(Call& call);               ///< start, limit, delta.
Datum shapeOfOperand(Call& call);         ///< x, out_type.
Datum rankOfOperand(Call& call);          ///< x.

}  // namespace graphmatch::compute::calls
