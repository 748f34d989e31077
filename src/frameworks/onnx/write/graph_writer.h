#pragma once

#include <string_view>
#include <vector>

#include "frameworks/onnx/write/declaration_writer.h"
#include "frameworks/onnx/write/node_writer.h"

namespace graphmatch::onnx {

/// Encodes a main graph or the inside of a function, with the graphs nested in it.
class GraphWriter {
 public:
  /// `namesakes` is as for `Naming`.
  GraphWriter(WriteContext& context, const Graph& root, StringSet* namesakes = nullptr);
  GraphWriter(const GraphWriter&) = delete;
  GraphWriter& operator=(const GraphWriter&) = delete;

  /// The Graph message of the main graph.
  Rope mainGraph();

  /// Adds the inputs, outputs, nodes and declarations to a Function message that replaces `source`, if not empty.
  void addFunctionContent(Rope& message, std::string_view source);

  const NodeWriter& nodes() const { return nodes_; }

 private:
  Rope encode(const Graph& graph, std::string_view source);
  void addInputsAndWeights(Rope& message, const Graph& graph, std::string_view source);
  void addInitializers(Rope& message, std::vector<const Value*> weights);

  WriteContext& context_;
  const Graph& root_;
  Naming names_;
  DeclarationWriter declarations_;
  NodeWriter nodes_;
};

}  // namespace graphmatch::onnx
