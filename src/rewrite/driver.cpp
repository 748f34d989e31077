#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "graphmatch/base/limits.h"
#include "graphmatch/rewrite/rewrite.h"
#include "match/operator_table.h"
#include "match/sweep.h"
#include "rewrite/inside_out.h"
#include "rewrite/outline.h"
#include "rewrite/replacement_builder.h"

namespace graphmatch {
namespace {

// Rules that multiply nodes are stopped long before they run out of rounds.
constexpr size_t kLargestGrowthFactor = 64;
constexpr size_t kRoomToGrow = 10'000;

int levelsAbove(const Graph& graph) { return graph.owner() ? 1 + levelsAbove(graph.owner()->graph()) : 0; }

template <typename Nodes>
int levelsBelow(const Nodes& nodes) {
  int levels = 0;
  for (const Node* node : nodes) {
    for (const Graph* nested : node->subgraphs()) levels = std::max(levels, 1 + levelsBelow(nested->nodes()));
  }
  return levels;
}

class Driver {
 public:
  Driver(Model& model, const std::vector<Rule>& rules, const RewriteOptions& options)
      : model_(model), rules_(rules), options_(options), operators_(model), firstNewId_(model.nodeIdLimit()) {
    for (const Rule& rule : rules) {
      declareOperators(rule.data(), operators_);
      runs_.push_back({&rule.data(), MissLog(rule.data())});
    }
  }

  absl::StatusOr<RewriteReport> run() {
    RewriteReport report{.nodesBefore = model_.nodeCount()};
    if (options_.explain) GM_RETURN_IF_ERROR(rememberMatches());
    GM_RETURN_IF_ERROR(editInsideOut(model_.graphs(false), [&](Graph& graph) { return settle(graph); }));
    report.nodesAfter = model_.nodeCount();
    for (RuleRun& run : runs_) {
      const auto named = [&](const RewriteReport::RuleCounts& counts) { return counts.name == run.rule->name; };
      auto counts = std::find_if(report.rules.begin(), report.rules.end(), named);
      if (counts == report.rules.end()) counts = report.rules.insert(counts, {run.rule->name});
      counts->applied += run.applied;
      counts->refused += run.refused;
      if (options_.explain) explain(run, report.nearMisses);
    }
    return report;
  }

 private:
  struct RuleRun {
    const RuleData* rule;
    MissLog log;
    std::vector<AnchorGraph> initialMatches;
    bool hadRoot = false;  // Before any rule ran.
    size_t applied = 0;
    size_t refused = 0;
    Matcher::Claimed merged;  // A bare pattern leaves its own operators alone, or a chain would nest ever deeper.
    absl::flat_hash_set<const Node*> wrapped;  // Roots that the replacement reads, and so stay and would match again.
  };

  /// The last sweep of a rule over the graph at hand.
  struct LastSweep {
    MissLog log;
    size_t changesBefore = SIZE_MAX;
    size_t refused = 0;
  };

  absl::Status settle(Graph& graph) {
    GraphFacts facts(graph, operators_);
    std::vector<LastSweep> last;
    for (const RuleRun& run : runs_) last.push_back({MissLog(*run.rule)});
    const size_t mostNodes = graph.size() * kLargestGrowthFactor + kRoomToGrow;
    for (int round = 1;; ++round) {
      std::vector<std::string> firing;
      for (size_t i = 0; i < runs_.size(); ++i) {
        if (!appliesTo(*runs_[i].rule, model_) || last[i].changesBefore == changes_) continue;
        GM_RETURN_IF_ERROR(sweep(runs_[i], graph, facts, last[i]));
        if (last[i].changesBefore != changes_) firing.push_back(quote(runs_[i].rule->name));
        if (graph.size() > mostNodes) break;
      }
      if (firing.empty()) break;
      if (round > options_.maxRounds || graph.size() > mostNodes) {
        return overLimit("the rules do not settle: ", join(firing, ", "), firing.size() == 1 ? " is" : " are",
                         " still firing after ", counted(std::min(round, options_.maxRounds), "round"),
                         graph.size() > mostNodes ? ", and the graph keeps growing" : "");
      }
    }
    for (size_t i = 0; i < runs_.size(); ++i) {
      runs_[i].refused += last[i].refused;
      runs_[i].log.add(last[i].log);
    }
    return absl::OkStatus();
  }

  absl::Status sweep(RuleRun& run, const Graph& graph, GraphFacts& facts, LastSweep& last) {
    last = {MissLog(*run.rule), changes_};
    Sweep pass(*run.rule, graph, facts, run.merged, options_.explain ? &last.log : nullptr);
    pass.skipOwnNodesFrom(firstNewId_);
    GM_RETURN_IF_ERROR(pass.run([&](const Match& match) { return apply(run, match, facts); }));
    last.refused = pass.refused();
    return absl::OkStatus();
  }

