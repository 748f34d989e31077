#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graphmatch/ir/model.h"

namespace graphmatch {

/// What `gm info` shows. It owns its data, so it may outlive the model.
struct ModelSummary {
  /// An input or an output of the main graph.
  struct Port {
    std::string name;  ///< Empty for an output that is a literal.
    std::string type;  ///< As SSA text spells it; for a literal, its value.
    std::string role;  ///< Empty for an ordinary one; otherwise such as `token` or `buffer_mutation:bn.running_mean`.
  };

  /// Weights that are counted together. Tied weights count once.
  struct Weights {
    DType dtype = DType::Unknown;
    uint64_t tensors = 0;
    uint64_t elements = 0;
    uint64_t bytes = 0;
  };

  struct OperatorCount {
    std::string op;
    uint64_t count = 0;
  };

  ModelInfo info;
  std::vector<Port> inputs;  ///< Without the weights.
  std::vector<Port> outputs;
  Weights weights;                       ///< All of them, with no dtype.
  std::vector<Weights> weightsByDType;   ///< Largest first.
  std::vector<OperatorCount> operators;  ///< Most frequent first, then by name.
  uint64_t nodes = 0;                    ///< Like `operators`, with nested graphs and functions but not merged bodies.
  uint64_t nestedGraphs = 0;
  uint64_t functions = 0;

  /// For people and for programs. Both end in a newline.
  std::string toText() const;
  std::string toJson() const;
};

/// Takes stock of `model` in O(N), without reading a weight.
ModelSummary summarize(const Model& model);

}  // namespace graphmatch
