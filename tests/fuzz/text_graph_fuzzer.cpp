#include "fuzz/brief_runs.h"
#include "fuzz/entry.h"
#include "fuzz/text_checks.h"
#include "graphmatch/match/match.h"
#include "graphmatch/text/parser.h"

namespace graphmatch {
namespace {

/// A graph that is a pattern at all must match itself, unless the search gives up.
void checkTextGraph(std::string_view text) {
  TextGraphParser parser;
  if (!parser.parseFromString(text)) return;
  const Graph& graph = *parser.getGraph();
  checkPrintsBack(graph.model());
  const absl::StatusOr<Rule> rule = Rule::fromGraph(graph);
  if (!rule.ok()) return;
  const absl::StatusOr<MatchResult> result = findMatches(graph.model(), {*rule}, {.maxSteps = kFuzzSteps});
  GM_CHECK(!result.ok() || result->matches.size() == 1);
}

}  // namespace

void checkInput(std::string_view input) { checkTextGraph(input); }

}  // namespace graphmatch
