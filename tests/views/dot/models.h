#pragma once

#include <array>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::dot {

/// Appends a call whose result is `v` and its number.
inline Value* call(Graph& graph, std::string_view op, const std::vector<Value*>& operands, const Scope& module = {}) {
  std::vector<Argument> arguments;
  arguments.reserve(operands.size());
  for (Value* operand : operands) arguments.push_back(Argument::positional(operand));
  const std::string name = cat('v', graph.size());
  const std::array results = {ValueSpec{.name = name}};
  const Origin* origin = graph.model().intern(Origin{.scope = graph.model().intern(module)});
  return graph.append({.op = op, .arguments = arguments, .results = results, .origin = origin})->result();
}

/// Layers of five calls, `v0` to `v4` in the first. `Attend` reads the input `mask`.
inline std::unique_ptr<Model> layered(int layers, bool hasModules = true) {
  auto model = std::make_unique<Model>();
  Graph& graph = model->graph();
  Value* x = graph.addInput({.name = "x"});
  Value* mask = graph.addInput({.name = "mask"});
  for (int i = 0; i < layers; ++i) {
    const auto add = [&](std::string_view op, const std::vector<Value*>& operands, std::string_view module) {
      return call(graph, op, operands, {.path = hasModules ? cat("layers.", i, module) : ""});
    };
    Value* attended = add("Attend", {add("Norm", {x}, ".attention"), mask}, ".attention");
    Value* fed = add("Down", {add("Up", {attended}, ".mlp")}, ".mlp");
    x = add("Add", {x, fed}, "");
  }
  graph.setOutputs(std::array{x});
  return model;
}

/// A chain of operators that never repeat, each of which also reads `skips` earlier values.
inline std::unique_ptr<Model> irregular(int calls, int skips = 0) {
  auto model = std::make_unique<Model>();
  Graph& graph = model->graph();
  std::minstd_rand random;
  std::vector<Value*> values = {graph.addInput({.name = "x"})};
  for (int i = 0; i < calls; ++i) {
    std::vector<Value*> operands = {values.back()};
    for (int skip = 0; skip < skips; ++skip) operands.push_back(values[random() % values.size()]);
    values.push_back(call(graph, cat("Op", i), operands));
  }
  graph.setOutputs(std::array{values.back()});
  return model;
}

}  // namespace graphmatch::dot
