#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "frameworks/tensorflow/read/read_state.h"
#include "frameworks/tensorflow/read/wiring.h"
#include "graphmatch/ir/graph.h"

namespace graphmatch::tensorflow {

/// Fills one graph with its inputs, weights and calls. Its members throw Failure.
class GraphReader {
 public:
  /// `inputs` are those of a function. `mentions` are the edges that the file has beside those of the nodes.
  GraphReader(ReadState& state, Graph& graph, std::span<const FunctionPort> inputs, std::vector<NodeDef> nodes,
              std::span<const Edge> mentions = {});

  /// Null if there is no such value.
  Value* valueAt(const Edge& edge) const;

  std::vector<Node*> nodesInFileOrder() const;

 private:
  /// What is known of the results of one node.
  struct Results {
    Node* node = nullptr;
    /// One result of the signature, by whose name a function refers to the `count` ports from `first` on.
    struct Group {
      std::string_view name;
      size_t first;
      size_t count;
    };
    std::vector<Group> groups;
    /// For an unknown operator: how many its readers imply, and in a function the edges by which they name them.
    bool isUnknown = false;
    size_t impliedCount = 1;
    std::vector<Edge> namedPorts;
  };

  void noteMention(size_t position, const Edge& edge);
  std::optional<size_t> portAt(const Results& results, const Edge& edge) const;
  Value* valueAt(size_t position, const Edge& edge) const;
  void read(size_t position);
  Value* readAsInput(const WiredNode& node);
  void readCall(const WiredNode& node, Results& results);
  std::vector<Type> typesOfResults(const WiredNode& node, const Signature* signature, Results& results);
  void learnFromAttributes(const Node& call, const NodeDef& def, const Signature& signature);

  ReadState& state_;
  Graph& graph_;
  Wiring wiring_;
  std::vector<Results> results_;
};

}  // namespace graphmatch::tensorflow
