#include <algorithm>
#include <deque>
#include <map>

#include "backend/survey.h"
#include "base/failure.h"
#include "graphmatch/backend/backend.h"

namespace graphmatch {
namespace {

std::string placeIn(const RuleData& pattern, uint32_t line) { return cat(printable(pattern.file->name), ':', line); }

/// Says why the back end lacks a call of one graph.
class Reasons {
 public:
  Reasons(const Graph& graph, Survey& survey) : survey_(survey) {
    for (const RuleData* pattern : survey.support().patterns())
      attempts_.emplace_back(*pattern, graph, survey.factsOf(graph), noneClaimed_);
  }

  std::string against(Node& call) {
    std::optional<NearMiss> closest;
    const RuleData* partOf = nullptr;
    for (Attempt& attempt : attempts_) {
      if (!attempt.isAbout(call)) continue;
      if (!partOf) partOf = &attempt.pattern;
      const std::optional<NearMiss> miss = attempt.missAt(call);
      if (miss && (!closest || rankOf(*miss) > rankOf(*closest))) closest = miss;
    }
    if (closest) return cat(printable(closest->file), ':', closest->line, ": ", closest->cause);
    if (partOf) return cat("supported only within the pattern at ", placeIn(*partOf, partOf->where.line));
    if (survey_.support().listingOf(call) == OperatorTable::Fit::InPlace)
      return "it works in place, and the listed form that does not would give other results";
    if (call.body() || survey_.operators().functionOf(call))
      return "not listed; gm simplify --inline would put its body in its place";
    return "not listed";
  }

 private:
  struct Attempt {
    Attempt(const RuleData& rule, const Graph& graph, GraphFacts& facts, const NodeMarks& claimed)
        : pattern(rule), table(rule.pattern, graph.model()), log(rule), sweep(rule, graph, facts, claimed, &log) {}

    /// A pattern for any operator says nothing about one in particular.
    bool isAbout(const Node& call) {
      for (int i = 0; i < std::ssize(pattern.pattern.calls); ++i) {
        const bool isForAny =
            pattern.pattern.calls[i].ops[0] == Pattern::kAnyOperator && pattern.pattern.calls.size() > 1;
        if (!isForAny && table.fit(i, call.opId()) != OperatorTable::Fit::No) return true;
      }
      return false;
    }

    std::optional<NearMiss> missAt(Node& call) {
      if (!sweep.isRoot(call)) return std::nullopt;
      log = MissLog(pattern);
      orFail(sweep.visit(call, Support::judge));
      return log.empty() ? std::nullopt : std::optional(log.ranked()[0]);
    }

    const RuleData& pattern;
    OperatorTable table;
    MissLog log;
    Sweep sweep;
  };

  static std::pair<NearMiss::Verdict, size_t> rankOf(const NearMiss& miss) { return {miss.verdict, miss.matchedCalls}; }

  Survey& survey_;
  NodeMarks noneClaimed_;
  std::deque<Attempt> attempts_;
};

void addOrigins(SupportReport::Unsupported& group) {
  ViewSet seen;
  for (const Node* node : group.nodes) {
    const Origin& origin = node->origin();
    if (group.sourceLine.empty()) group.sourceLine = origin.sourceLine;
    if (origin.scope && !origin.scope->path.empty() && seen.insert(origin.scope->path).second)
      group.modules.emplace_back(origin.scope->path);
  }
}

}  // namespace

absl::StatusOr<SupportReport> checkSupport(const Model& model, const std::vector<Rule>& supported) {
  return guarded([&]() -> absl::StatusOr<SupportReport> {
    Survey survey(model, supported);
    SupportReport report;
    std::map<std::pair<std::string_view, std::string>, size_t> groupOf;
    for (const Graph* graph : survey.reachableGraphs([](const Node&) { return true; })) {
      const Coverage& coverage = survey.coverageOf(*graph);
      Reasons reasons(*graph, survey);
      for (Node* call : graph->nodes()) {
        if (coverage.has(call)) {
          ++report.supported;
          continue;
        }
        std::string reason = reasons.against(*call);
        const auto [group, isNew] = groupOf.try_emplace({call->op(), withoutNames(reason)}, report.unsupported.size());
        if (isNew) report.unsupported.push_back({std::string(call->op()), std::move(reason)});
        report.unsupported[group->second].nodes.push_back(call);
      }
    }
    std::ranges::for_each(report.unsupported, addOrigins);
    std::ranges::stable_sort(report.unsupported, std::greater(), [](const auto& group) { return group.nodes.size(); });
    return report;
  });
}

}  // namespace graphmatch