  absl::StatusOr<Splice> merge(const Match& match) const {
    if (levelsAbove(match.nodes[0]->graph()) + levelsBelow(match.nodes) >= limits::kGraphNesting) {
      return overLimit("graphs would nest deeper than ", limits::kGraphNesting, " levels");
    }
    const AnchorGraph anchor(match);
    Outline outline{anchor.nodes(), anchor.inputs(), anchor.outputs(),
                    options_.op.empty() ? match.rule->name : options_.op};
    outline.rule = match.rule->name;
    outline.parameters = literalsAsParameters(anchor);
    completeInterface(outline);
    return draftOutline(outline);
  }

  Sweep::Outcome apply(RuleRun& run, const Match& match, GraphFacts& facts) {
    if (run.wrapped.contains(match.nodes.back())) return {};
    Location where = run.rule->where;
    absl::StatusOr<Splice> splice = run.rule->replacement ? buildReplacement(match, facts, where) : merge(match);
    if (!splice.ok()) return {.refusal = refusal(where, match.nodes.back(), messageOf(splice.status()))};
    const absl::StatusOr<Change> change = applySplice(*std::move(splice), facts);
    if (!change.ok()) return {.refusal = refusal(run.rule->where, match.nodes.back(), messageOf(change.status()))};
    ++run.applied;
    ++changes_;
    if (match.nodes.back()->attached() && !run.rule->repeat) run.wrapped.insert(match.nodes.back());
    if (!run.rule->replacement) {
      run.merged.resize(model_.nodeIdLimit());
      for (const Node* node : change->added) run.merged[node->id()] = true;
    }
    if (options_.onRewrite) options_.onRewrite(change->removed, change->added);
    for (const Node* node : change->removed) {
      if (options_.explain) removedBy_[node] = run.rule;
    }
    return {.taken = true};
  }

  bool hasRoot(const RuleData& rule) const {
    const Pattern::Sink& sink = rule.pattern.sinks[0];
    OperatorTable table(rule.pattern, model_);
    for (const Graph* graph : model_.graphs(false)) {
      for (const Node* node : graph->nodes()) {
        if (table.heads(sink, node->opId())) return true;
      }
    }
    return false;
  }

  absl::Status rememberMatches() {
    for (size_t i = 0; i < runs_.size(); ++i) {
      GM_ASSIGN_OR_RETURN(MatchResult found, findMatches(model_, {rules_[i]}));
      runs_[i].initialMatches = std::move(found.matches);
      runs_[i].hadRoot = appliesTo(*runs_[i].rule, model_) && hasRoot(*runs_[i].rule);
    }
    return absl::OkStatus();
  }

  /// The rule other than `rule` that took a node of `match`, unless `rule` got its root after all.
  const RuleData* consumerOf(const AnchorGraph& match, const RuleData* rule) const {
    const RuleData* consumer = nullptr;
    for (const Node* node : match.nodes()) {
      const auto remover = removedBy_.find(node);
      if (remover != removedBy_.end() && remover->second == rule) return nullptr;
      if (remover != removedBy_.end()) consumer = remover->second;
    }
    return consumer;
  }

  void explain(RuleRun& run, std::vector<NearMiss>& nearMisses) const {
    for (const AnchorGraph& match : run.initialMatches) {
      const RuleData* consumer = consumerOf(match, run.rule);
      if (!consumer) continue;
      Miss miss = refusal(run.rule->where, match.nodes().back(),
                          cat("it was consumed by an earlier rule, ", printable(consumer->name)));
      miss.matchedCalls = match.nodes().size();
      run.log.add(miss);
    }
    // A rule set has rules for every dialect; the idle ones are worth a word only if none fits.
    const bool othersFit = std::any_of(runs_.begin(), runs_.end(), [&](const RuleRun& other) {
      return &other != &run && appliesTo(*other.rule, model_);
    });
    if (run.applied == 0 && run.log.empty() && !run.hadRoot && (appliesTo(*run.rule, model_) || !othersFit))
      run.log.add(explainAbsence(*run.rule, model_));
    for (NearMiss& miss : run.log.ranked()) nearMisses.push_back(std::move(miss));
  }

  Model& model_;
  const std::vector<Rule>& rules_;
  const RewriteOptions& options_;
  Operators operators_;
  size_t firstNewId_;
  std::vector<RuleRun> runs_;
  size_t changes_ = 0;

  absl::flat_hash_map<const Node*, const RuleData*> removedBy_;
};

}  // namespace

absl::StatusOr<RewriteReport> applyRules(Model& model, const std::vector<Rule>& rules, const RewriteOptions& options) {
  return Driver(model, rules, options).run();
}

}  // namespace graphmatch
