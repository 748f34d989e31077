#pragma once

#include <span>

#include <absl/functional/function_ref.h>

#include "graphmatch/ir/node.h"

// Operands that a node only waits for: those of `Passing::After`.
namespace graphmatch {

inline Argument waitFor(Value* value, std::string_view name = {}) { return {name, Passing::After, Term::value(value)}; }

/// The arguments by which `node` waits.
std::span<const Argument> waitsOf(const Node& node);

/// `node.operands()` in two parts: those that it reads, and those that it waits for.
inline std::span<Value* const> readOperandsOf(const Node& node) {
  return node.operands().first(node.operands().size() - waitsOf(node).size());
}
inline std::span<Value* const> awaitedBy(const Node& node) { return node.operands().last(waitsOf(node).size()); }

inline bool onlyWaits(const Use& use) { return use.index() >= readOperandsOf(*use.user()).size(); }

/// Whether a call waits through `use`, as opposed to the end of a graph.
inline bool isWaitOfCall(const Use& use) { return use.user()->isCall() && onlyWaits(use); }

/// The number of uses by which calls wait for `value`.
size_t countWaitingCalls(const Value& value);

/// Whether `value` is among the outputs of its graph, as a result or as one that must stay.
bool isGraphOutput(const Value* value);

/// Lets `node` also wait for those of `values` that are not among its operands yet.
void addWaits(Node& node, std::span<Value* const> values);

/// Removes those waits of `node` for which `isDropped` holds. Returns whether there was any.
bool dropWaits(Node& node, absl::FunctionRef<bool(const Value&)> isDropped);

}  // namespace graphmatch
