#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "frameworks/tensorflow/file/source_file.h"
#include "frameworks/tensorflow/read/wiring.h"
#include "graphmatch/ir/graph.h"

namespace graphmatch::tensorflow {

/// What the graphs of one file share while it is read.
struct ReadState {
  struct Port {
    std::string_view name;
    Type type;
  };

  Model& model;
  SourceFile& file;
  int64_t producer = 0;                        ///< The version of the GraphDef.
  ViewMap<std::vector<Port>> functionResults;  ///< Of the functions that become graphs.
  ViewMap<const Signature*> signatures;
  uint64_t nodeCount = 0;
  uint64_t itemCount = 0;

  /// The nodes in one field of `message`. It fails once the file passes a limit, as does `count`.
  std::vector<NodeDef> nodesIn(std::string_view message, int number);
  void count(uint64_t items);
  const Signature* signatureOf(std::string_view op);
};

/// Fills one graph with its inputs, weights and calls. Its members throw Failure.
class GraphReader {
 public:
  /// `inputs` are those of a function. `mentions` are the edges that the file has beside those of the nodes.
  GraphReader(ReadState& state, Graph& graph, std::span<const ReadState::Port> inputs, std::vector<NodeDef> nodes,
              std::span<const Edge> mentions = {});

  /// Null if there is no such value.
  Value* valueAt(const Edge& edge) const;

  std::vector<Node*> nodesInFileOrder() const;

 private:
  /// What is known of the results of one node.
  struct Results {
    Node* node = nullptr;
    /// The names under which a function refers to them, each with its first port and the number of its results.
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
  Value* valueAt(size_t position, const Edge& edge) const;
  void read(size_t position);
  bool readAsInput(const WiredNode& node, Results& results);
  std::vector<Type> typesOfResults(const WiredNode& node, const Signature* signature, Results& results);
  void learnFromReader(const Node& call, const NodeDef& def, const Signature& signature);

  ReadState& state_;
  Graph& graph_;
  Wiring wiring_;
  std::vector<Results> results_;
};

}  // namespace graphmatch::tensorflow
