#pragma once

#include <vector>

#include <absl/functional/function_ref.h>

#include "dialect/signature.h"
#include "frameworks/tflite/file/table.h"
#include "pattern/scratch.h"

namespace graphmatch::tflite {

/// Gives the argument for the subgraph with that index, which the field names.
using SubgraphReader = absl::FunctionRef<Term(const Field&, int64_t)>;

/// The options of `op`, whose builtin code is `code`. They are absent if it stores none, or those of another operator.
Table builtinOptionsOf(const Table& op, int64_t code);

/// A keyword argument for each option of the table `op` that differs from its default in the schema, or in `signature`,
/// which may be null. They point into `scratch` and into the file.
std::vector<Argument> readBuiltinOptions(const Table& op, int64_t code, const Signature* signature,
                                         SubgraphReader readSubgraph, Scratch& scratch);

/// Whether `op` says more than those arguments do.
bool hasUnknownOptions(const Table& op, int64_t code);

}  // namespace graphmatch::tflite
