#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "ops/graph_facts.h"

// How ATen tensors lie in memory. It matters because `view` fails on a layout that it cannot reinterpret.
namespace graphmatch {

/// The axes that are not of size 1, outermost in memory first. A type without strides is row-major.
std::vector<size_t> memoryOrder(const Type& type);

/// The strides that `type` records, else the row-major ones; empty if those are not static.
Shape stridesOf(const Type& type);

/// Whether `type` is contiguous, at the sizes of the example if they are symbolic.
bool isContiguous(const Type& type);

/// Whether both step through memory alike, as far as they record it.
bool sameStrides(const Type& a, const Type& b);

/// The strides that a result of `shape` gets from `node`. Absent means row-major.
std::optional<Shape> predictStrides(const Node& node, const Shape& shape, Operators& operators);

/// Whether the strides recorded for `value` may not be those of a run: some depend on the kernel.
bool hasUnreliableStrides(const Value* value, Operators& operators);

/// A node downstream that may fail, or compute something else, if `value` lay differently in memory; or null.
const Node* findStrideDependent(const Value* value, GraphFacts& facts);

}  // namespace graphmatch
