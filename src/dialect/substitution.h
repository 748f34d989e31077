#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "graphmatch/ir/model.h"
#include "ir/ordered_nodes.h"

namespace graphmatch {

/// How a rule spells a value of its replacement, for hints. Any part may be empty.
struct Wording {
  const Value* value = nullptr;
  std::string_view name;     ///< `%t`.
  std::string_view call;     ///< `gather(%x, 0, %i)`.
  std::string_view operand;  ///< `%x`: the first variable that the call reads.
};

/// Values that are about to take the place of others. The graph is still as it was.
struct Substitution {
  std::span<Value* const> olds;
  std::span<Value* const> replacements;  ///< One for each: a result of a draft, or a value of the graph.
  std::span<Node* const> drafts;         ///< In topological order.
  std::span<Node* const> removed;        ///< In topological order.
  std::span<const Wording> wordings;
  std::span<Value* const> awaited;  ///< Inner values that go. What waits for them then waits for the first replacement.
  std::span<Node* const> matched;   ///< Those that stay too.

  bool removes(const Node* node) const { return isAmongOrdered(node, removed); }

  Wording wordingOf(const Value* value) const {
    const auto isThis = [&](const Wording& wording) { return wording.value == value; };
    const auto found = std::find_if(wordings.rbegin(), wordings.rend(), isThis);
    return found == wordings.rend() ? Wording() : *found;
  }
};

/// Calls of one graph, with the values that they read from outside and those that they give.
struct RegionBorder {
  std::span<Node* const> members;
  std::span<Value* const> inputs;
  std::span<Value* const> outputs;
  bool becomesCall = true;  ///< Otherwise it becomes a model of its own.
};

/// A type that a value must be given along with a substitution.
struct Retyping {
  Value* value;
  Type type;
};

}  // namespace graphmatch
