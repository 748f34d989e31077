#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "graphmatch/ir/model.h"

namespace graphmatch::onnx {

/// A call on its way to another opset: its operator, inputs and attributes, and the calls that it gains before and
/// after it. The graph changes only at `commit`. Its members throw Failure.
class RaisedCall {
 public:
  RaisedCall(Node& node, int64_t opset);

  const Node& node() const { return node_; }

  /// The opset that it is meant for.
  int64_t opset() const { return opset_; }

  std::string_view op() const { return op_; }
  void setOp(std::string_view op);

  /// Null for an input that is left out.
  Value* input(size_t index) const;
  void setInput(size_t index, Value* value);

  std::span<const Argument> attributes() const { return attributes_; }

  /// None for an absent attribute. These fail for a reference to an attribute of the enclosing function.
  Term attribute(std::string_view name) const;
  Term takeAttribute(std::string_view name);
  void setAttribute(std::string_view name, const Term& term);

  /// New weights: a vector of i64; and a number or a list in `dtype`, with `hint` in its name.
  Value* vectorOf(std::initializer_list<int64_t> numbers);
  Value* constant(const Term& numbers, DType dtype, std::string_view hint);

  /// The result of a new call before this one.
  Value* precede(std::string_view op, std::initializer_list<Argument> arguments);

  /// Gives the result the sizes in `shape`.
  void reshapeResult(Value* shape);

  /// Edits the graph. It refers to values that the commit of an earlier node may replace, so commit later nodes first.
  void commit();

 private:
  void requireOneResult() const;
  Value* weight(const Tensor& content, std::string_view hint);
  Node* replace(std::span<const Argument> arguments);

  Node& node_;
  Graph& graph_;
  int64_t opset_;
  std::string_view op_;
  std::vector<Value*> inputs_;
  std::vector<Argument> attributes_;
  std::vector<Node*> drafts_;
  Value* resultShape_ = nullptr;
  bool isChanged_ = false;
};

}  // namespace graphmatch::onnx
