#include "compute/move_calls.h"
#include "frameworks/tflite/dialect/kernels/table.h"

namespace graphmatch::compute::tflite {
namespace {

/// The shape is the operand if that is a vector, and otherwise the option `new_shape`, in which `[0]` means a scalar.
Datum reshaped(Call& call) {
  const MaybeArray operand = call.optionalTensor("shape");
  Dims dims = call.integers("new_shape");
  if (dims == Dims{0}) dims.clear();
  if (operand && operand->rank() == 1 && operand->dtype == DType::I32) dims = operand->integers();
  return reshape(call.tensor(0), dims);
}

Datum lookedUp(Call& call) {
  const Array rows = call.tensor("value");
  requireNotNegative(call.tensor("lookup"));
  return take(rows, axisIn(0, rows.rank()), call.tensor("lookup"));
}

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr KernelRow kMoveKernels[] = {
    {"RESHAPE", reshaped},
    {"EXPAND_DIMS", calls::expanded},
    {"SQUEEZE", calls::squeezed},
    {"TRANSPOSE", calls::transposed},
    {"REVERSE_V2", calls::reversed},
    {"CONCATENATION", calls::joined},
    {"PACK", calls::stacked},
    {"UNPACK", calls::unpacked},
    {"SPLIT SPLIT_V", calls::parts},
    {"SLICE", calls::sliced},
    {"STRIDED_SLICE", calls::slicedWithStrides},
    {"GATHER", calls::gathered},
    {"GATHER_ND", calls::gatheredByCoordinates},
    {"EMBEDDING_LOOKUP", lookedUp},
    {"MIRROR_PAD PAD PADV2", calls::padded},
    {"DEPTH_TO_SPACE", calls::channelsToBlocks},
    {"SPACE_TO_DEPTH", calls::blocksToChannels},
    {"SPACE_TO_BATCH_ND", calls::spaceToBatch},
    {"BATCH_TO_SPACE_ND", calls::batchToSpace},
    {"TILE", calls::tiled},
    {"BROADCAST_TO", calls::broadcast},
    {"FILL", calls::filledWith},
    {"ZEROS_LIKE", calls::zerosLike},
    {"ONE_HOT", calls::oneHot},
    {"RANGE", calls::counting},
    {"SHAPE", calls::shapeOfOperand},
    {"RANK", calls::rankOfOperand},
};

}  // namespace

KernelRows moveKernels() { return kMoveKernels; }

}  // namespace graphmatch::compute::tflite
