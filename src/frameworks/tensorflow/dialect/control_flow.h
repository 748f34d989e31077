#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "graphmatch/ir/graph.h"

// Old conditionals and loops, which are nodes among the others.
namespace graphmatch::tensorflow {

//
// A loop has an edge from each NextIteration back to a Merge. A graph has no cycles, so that edge is turned round: the
// NextIteration waits for the Merge, under a name that says so. Each Exit waits for the NextIterations of its loop,
// which puts the whole loop before its results. Neither wait is a control edge in the file.

enum class Steering : uint8_t { None, Switch, Merge, Enter, Exit, NextIteration, Other };

Steering steeringOf(std::string_view op);

/// The name of the wait of an Exit.
inline constexpr std::string_view kEndOfLoop = "loop";

/// The name of the wait by which a NextIteration is an operand of a Merge: its last one, or that at a position.
std::string nameOfBackEdge(std::optional<size_t> position);

/// A back edge into a Merge.
struct BackEdge {
  size_t position;  ///< Among all its operands; the greatest number for the last.
  const Value* value;
};

/// In the order of their positions.
std::vector<BackEdge> backEdgesOf(const Node& merge);

/// Whether `node` is an unread Switch, Exit or pivot, which TensorFlow makes whether or not anything needs it.
bool isLooseEnd(const Node& node);

/// Where a value exists: within which loops, and on which sides of which Switches. Elsewhere it is dead.
struct Context {
  struct Condition {
    uint32_t predicate;  ///< The id of a value.
    size_t side;
    size_t depth;  ///< The number of loops around it.

    auto operator<=>(const Condition&) const = default;  // NOLINT(modernize-use-nullptr): for its implied 0
  };

  std::vector<std::string_view> frames;  ///< Outermost first.
  std::set<Condition> conditions;

  bool operator==(const Context&) const = default;
  bool operator<(const Context& other) const {
    return std::tie(frames, conditions) < std::tie(other.frames, other.conditions);
  }
};

/// Finds contexts, and remembers them. Equal ones have one address. It errs on the side of telling them apart.
class Contexts {
 public:
  const Context* outermost() { return share({}); }
  const Context* of(const Value& value);

  /// The context of a control edge from `node`, which is live on either side of a Switch.
  const Context* after(const Node& node);

  /// The context in which all operands of `node` exist, and all that it waits for.
  const Context* before(const Node& node);

  /// The context with the innermost loop of `parts`, and the conditions of them all.
  const Context* whereAllExist(std::span<const Context* const> parts);

 private:
  const Context* share(Context context) { return &*distinct_.insert(std::move(context)).first; }
  const Context* find(const Node& node);
  const Context* ofMerge(const Node& merge);

  std::set<Context> distinct_;
  absl::flat_hash_map<const Node*, const Context*> known_;
};

}  // namespace graphmatch::tensorflow
