#pragma once

#include <deque>
#include <string>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "base/string_map.h"
#include "frameworks/torch/write/call.h"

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
  class DefinitionWriter;

  void define(const Node& node);

  const Model& model_;
  absl::node_hash_map<const Node*, ExactCall> calls_;
  StringSet definedOps_;
  std::vector<std::string> definitions_;
  std::deque<std::string> operandNames_;
};

/// The Python module that registers the operators with these definitions.
std::string pythonModule(const std::vector<std::string>& definitions);

/// Such a `module` with the definitions of an `earlier` one as well.
std::string withDefinitionsOf(std::string_view module, std::string_view earlier);

/// Whether an argument of a merged operator is one of its params: neither an operand nor its body.
bool isParam(const Argument& argument);

}  // namespace graphmatch::pt2
