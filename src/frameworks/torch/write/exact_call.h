#pragma once

#include <string>
#include <vector>

#include "frameworks/torch/archive/failure.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::pt2 {

/// A node as PyTorch needs it: an exact operator, and arguments that it will bind as they were meant.
struct ExactCall {
  std::string op;
  std::vector<Argument> arguments;  ///< Positional only where the position is the schema's; otherwise Named or Keyword.
  bool returnsList = false;         ///< The schema's one result is a list.
};

/// Completes the overload and the argument names of a node that is not a merged operator. PyTorch drops a misspelt
/// argument without a word, so a new node must fit its schema, if one is known.
ExactCall resolveCall(const Node& node, const ModelInfo& model);

/// The target to write for `op`, which the node resolves to: the file's own if it spelt it in another way.
std::string targetOf(const Node& node, std::string_view op);

/// Whether a nested graph returns its one tensor bare, not in a tuple.
bool returnsSingleTensor(const Graph& graph);

/// Runs `work`, and names `node` in the error if it fails.
template <typename Work>
void onBehalfOf(const Node& node, const Work& work) {
  inContext([&] { return cat("cannot write ", quote(node.label())); }, work);
}

}  // namespace graphmatch::pt2
