#pragma once

#include <optional>

#include "graphmatch/rewrite/rewrite.h"
#include "match/support.h"
#include "rewrite/splice.h"

namespace graphmatch {

/// Drafts what is to take the place of a match, as the options want it. The arguments must outlive it.
class MatchEditor {
 public:
  /// A splice, or else why there is none.
  struct Proposal {
    std::optional<Splice> splice;
    Miss miss;
  };

  MatchEditor(const RewriteOptions& options, Operators& operators);

  /// Call it before each sweep. Which nodes the back end supports is worked out only once in a sweep.
  void forgetCoverage() { coverage_.reset(); }

  /// It fails only if the matcher runs out of steps.
  absl::StatusOr<Proposal> propose(const Match& match, GraphFacts& facts);

 private:
  absl::StatusOr<Splice> draft(const Match& match, GraphFacts& facts, Location& faultAt) const;
  absl::StatusOr<bool> isSupported(const Match& match, GraphFacts& facts);

  const RewriteOptions& options_;
  std::optional<Support> support_;
  std::optional<Coverage> coverage_;
};

}  // namespace graphmatch
