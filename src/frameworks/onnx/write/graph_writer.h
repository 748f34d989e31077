#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_set.h>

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
  using ValuesByName = ViewMap<const Value*>;
  using ValueSet = absl::flat_hash_set<const Value*>;

  /// A ValueInfo of the file, and the value that it is about now.
  struct Declaration {
    std::string_view bytes;
    const Value* value;
  };

  Rope encode(const Graph& graph, std::string_view source);
  void addInputsAndWeights(Rope& message, const Graph& graph, std::string_view source);
  void addInitializers(Rope& message, std::vector<const Value*> weights);
  void addOutputs(Rope& message, const Graph& graph, std::string_view source);
  void addValueInfos(Rope& message, int number, const Graph& graph, std::string_view source);
  ValueSet declaredInInterface(const Graph& graph) const;
  std::vector<Declaration> ownersOf(std::span<const std::string_view> declarations, const Graph& graph) const;
  bool mayDeclareMore(const Graph& graph) const;
  bool isFunction(const Graph& graph) const;
  Rope declareInner(const Value& value, std::string_view declaration) const;
  void addQuantization(Rope& message, const Graph& graph, std::string_view source) const;
  Rope declare(std::string_view name, const Value& value, std::string_view declaration) const;
  Rope redeclare(std::string_view name, std::string_view declaration) const;
  bool isDropped(const Value& value) const;
  ValuesByName writtenValues(const Graph& graph) const;

  WriteContext& context_;
  const Graph& root_;
  Naming names_;
  NodeWriter nodes_;
};

}  // namespace graphmatch::onnx
