#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

// The first pass of the reader works on names alone. It finds what each nested graph takes from outside, which the
// IR needs before it can make the owning node, and puts the nodes in a topological order.
namespace graphmatch::onnx {

struct ScannedGraph;

struct ScannedNode {
  std::string_view message;
  std::vector<ScannedGraph> graphs;        ///< In the order of the attributes.
  std::vector<std::string_view> captures;  ///< The outer names that any of them reads.
};

/// The parts of a Graph or Function message.
struct ScannedGraph {
  /// An input, an output or an initializer. A function's inputs and outputs have no message.
  struct Item {
    std::string_view name;
    std::string_view message;
    bool sparse = false;
  };

  std::string_view message;
  std::vector<Item> inputs;
  std::vector<Item> initializers;
  std::vector<Item> outputs;
  std::vector<std::string_view> valueInfos;
  std::vector<ScannedNode> nodes;           ///< Sorted; in the file's order if that is topological.
  std::vector<std::string_view> freeNames;  ///< What it reads and does not define.
};

/// Scans the graphs of one model that has passed `checkSize`, and limits their captures together.
class GraphScanner {
 public:
  ScannedGraph graph(std::string_view message);
  ScannedGraph function(std::string_view message);

  /// The first name that one graph has defined twice. Each reader of such a name gets the last definition before it.
  std::optional<std::string_view> definedTwice() const { return definedTwice_; }

 private:
  ScannedNode node(std::string_view message);

  std::optional<std::string_view> definedTwice_;
  size_t capturedInputs_ = 0;
};

}  // namespace graphmatch::onnx
