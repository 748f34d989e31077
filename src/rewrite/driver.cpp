#include "rewrite/driver.h"

#include "graphmatch/base/limits.h"
#include "match/misspellings.h"
#include "rewrite/inside_out.h"

namespace graphmatch {
namespace {

std::string titleOf(const RuleData& rule) {
  const std::string place =
      rule.where.line == 0 ? "" : cat(" (", printable(rule.file->name), ':', rule.where.line, ')');
  return cat("the rule ", quote(rule.name), place);
}

RewriteReport::RuleCounts& countsOf(const std::string& rule, RewriteReport& report) {
  const auto found = std::ranges::find(report.rules, rule, &RewriteReport::RuleCounts::name);
  return found != report.rules.end() ? *found : report.rules.emplace_back(RewriteReport::RuleCounts{rule});
}

void addVerification(const Verification& more, Verification& total) {
  total.verified += more.verified;
  total.trials += more.trials;
  total.unverified.insert(total.unverified.end(), more.unverified.begin(), more.unverified.end());
}

}  // namespace

Driver::Driver(Model& model, const std::vector<Rule>& rules, const RewriteOptions& options)
    : model_(model),
      rules_(rules),
      options_(options),
      operators_(model),
      editor_(options, operators_),
      firstNewId_(model.nodeIdLimit()) {
  declareOperators(rules, operators_);
  for (const Rule& rule : rules) runs_.push_back({&rule.data(), MissLog(rule.data())});
  if (options.verify) verifier_ = std::make_unique<Verifier>(*options.verify);
}

absl::Status Driver::begin() {
  if (!options_.op.empty()) GM_RETURN_IF_ERROR(checkOperatorName(options_.op));
  if (verifier_) GM_RETURN_IF_ERROR(verifier_->checkOptions(model_));
  warnOfMisspellings(rules_, operators_);
  warnOfMisspellings(options_.supported, operators_);
  if (options_.explain) {
    GM_ASSIGN_OR_RETURN(history_, History::begin(model_, rules_, {.maxSteps = options_.maxSteps}));
  }
  return absl::OkStatus();
}

absl::Status Driver::settle() {
  for (RuleRun& run : runs_) {
    run.refused.clear();
    run.log = MissLog(*run.rule);
  }
  return editInsideOut(model_.graphs(false), [&](Graph& graph) { return settle(graph); });
}

void Driver::addTo(RewriteReport& report) {
  report.wantedVersions.insert(operators_.wantedVersions().begin(), operators_.wantedVersions().end());
  if (verifier_) addVerification(verifier_->report(), report.verification);
  ViewMap<absl::flat_hash_set<const Node*>> refusedPlaces;
  for (size_t i = 0; i < runs_.size(); ++i) {
    RuleRun& run = runs_[i];
    RewriteReport::RuleCounts& counts = countsOf(run.rule->name, report);
    counts.applied += run.applied;
    auto& places = refusedPlaces[run.rule->name];
    places.insert(run.refused.begin(), run.refused.end());
    counts.refused = places.size();
    if (history_) history_->explain(i, run.log);
    for (NearMiss& miss : run.log.ranked()) report.nearMisses.push_back(std::move(miss));
  }
}

absl::Status Driver::settle(Graph& graph) {
  GraphFacts facts(graph, operators_);
  std::vector<LastSweep> last;
  last.reserve(runs_.size());
  for (const RuleRun& run : runs_) last.push_back({MissLog(*run.rule)});
  mostNodes_ = std::min(graph.size() * limits::kGrowthFactor + limits::kGrowthNodes, limits::kNodes);
  for (int round = 1;; ++round) {
    std::vector<std::string> firing;
    for (size_t i = 0; i < runs_.size(); ++i) {
      if (!appliesTo(*runs_[i].rule, model_) || last[i].changesBefore == changes_) continue;
      GM_RETURN_IF_ERROR(sweep(runs_[i], graph, facts, last[i]));
      if (last[i].changesBefore != changes_) firing.push_back(quote(runs_[i].rule->name));
    }
    if (firing.empty()) break;
    if (round > options_.maxRounds) {
      return overLimit("the rules do not settle: ", join(firing, ", "), firing.size() == 1 ? " is" : " are",
                       " still firing after ", counted(options_.maxRounds, "round"));
    }
  }
  for (size_t i = 0; i < runs_.size(); ++i) {
    runs_[i].refused.insert(runs_[i].refused.end(), last[i].refused.begin(), last[i].refused.end());
    runs_[i].log.add(last[i].log);
  }
  return absl::OkStatus();
}

absl::Status Driver::sweep(RuleRun& run, const Graph& graph, GraphFacts& facts, LastSweep& last) {
  last = {MissLog(*run.rule), changes_};
  Sweep pass(*run.rule, graph, facts, run.merged, options_.explain ? &last.log : nullptr, options_.maxSteps);
  editor_.forgetCoverage();
  pass.skipOwnNodesFrom(firstNewId_);
  GM_RETURN_IF_ERROR(pass.run([&](const Match& match) -> absl::StatusOr<Sweep::Outcome> {
    GM_ASSIGN_OR_RETURN(Sweep::Outcome outcome, apply(run, match, facts));
    if (!outcome.taken || graph.size() <= mostNodes_) return outcome;
    return overLimit("the rules do not settle: ", quote(run.rule->name),
                     " is still firing, and the graph keeps growing past ", mostNodes_, " nodes");
  }));
  last.refused = pass.refused();
  return absl::OkStatus();
}

absl::StatusOr<Sweep::Outcome> Driver::apply(RuleRun& run, const Match& match, GraphFacts& facts) {
  if (run.wrapped.contains(match.nodes.back())) return Sweep::Outcome();
  absl::StatusOr<MatchEditor::Proposal> proposal = editor_.propose(match, facts);
  if (!proposal.ok()) return proposal.status();
  if (!proposal->splice) return Sweep::Outcome{.refusal = std::move(proposal->miss)};
  const absl::StatusOr<Change> change = applySplice(*std::move(proposal->splice), facts, verifier_.get());
  if (absl::IsAborted(change.status()))
    return absl::AbortedError(cat(titleOf(*run.rule), ' ', messageOf(change.status())));
  if (!change.ok())
    return Sweep::Outcome{.refusal = refusal(run.rule->where, match.nodes.back(), messageOf(change.status()))};
  ++run.applied;
  ++changes_;
  if (match.nodes.back()->attached() && !run.rule->repeat) run.wrapped.insert(match.nodes.back());
  if (!run.rule->replacement) {
    for (const Node* node : change->added) run.merged.insert(node);
  }
  if (options_.onRewrite) options_.onRewrite(change->removed, change->added);
  if (history_) history_->record(*run.rule, change->removed);
  return Sweep::Outcome{.taken = true};
}

void RewriteReport::append(const RewriteReport& later) {
  for (const RuleCounts& counts : later.rules) {
    RuleCounts& total = countsOf(counts.name, *this);
    total.applied += counts.applied;
    total.refused = counts.refused;
  }
  nodesAfter = later.nodesAfter;
  nearMisses.insert(nearMisses.end(), later.nearMisses.begin(), later.nearMisses.end());
  addVerification(later.verification, verification);
  wantedVersions.insert(later.wantedVersions.begin(), later.wantedVersions.end());
}

absl::StatusOr<RewriteReport> applyRules(Model& model, const std::vector<Rule>& rules, const RewriteOptions& options) {
  RewriteReport report{.nodesBefore = model.nodeCount()};
  Driver driver(model, rules, options);
  GM_RETURN_IF_ERROR(driver.begin());
  GM_RETURN_IF_ERROR(driver.settle());
  report.nodesAfter = model.nodeCount();
  driver.addTo(report);
  return report;
}

}  // namespace graphmatch
