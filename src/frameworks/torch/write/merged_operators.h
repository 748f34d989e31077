#pragma once

#include <deque>
#include <string>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "base/string_map.h"
#include "frameworks/torch/write/exact_call.h"

namespace graphmatch::pt2 {

/// The custom operators that stand for a model's merged operators. Calls that compute the same thing share an
/// overload, which is named after a hash of its definition: the modules of several models can be imported together.
class MergedOperators {
 public:
  /// Fails for a body that a custom operator cannot hold.
  explicit MergedOperators(const Model& model);

  /// The call of the custom operator for a node that has a body.
  const ExactCall& callOf(const Node& node) const { return calls_.at(&node); }

  /// As JSON; each after those that it calls.
  const std::vector<std::string>& definitions() const { return definitions_; }

 private:
  void define(const Node& node);

  const Model& model_;
  absl::node_hash_map<const Node*, ExactCall> calls_;
  StringSet definedOps_;
  std::vector<std::string> definitions_;
  std::deque<std::string> operandNames_;
};

/// Whether an argument of a merged operator is one of its params: neither an operand nor its body.
bool isParam(const Argument& argument);

}  // namespace graphmatch::pt2
