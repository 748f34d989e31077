#include "graphmatch/match/match.h"

#include "commands.h"
#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/rewrite/rewrite.h"
#include "graphmatch/text/parser.h"
#include "reports.h"

namespace gm {
namespace {

void writeView(const graphmatch::Model& model, const graphmatch::MatchResult& result, const MatchOptions& options) {
  std::vector<std::vector<const graphmatch::Node*>> groups;
  groups.reserve(result.matches.size());
  for (const graphmatch::AnchorGraph& match : result.matches)
    groups.emplace_back(match.nodes().begin(), match.nodes().end());
  Outputs outputs(model, options.input, {options.pattern});
  outputs.addColouredView(options.output, std::move(groups));
  outputs.commit();
}

std::string listingOf(const graphmatch::MatchResult& result, const MatchOptions& options) {
  if (options.json) return matchesAsJson(result, !options.count, options.explain);
  if (options.count) return std::to_string(result.matches.size()) + "\n";
  return matchesAsText(result.matches);
}

}  // namespace

Exit run(const MatchOptions& options) {
  const std::vector<graphmatch::Rule> rules = orFail(graphmatch::loadRules(options.pattern));
  graphmatch::Model& model = readModel(options.input);
  const bool explainsAll = options.explain && options.at.empty();
  graphmatch::MatchResult result =
      orFail(graphmatch::findRewrites(model, rules, {.explain = explainsAll}), options.input.path);
  if (!options.at.empty()) {
    graphmatch::Node* place = orFail(graphmatch::findNode(model, options.at), options.input.path);
    result.nearMisses = orFail(graphmatch::explainAt(*place, rules), options.input.path);
  }
  const size_t count = result.matches.size();
  if (options.output.given()) writeView(model, result, options);
  if (!options.output.takesStandardOutput()) print(listingOf(result, options));
  if (!options.count && !options.json) {
    const std::string refused = result.refused > 0 ? ", " + std::to_string(result.refused) + " refused" : "";
    const std::string advice = (count == 0 || result.refused > 0) && !options.explain ? "; --explain says why" : "";
    note(std::to_string(count) + (count == 1 ? " match" : " matches") + refused + advice);
  }
  if (!options.json) tell(explainsAll ? nearMissesAsText(result.nearMisses) : answersAsText(result.nearMisses));
  return count > 0 ? Exit::Done : Exit::Missed;
}

}  // namespace gm
