#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "graphmatch/base/abi.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/ir/model.h"
#include "graphmatch/pattern/rule.h"

#pragma GCC visibility push(default)
namespace graphmatch {

/// One match: a view of some nodes of a graph. It changes nothing, and is valid as long as the model.
class AnchorGraph {
 public:
  /// For the library's own use.
  explicit AnchorGraph(const Match& match);

  /// The name of the rule that matched.
  const std::string& rule() const { return rule_; }

  /// The graph that holds the nodes, which may be a nested one.
  Graph& graph() const { return nodes_.front()->graph(); }

  /// The matched nodes, in topological order.
  const std::vector<Node*>& nodes() const { return nodes_; }

  /// The values that the pattern's inputs bound, in its order. One value may appear twice, as in `x + x`.
  const std::vector<Value*>& inputs() const { return inputs_; }

  /// The other outside values that the nodes read, such as weights that the pattern does not mention.
  std::vector<Value*> otherInputs() const;

  /// The pattern's outputs in its order, then every other result that is used outside the match.
  const std::vector<Value*>& outputs() const { return outputs_; }

  /// What each `%name` and `$name` of the pattern bound, in the pattern's order. An absent one is None. A list lives as
  /// long as this match, or a copy of it.
  const std::vector<std::pair<std::string, Term>>& bindings() const { return bindings_; }

  /// The node of each `@label` of the pattern.
  const std::vector<std::pair<std::string, Node*>>& labels() const { return labels_; }

  /// For "@name", the node with that label, or else the producer of the pattern's `%name`. For any other text, the
  /// matched node with a result of that name. Null if there is none.
  Node* getNodeByTensorName(std::string_view name) const;

  /// For the library's own use: the node of one of the pattern's calls, or null if it is in an unused alternative.
  Node* nodeOfCall(size_t index) const { return index < calls_.size() ? calls_[index] : nullptr; }

 private:
  std::string rule_;
  std::vector<Node*> nodes_;
  std::vector<Node*> calls_;
  std::vector<Value*> inputs_;
  std::vector<Value*> outputs_;
  std::vector<std::pair<std::string, Term>> bindings_;
  std::vector<std::pair<std::string, Node*>> labels_;
  std::vector<std::shared_ptr<const std::vector<Term>>> lists_;
};

/// Places where a rule came close but did not apply, all for one cause.
struct NearMiss {
  enum class Verdict : uint8_t {
    NoMatch,  ///< The graph differs from the pattern.
    Refused,  ///< It matched, but a guard failed, the rewrite would be unsafe, or something else took the nodes.
    Matches,  ///< It is no miss at all. Only `explainAt` says so.
  };

  Verdict verdict = Verdict::NoMatch;
  std::string rule;
  std::string file;  ///< With `line` and `column`, the place in the rule that failed. Line 0 if it has no text.
  uint32_t line = 0;
  uint32_t column = 0;
  std::string cause;     ///< One sentence, about the first of `nodes`.
  std::string expected;  ///< The two sides of the cause, where it has sides.
  std::string found;
  size_t matchedCalls = 0;         ///< How many of the pattern's calls had matched.
  std::vector<std::string> nodes;  ///< The label of the node at fault in each place.

  /// `FILE:LINE:COLUMN: 12 candidates: CAUSE`, then the verdict, the progress and some nodes on a second line.
  std::string toString() const;
};

struct MatchOptions {
  /// Whether to fill `MatchResult::nearMisses`.
  bool explain = false;

  /// Whether to list every distinct set of nodes that matches. By default a node is in one match at most: earlier
  /// rules win, then the match whose root comes first in the graph.
  bool overlapping = false;

  /// The steps after which a rule's sweep of a graph fails, beside `limits::kMatchStepsPerNode` for each node.
  uint64_t maxSteps = limits::kMatchSteps;
};

struct MatchResult {
  std::vector<AnchorGraph> matches;  ///< By rule, then by graph, outer ones first, then by the order of their roots.
  std::vector<NearMiss> nearMisses;  ///< By rule, then furthest first.
  size_t refused = 0;  ///< Places where a pattern fits, but that are not listed because of a guard or a refusal.
};

/// Finds where `rules` match in `model`, nested graphs included. Guards apply, and so does a rule's ban on outside
/// uses of its inner values. It fails only if the matcher runs out of steps. O(nodes x pattern size) for a pattern
/// with one sink.
absl::StatusOr<MatchResult> findMatches(const Model& model, const std::vector<Rule>& rules,
                                        const MatchOptions& options = {});

}  // namespace graphmatch
#pragma GCC visibility pop
