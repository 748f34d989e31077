#pragma once

#include "simplify/workbench.h"

// The passes of `simplify`. Each sweeps one graph once.
namespace graphmatch {

/// Replaces each call of a function or of a merged operator by its body.
void inlineCalls(Workbench& bench);

/// Throws Failure if that would make more nodes than a model may have. A small file can ask for any number.
void checkInliningFits(const Model& model, Operators& operators);

/// Replaces each choice between two graphs whose condition is known by the graph that runs.
void takeKnownBranches(Workbench& bench);

/// Replaces computed sizes by constants, by an earlier value that holds the same, or by the shortest way to get them.
/// A dialect computes its sizes either as tensors or as numbers.
void simplifySizeTensors(Workbench& bench);
void simplifySizeNumbers(Workbench& bench);

/// Replaces each call whose operands are constant by its results.
void foldConstants(Workbench& bench);

/// Keeps one of each set of weights with the same content.
void shareEqualWeights(Workbench& bench);

/// Keeps one of each set of pure calls with the same arguments.
void shareEqualCalls(Workbench& bench);

/// Drops the calls, weights and functions that nothing needs.
void dropDeadCode(Workbench& bench);

}  // namespace graphmatch
