#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analysis/operators.h"
#include "compute/datum.h"

namespace graphmatch {

/// What some values hold.
using Bindings = std::vector<std::pair<const Value*, compute::Datum>>;

/// Sees each value as soon as it is computed. A later call may still write to its cells.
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

/// The same for all results of one call, but an error does not name the call.
compute::Data interpretCall(const Node& call, const Bindings& operands, Operators& operators);

/// What an error of a run says first about the call at which it happened.
std::string placeInRun(const Node& call, Operators& operators);

}  // namespace graphmatch
