#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include "base/string_map.h"
#include "dialect/signature.h"
#include "frameworks/onnx/dialect/inference/call.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::onnx::inference {

/// Runs graphs on Facts instead of tensors. Its work is limited: once that is used up, it visits no further values.
class Interpreter {
 public:
  /// Sees each tensor that is not a constant, with the facts that follow from its operands. What it makes of those is
  /// what later nodes get.
  using Visitor = std::function<void(Value& value, Facts& facts)>;

  explicit Interpreter(const Model& model);

  /// Runs the main graph, and each function on unknown inputs. `visit` is not called for the run of a function at one
  /// of its calls, since the types in a function belong to no one call.
  void runModel(const Visitor& visit);

  /// The facts about the results of `node`, from the types and constants of its operands alone.
  std::vector<Facts> resultsOf(const Node& node);

  /// Whether the operator of `node` has a rule, or is a function of the model.
  bool knowsOperatorOf(const Node& node);

  /// Counts work that a visitor has done against the limit.
  void addWork(size_t work) { work_ += work; }

 private:
  /// Null stands for an input that is left out.
  using Inputs = std::vector<const Facts*>;
  using Lookup = absl::FunctionRef<const Facts&(const Value*)>;

  struct Operator {
    const Graph* function = nullptr;
    const Signature* signature = nullptr;
    Rule rule = nullptr;
    int64_t opset = 0;
  };

  const Operator& operatorOf(const Node& node);
  std::vector<Facts> run(const Graph& graph, const Inputs& passed, const Inputs& captured);
  std::vector<Facts> runUnvisited(const Graph& graph, const Inputs& passed, const Inputs& captured);
  std::vector<Facts> runNode(const Node& node, Lookup lookup);
  std::vector<Facts> runControlFlow(const Node& node, int64_t opset, const Inputs& inputs, const Inputs& captured);
  void settle(Value& value, Facts& facts);
  void countSteps(size_t steps);

  const Model& model_;
  ViewMap<const Graph*> functions_;
  absl::node_hash_map<uint32_t, Operator> operators_;
  const Visitor* visit_ = nullptr;  // Null within a call of a function, and in a trial run of a loop.
  int depth_ = 0;
  size_t unvisitedSteps_ = 0;
  size_t work_ = 0;
};

}  // namespace graphmatch::onnx::inference
