#pragma once

#include <optional>
#include <span>

#include "dialect/size.h"

// PyTorch's arithmetic on strides. The stride of an axis of size 1 moves nothing, so comparisons pass over it.
namespace graphmatch::aten {

/// Where the elements of a tensor lie in its storage. Any size, any stride and the offset may be unknown.
struct Geometry {
  Sizes sizes;
  Sizes strides;  ///< One for each size.
  Size offset = 0;

  size_t rank() const { return sizes.size(); }
  bool hasStrides() const;
  bool isStatic() const;
};

// New allocations.

Geometry rowMajor(Sizes sizes);
Geometry withUnknownStrides(Sizes sizes);

/// With axis 1 innermost. `sizes` has at least two.
Geometry channelsLast(Sizes sizes);

/// The result of an elementwise kernel: dense, with its axes in the order that the operands suggest, first one first.
Geometry elementwise(std::span<const Geometry> operands, Sizes sizes);

/// A copy with `preserve_format`.
Geometry preserved(const Geometry& source);

// Questions. They are true only where that is certain.

bool sameStrides(const Geometry& a, const Geometry& b);
bool isRowMajor(const Geometry& geometry);

/// Whether a convolution, say, takes the tensor to be channels last; absent if that cannot be told. Here the strides
/// of axes of size 1 do count.
std::optional<bool> suggestsChannelsLast(const Geometry& geometry);

/// The same elements in the same order with other sizes, if that is certain to need no copy.
std::optional<Geometry> viewAs(const Geometry& source, const Sizes& sizes);

// The same for types.

/// What `type`, which must have a shape, records. Strides that it does not record are unknown.
Geometry geometryOf(const Type& type, std::span<const SymbolRange> ranges);

/// Puts the strides and the offset of `geometry` in `type`. If one stride is unknown, the type has none.
void setStrides(Type& type, const Geometry& geometry);

/// `type` with the strides and the offset of `other`, or with unknown ones.
Type withStridesOf(Type type, const Type& other);
Type withoutStrides(Type type);

/// Whether two types of one shape are known to have strides that no operator tells apart.
bool haveSameStrides(const Type& a, const Type& b, const Model& model);

bool isContiguous(const Type& type);

}  // namespace graphmatch::aten
