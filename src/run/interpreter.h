#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "analysis/operators.h"
#include "compute/datum.h"

namespace graphmatch {

/// What some values hold.
using Bindings = std::vector<std::pair<const Value*, compute::Datum>>;

/// Sees a value as its node leaves it. A later write may change the cells.
using ValueObserver = std::function<void(const Value&, const compute::Datum&)>;

/// Calls of one graph, in an order in which they can run, and the values that are wanted of them.
struct Program {
  std::vector<const Node*> nodes;
  std::vector<const Value*> results;
};

/// What `program.results` hold in the end. An operand that no node computes is among `inputs`, or the model stores it.
/// Each value is dropped after its last use. Throws Failure.
compute::Data interpret(const Program& program, Bindings inputs, Operators& operators,
                        const ValueObserver& observe = {});

}  // namespace graphmatch
