#pragma once

#include <optional>
#include <vector>

#include "graphmatch/ir/model.h"

// A nested graph is closed, so the weights that it reads arrive as operands of its owner. Those that every graph of
// the owner receives unchanged, as its last inputs, are the owner's "shared operands".
namespace graphmatch {

/// The main graph or the function that `graph` is, or lies in.
const Graph& outermostAround(const Graph& graph);

/// Lets each nested graph see which of its inputs are constants. Call it after reading a model.
void propagateConstants(Model& model);

/// What each graph of `owner` receives as its last inputs; nothing if it has no such operands.
std::optional<std::vector<Term>> sharedTermsOf(const Node& owner);

/// Whether a rule may add a weight to `graph`, given that some dialects keep weights in the main graph only.
bool canHoldNewWeights(const Graph& graph);

/// After the graphs of `owner` were rewritten: drops the shared operands that none of them reads any longer, if they
/// are constant or captured, with the weights that this orphans, and in such a dialect moves their new weights out to
/// the graph of `owner`.
void settleSharedOperands(Node& owner);

}  // namespace graphmatch
