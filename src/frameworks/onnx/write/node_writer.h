#pragma once

#include <string_view>

#include "frameworks/onnx/write/attribute_writer.h"
#include "frameworks/onnx/write/naming.h"
#include "frameworks/onnx/write/write_context.h"

namespace graphmatch::onnx {

/// Encodes the nodes of a main graph or a function, and of the graphs nested in it.
class NodeWriter {
 public:
  NodeWriter(WriteContext& context, const Naming& names, GraphEncoder encodeGraph)
      : context_(context), names_(names), encodeGraph_(std::move(encodeGraph)) {}

  /// Adds the nodes of `graph` to the field `number` of `message`, followed by the Identities that its outputs need.
  void addNodes(Rope& message, int number, const Graph& graph);

  /// A Constant node that stands in for a weight.
  Rope constant(const Value& weight);

  /// What the nodes that were encoded anew use: domains, and attributes of the enclosing function.
  const Domains& domains() const { return domains_; }
  const References& references() const { return references_; }

 private:
  Rope encode(const Node& node);
  void addInputs(Rope& message, const Node& node) const;
  void addAttributes(Rope& message, const Node& node);
  void passReferences(Rope& message, const Node& node, const References& references);
  void checkOperator(const Node& node) const;
  void useDomain(std::string_view domain);

  WriteContext& context_;
  const Naming& names_;
  GraphEncoder encodeGraph_;
  Domains domains_;
  References references_;
};

}  // namespace graphmatch::onnx
