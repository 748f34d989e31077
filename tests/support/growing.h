#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "graphmatch/ir/model.h"

namespace graphmatch {

/// A graph made by repeating one step, which returns its last value.
class Growing {
 public:
  using Step = std::function<Value*(Growing&, Value* last)>;

  Growing(Dialect dialect, size_t count, const Step& step) : input(model.graph().addInput({"x"})) {
    model.info().dialect = dialect;
    Value* last = input;
    for (size_t i = 0; i < count; ++i) last = step(*this, last);
    last = call("End", {last});
    model.graph().setOutputs({&last, 1});
  }

  Value* call(std::string_view op, std::initializer_list<Value*> operands) {
    std::vector<Argument> arguments;
    for (Value* operand : operands) arguments.push_back(Argument::positional(operand));
    const ValueSpec result{"v"};
    return model.graph().append({.op = op, .arguments = arguments, .results = {&result, 1}})->result();
  }

  Model model;
  Value* input;
};

inline Value* chainLink(Growing& graph, Value* last) { return graph.call("A", {last}); }
inline Value* oneMoreUser(Growing& graph, Value* /*last*/) { return graph.call("A", {graph.input}); }
inline Value* residualBlock(Growing& graph, Value* last) { return graph.call("Add", {graph.call("A", {last}), last}); }

}  // namespace graphmatch
