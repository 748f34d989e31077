#pragma once

#include <optional>
#include <string_view>

#include "dialect/signature.h"
#include "graphmatch/ir/node.h"

// The weights of a layer, which Caffe calls its blobs. They are its operands after the first.
namespace graphmatch::caffe {

/// The argument for the bottoms after the first of a layer that has weights, as a Convolution may have.
inline constexpr std::string_view kMoreInputs = "more_inputs";

/// The blobs of a stock layer.
struct BlobLayout {
  std::string_view types;
  size_t count;                       ///< Without a bias that `bias_term` decides on.
  std::optional<bool> biasByDefault;  ///< Absent if it has no `bias_term`.
  bool firstMayBeBottom = false;
};

/// Null for a layer that has no blobs, or of which that is not known.
const BlobLayout* blobLayoutOf(std::string_view type);

/// The shape that the params and the input of `layer` demand of its operand at `position`, as far as that is known. It
/// throws Failure if they are certain to be wrong.
std::optional<Shape> blobShapeOf(const Node& layer, const Signature& signature, size_t position);

/// Throws Failure unless `blob`, the operand at `position`, has that shape.
void checkBlobShape(const Node& layer, const Signature& signature, size_t position, const Type& blob);

}  // namespace graphmatch::caffe
