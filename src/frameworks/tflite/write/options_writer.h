#pragma once

#include <absl/functional/function_ref.h>

#include "frameworks/tflite/write/record.h"
#include "graphmatch/ir/node.h"

namespace graphmatch {
class Operators;
}

namespace graphmatch::tflite {

/// Gives the index of the subgraph that an argument stands for.
using SubgraphWriter = absl::FunctionRef<int64_t(const Term&)>;

/// Sets the fields of `options` from the arguments of `call`, and from their defaults. Throws Failure.
void setBuiltinOptions(Record& options, const Node& call, Operators& operators, SubgraphWriter writeSubgraph);

}  // namespace graphmatch::tflite
