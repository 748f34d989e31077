#include "ir/waiting.h"

#include <algorithm>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "graphmatch/ir/graph.h"

namespace graphmatch {

std::span<const Argument> waitsOf(const Node& node) {
  std::span<const Argument> arguments = node.arguments();
  if (!arguments.empty() && arguments.back().passing == Passing::Body)
    arguments = arguments.first(arguments.size() - 1);
  const auto reads = [](const Argument& argument) { return argument.passing != Passing::After; };
  // A node may wait for thousands, and each of those uses asks.
  return {std::partition_point(arguments.begin(), arguments.end(), reads), arguments.end()};
}

size_t countWaitingCalls(const Value& value) {
  return std::count_if(value.uses().begin(), value.uses().end(), [](const Use* use) { return isWaitOfCall(*use); });
}

bool isGraphOutput(const Value* value) {
  const std::span<Value* const> outputs = value->producer()->graph().outputs();
  if (outputs.size() <= value->useCount()) return std::ranges::count(outputs, value) > 0;
  return std::any_of(value->uses().begin(), value->uses().end(), [](const Use* use) { return !use->user()->isCall(); });
}

void addWaits(Node& node, std::span<Value* const> values) {
  std::vector<Argument> arguments(node.arguments().begin(), node.arguments().end());
  const ptrdiff_t bodies = node.body() ? 1 : 0;
  absl::flat_hash_set<const Value*> operands(node.operands().begin(), node.operands().end());
  for (Value* value : values) {
    if (operands.insert(value).second) arguments.insert(arguments.end() - bodies, waitFor(value));
  }
  if (arguments.size() > node.arguments().size()) node.graph().setArguments(&node, arguments);
}

bool dropWaits(Node& node, absl::FunctionRef<bool(const Value&)> isDropped) {
  const auto goes = [&](const Argument& argument) {
    return argument.passing == Passing::After && isDropped(*argument.term.asValue());
  };
  if (std::ranges::none_of(waitsOf(node), goes)) return false;
  std::vector<Argument> arguments(node.arguments().begin(), node.arguments().end());
  std::erase_if(arguments, goes);
  node.graph().setArguments(&node, arguments);
  return true;
}

}  // namespace graphmatch
