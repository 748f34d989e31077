#pragma once

#include <vector>

#include "graphmatch/ir/graph.h"

namespace graphmatch::onnx {

/// The values that `node` passes in that way, with null for an input that it leaves out.
inline std::vector<const Value*> valuesPassed(const Node& node, Passing passing) {
  std::vector<const Value*> values;
  for (const Argument& argument : node.arguments()) {
    if (argument.passing != passing) continue;
    forEachLeaf(argument.term, [&](const Term& leaf) { values.push_back(leaf.asValue()); });
  }
  return values;
}

/// The inputs of `graph` that its caller or owner supplies: all but the weights.
inline std::vector<Value*> passedInputs(const Graph& graph) {
  std::vector<Value*> inputs = graph.inputs();
  std::erase_if(inputs, [](const Value* input) { return input->isWeight(); });
  return inputs;
}

}  // namespace graphmatch::onnx
