#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "base/text.h"
#include "graphmatch/io/io.h"
#include "graphmatch/ir/model.h"
#include "support/testing.h"

namespace graphmatch {

// The parts of a model by name, and as text to compare. A name that is not there fails the test.

/// The value of the main graph that is called `name`.
inline Value* valueIn(const Model& model, std::string_view name) {
  if (const Node* producer = model.graph().getNodeByTensorName(name)) {
    for (Value* result : producer->results()) {
      if (result->name() == name) return result;
    }
  }
  throw std::runtime_error(cat("no value is called ", name));
}

/// The call of the main graph whose own name is `name`, whatever its results are called.
inline Node* layerNamed(const Model& model, std::string_view name) {
  for (Node* node : model.graph().nodes()) {
    if (node->name() == name) return node;
  }
  throw std::runtime_error(cat("no layer is called ", name));
}

/// The whole model as SSA text.
inline std::string textOf(const Model& model) { return must(saveToString(model, Format::Text)); }

/// The names of `values`: `a b c`.
template <typename Values>
std::string namesOf(const Values& values) {
  return join(values, " ", [](const Value* value) { return value->name(); });
}

/// The operators of the calls of `graph`: `Conv Relu`.
inline std::string opsOf(const Graph& graph) {
  return join(graph.nodes(), " ", [](const Node* call) { return call->op(); });
}

}  // namespace graphmatch
