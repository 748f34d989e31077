#pragma once

#include <vector>

#include <absl/container/inlined_vector.h>
#include <absl/status/statusor.h>

#include "analysis/graph_facts.h"
#include "dialect/substitution.h"
#include "rewrite/type_checks.h"

namespace graphmatch {

class Verifier;

/// A new weight that takes the name of an old one, if the splice erases that.
struct Succession {
  const Value* old;
  Value* heir;
};

/// An edit that was built aside: `drafts` are to compute `replacements`, which take the place of `olds`.
struct Splice {
  std::vector<Node*> matched;        ///< In topological order. Those that nothing needs afterwards are erased.
  std::vector<Value*> olds;          ///< Results of matched nodes.
  std::vector<Value*> replacements;  ///< One for each: a result of a draft, a drafted weight or a value of the graph.
  std::vector<Node*> drafts;         ///< In topological order, placeholders of new weights included.
  std::string_view rule;

  /// The drafts run the matched nodes themselves, as a merged operator does, so they alias, write and lay out their
  /// results as those did.
  bool isOutline = false;

  absl::InlinedVector<Wording, 2> wordings;  ///< Of the drafts' results, where a rule made them.

  /// It is that of a rule which does not speak of quantisation.
  bool isForFloats = false;
  bool inlines = false;  ///< It is an outline whose drafts are the calls of a graph that the matched node ran.

  /// Nothing but the old values has read their replacements, so it does not matter who writes to those.
  bool ownsReplacements = false;

  std::vector<Succession> successions;
};

/// What a splice did. Erased nodes stay readable.
struct Change {
  absl::InlinedVector<const Node*, 8> removed;
  absl::InlinedVector<const Node*, 8> added;
};

/// Validates `splice` and then commits it, which cannot fail. An error says why it is refused, and nothing has changed:
/// it would make a cycle, change a type, cross a write, change what aliases what, or change nothing at all. A
/// `verifier` has the last word.
absl::StatusOr<Change> applySplice(Splice&& splice, GraphFacts& facts, Verifier* verifier = nullptr);

/// What `applySplice` would say, without committing.
absl::Status checkSplice(Splice&& splice, GraphFacts& facts);

}  // namespace graphmatch
