#pragma once

#include <string>
#include <utility>
#include <vector>

#include "graphmatch/base/limits.h"
#include "graphmatch/ir/model.h"

// A holder is a value for which the file stores a tensor: a weight, or the result of a call that states a constant.
namespace graphmatch {

inline bool isLargeWeight(const Tensor& tensor) { return tensor.byteSize() > limits::kLargeWeight; }

std::vector<Value*> holdersOfData(const Model& model, bool withBodies);

using NamedHolders = std::vector<std::pair<std::string, Value*>>;

/// The holders outside the bodies of merged operators, each under a name of its own. Weights of different graphs may
/// have one key, and the later ones then get a number after it.
NamedHolders namedHoldersOf(const Model& model);

}  // namespace graphmatch
