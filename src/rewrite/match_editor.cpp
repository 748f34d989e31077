#include "rewrite/match_editor.h"

#include <algorithm>

#include "base/status.h"
#include "rewrite/kept_body.h"
#include "rewrite/outline.h"
#include "rewrite/replacement_builder.h"

namespace graphmatch {

MatchEditor::MatchEditor(const RewriteOptions& options, Operators& operators) : options_(options) {
  if (!options.supported.empty()) support_.emplace(options.supported, operators);
  if (options.keepsBodies) operators.expectBodies();
}

absl::StatusOr<Splice> MatchEditor::draft(const Match& match, GraphFacts& facts, Location& faultAt) const {
  if (!match.rule->replacement)
    return draftMerge(match, options_.op.empty() ? operatorNameOf(*match.rule) : options_.op, facts);
  if (!options_.keepsBodies) return buildReplacement(match, facts, faultAt);
  GM_ASSIGN_OR_RETURN(Splice splice, buildReplacement(match, facts, faultAt));
  faultAt = match.rule->where;
  return withKeptBody(std::move(splice), facts);
}

absl::StatusOr<bool> MatchEditor::isSupported(const Match& match, GraphFacts& facts) {
  if (!support_) return false;
  if (!coverage_) {
    GM_ASSIGN_OR_RETURN(coverage_, support_->coverageOf(match.nodes[0]->graph(), facts));
  }
  return std::ranges::all_of(match.nodes, [&](const Node* node) { return coverage_->has(node); });
}

absl::StatusOr<MatchEditor::Proposal> MatchEditor::propose(const Match& match, GraphFacts& facts) {
  const Node* root = match.nodes.back();
  GM_ASSIGN_OR_RETURN(const bool isAllSupported, isSupported(match, facts));
  Location where = match.rule->where;
  absl::StatusOr<Splice> splice = draft(match, facts, where);

  const bool onlyRemoves = splice.ok() && std::ranges::none_of(splice->drafts, &Node::isCall);
  if (isAllSupported && match.nodes.size() == 1 && !onlyRemoves) {
    const std::string cause = cat("the back end has ", printable(root->op()), ", so it stays");
    return Proposal{.miss = {.where = match.rule->where, .node = root, .cause = cause}};
  }
  if (!splice.ok()) return Proposal{.miss = refusal(where, root, messageOf(splice.status()))};
  for (Node* call : splice->drafts) {
    if (!isAllSupported || !call->isCall() || support_->hasAlone(*call, facts)) continue;
    return Proposal{.miss = refusal(match.rule->where, root,
                                    cat("it would call ", printable(call->op()), ", which the back end lacks"))};
  }
  return Proposal{.splice = *std::move(splice)};
}

}  // namespace graphmatch
