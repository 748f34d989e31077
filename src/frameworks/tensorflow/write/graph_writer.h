#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "analysis/operators.h"
#include "frameworks/tensorflow/dialect/control_flow.h"
#include "frameworks/tensorflow/write/node_writer.h"

namespace graphmatch::tensorflow {

/// What the graphs of one file share while it is written.
struct WriteState {
  WriteState(const Model& written, const SourceFile& source, bool forceReencode)
      : model(written), file(source), operators(written), reencodes(forceReencode) {}

  const Model& model;
  const SourceFile& file;
  Operators operators;
  bool reencodes;

  /// The functions of the merged operators, as fields of the library; and the name of each by its anonymous form.
  Rope mergedFunctions;
  StringMap<std::string> functionsByForm;
  UniqueNames functionNames;

  absl::flat_hash_map<const Graph*, std::vector<std::string>> outputNames;  ///< Of the functions called so far.
};

/// Encodes the nodes of one graph. Its members throw Failure.
class GraphWriter {
 public:
  /// `inputNames` are those of a function's inputs. Any further input, and every weight, becomes a node.
  GraphWriter(WriteState& state, const Graph& graph, NodeNaming::Place place,
              std::span<const std::string> inputNames = {});

  /// The text by which an input of a node, or an output of a function, refers to `value`.
  std::string edgeTo(const Value& value);
  /// The name of `node`. An input or a weight that has not been written yet is written now.
  const std::string& nameOf(const Node& node);

  /// The nodes, as fields of a GraphDef or a FunctionDef. Call it last.
  Rope take() { return std::move(nodes_); }

 private:
  void addCall(const Node& node);
  void addForwarder(const NodeNaming::Forwarder& forwarder);
  void add(const Node& node, NodePlace place);
  std::string sourceFor(const Node& reader, const Value& operand);
  std::string spellPort(const Value& value);

  WriteState& state_;
  const Graph& graph_;
  bool isMain_;
  int field_;
  NodeNaming names_;
  absl::flat_hash_set<const Node*> written_;  // Of the inputs and weights.
  std::deque<const Node*> oldWeights_;        // That are still to be written.
  absl::flat_hash_set<const Node*> arguments_;
  absl::flat_hash_map<const Node*, std::vector<size_t>> resultCounts_;
  Rope nodes_;

  // For old loops: a node that runs in each iteration, and the copies of weights that wait for it.
  Contexts contexts_;
  std::map<std::vector<std::string_view>, const Node*> anchors_;
  absl::flat_hash_map<std::pair<const Node*, const Value*>, std::string> copies_;
};

}  // namespace graphmatch::tensorflow
