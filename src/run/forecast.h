#pragma once

#include "graphmatch/run/run.h"
#include "run/interpreter.h"
#include "run/symbol_values.h"

namespace graphmatch {

/// Throws Failure if the types of the model already show that `program` needs more memory or steps than `limits` allow.
/// It computes no large tensor. It counts too little rather than too much: nothing for a call whose sizes are unknown,
/// nor for the inside of a loop or a branch. The run itself finds out about those.
void checkRunFitsLimits(const Program& program, SymbolValues symbols, Operators& operators, const RunLimits& limits);

/// The same with all types that inference can find, which many files leave out. It costs a pass over all of `model`.
void checkRunFitsLimitsByInference(const Program& program, SymbolValues symbols, const Model& model,
                                   const RunLimits& limits);

}  // namespace graphmatch
