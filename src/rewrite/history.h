#pragma once

#include <span>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "match/miss.h"

namespace graphmatch {

/// What the last sweep of a rule cannot tell about why it did not apply: that another rule took its nodes, or that it
/// never had a place to start.
class History {
 public:
  /// Notes how each rule matches before any of them runs. The model and the rules must outlive the result.
  static absl::StatusOr<History> begin(const Model& model, const std::vector<Rule>& rules, const MatchOptions& options);

  void record(const RuleData& rule, std::span<const Node* const> removed);

  /// Adds what there is to say about the rule at `index`.
  void explain(size_t index, MissLog& log) const;

 private:
  struct Start {
    const RuleData* rule;
    std::vector<AnchorGraph> matches;
    bool hasRoot;
  };

  explicit History(const Model& model) : model_(&model) {}
  const RuleData* consumerOf(const AnchorGraph& match, const RuleData* rule) const;

  const Model* model_;
  std::vector<Start> starts_;
  absl::flat_hash_set<const RuleData*> applied_;
  absl::flat_hash_map<const Node*, const RuleData*> removedBy_;
};

}  // namespace graphmatch
