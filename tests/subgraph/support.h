#pragma once

#include "base/text.h"
#include "graphmatch/io/io.h"
#include "graphmatch/subgraph/plugin.h"
#include "support/graphs.h"
#include "support/inspection.h"
#include "support/testing.h"

namespace graphmatch {

/// Three branches that meet in a Concat.
inline constexpr std::string_view kBranches = R"(graph(%x: f32[1, 2, 8, 8], %y: f32[1, 2, 4, 4], %z: f32[1, 2, 16, 16]):
    %a: f32[1, 2, 8, 8] = Relu(%x)
    %Conv0: f32[1, 3, 8, 8] = Conv(%a, group=1)
    %Deconv0: f32[1, 4, 8, 8] = Deconv(%y, stride=2)
    %MaxPool0: f32[1, 2, 8, 8] = MaxPool(%z, kernel=[2, 2])
    %Concat0: f32[1, 9, 8, 8] = Concat(%Conv0, %Deconv0, %MaxPool0, axis=1)
    %out: f32[1, 9, 8, 8] = Softmax(%Concat0)
    return (%out)
)";

/// A chain with a side input into its middle.
inline constexpr std::string_view kChain = R"(graph(%x, %side):
    %a = A(%x)
    %b = B(%a)
    %s = S(%side)
    %c = C(%b, %s)
    %d = D(%c)
    return (%d)
)";

/// `inputs -> members -> outputs`.
inline std::string sketchOf(const Region& region) {
  return cat(namesOf(region.inputs), " -> ", join(region.members, " ", std::mem_fn(&Node::label)), " -> ",
             namesOf(region.outputs));
}

/// `results=op(operands)` for each call of a graph that must be sound.
inline std::string callsOf(const Graph& graph) {
  EXPECT_OK(graph.verify());
  return join(graph.nodes(), "; ", [](const Node* node) {
    return cat(namesOf(node->results()), '=', node->op(), '(', namesOf(node->operands()), ')');
  });
}

}  // namespace graphmatch
