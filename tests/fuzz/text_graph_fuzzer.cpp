#include <cstdint>

#include "fuzz/text_checks.h"
#include "graphmatch/base/logger.h"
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
}  // namespace graphmatch

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  graphmatch::Logger::instance().setLevel(graphmatch::LogLevel::Off);
  graphmatch::checkTextGraph({reinterpret_cast<const char*>(data), size});
  return 0;
}
