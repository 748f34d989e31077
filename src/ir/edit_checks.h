#pragma once

#include <cstddef>
#include <span>

#include <absl/status/status.h>

#include "graphmatch/ir/graph.h"

// The preconditions of edits. Each returns what is wrong, as a clause, and changes nothing.
namespace graphmatch {

/// That a node or a value is attached to `graph`.
absl::Status checkPartOf(const Graph& graph, const Node* node);
absl::Status checkPartOf(const Graph& graph, const Value* value);

/// That a node of that kind can go before `position`, which may be null.
absl::Status checkPosition(const Graph& graph, Node::Kind kind, const Node* position);

/// That `value` is defined before `reader` runs.
absl::Status checkDefinedBefore(const Value& value, const Node& reader);

/// That no node holds `graph`, and so relies on its inputs and outputs.
absl::Status checkNotHeld(const Graph& graph);

/// That `graph` is neither the main one nor a function, and that no node but `user`, which may be null, ever held it.
absl::Status checkSpare(const Graph& graph, const Node* user);

absl::Status checkType(const Type& type);
absl::Status checkStored(const Stored& stored);

/// Of a new value, and of a new call apart from its arguments.
absl::Status checkValueSpec(const ValueSpec& spec);
absl::Status checkNodeSpec(const NodeSpec& spec);

/// The call that is to get some arguments.
struct CallSite {
  const Node* position;  ///< The arguments are read just before this node, or by it.
  const Node* call;      ///< Null for a new one.
  size_t resultCount;
  size_t earlierOperands = 0;  ///< Those that it gets besides.
};

absl::Status checkArguments(std::span<const Argument> arguments, const CallSite& site);

/// Whether `body` has that many inputs, apart from weights of its own that follow them.
bool takesOperands(const Graph& body, size_t count);

}  // namespace graphmatch
