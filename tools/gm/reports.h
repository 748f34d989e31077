#pragma once

#include <string>
#include <vector>

#include "graphmatch/backend/backend.h"
#include "graphmatch/diff/diff.h"
#include "graphmatch/match/match.h"
#include "graphmatch/rewrite/rewrite.h"
#include "graphmatch/subgraph/plugin.h"
#include "options.h"
#include "unlocks.h"

// What the commands have to say, for people and as JSON.
namespace gm {

struct Seconds {
  double read = 0;
  double rewrite = 0;
  double write = 0;
};

/// Each match with its place in the program, its nodes and its bindings.
std::string matchesAsText(const std::vector<graphmatch::AnchorGraph>& matches);

/// The closest few near misses of each rule; with `-v`, all of them.
std::string nearMissesAsText(const std::vector<graphmatch::NearMiss>& misses);

/// What `--explain --at` says: a line for each rule.
std::string answersAsText(const std::vector<graphmatch::NearMiss>& answers);

/// `{"count", "matches", "near_misses"}`; the last two only if asked for.
std::string matchesAsJson(const graphmatch::MatchResult& result, bool withMatches, bool withNearMisses);

/// The file of `--report`.
std::string reportAsJson(const graphmatch::RewriteReport& report, const Seconds& seconds,
                         const std::vector<Unlock>& unlocks, const RewriteOptions& options);

/// A line for each rule and reason, with the first few places; with `-v`, all of them.
std::vector<std::string> unverifiedAsLines(const graphmatch::Verification& verification);

/// The type and the statistics of each result of `gm run`.
std::string outputsAsText(const std::vector<graphmatch::NamedTensor>& outputs);
std::string outputsAsJson(const std::vector<graphmatch::NamedTensor>& outputs);

/// What `gm diff --run` found.
std::string comparisonAsText(const graphmatch::RunComparison& comparison);
std::string comparisonAsJson(const graphmatch::RunComparison& comparison);

/// What `gm diff` found. The text has the first few of each kind; with `-v`, all of them.
std::string differencesAsText(const graphmatch::ModelDiff& diff);
std::string differencesAsJson(const graphmatch::ModelDiff& diff);

/// The regions that `gm merge` merged, and the one that `gm extract` left.
std::string mergesAsJson(const std::vector<graphmatch::PluginReport>& reports, size_t nodesBefore, size_t nodesAfter);
std::string cutAsJson(const graphmatch::Region& region, size_t nodesBefore, size_t nodesAfter);

/// What `gm check` found.
std::string supportAsText(const graphmatch::SupportReport& report);
std::string supportAsJson(const graphmatch::SupportReport& report);

/// The operators that `gm partition` made, while they have their bodies.
std::string regionsAsText(const std::vector<graphmatch::Node*>& regions);
std::string regionsAsJson(const std::vector<graphmatch::Node*>& regions, size_t nodesBefore, size_t nodesAfter);

}  // namespace gm
