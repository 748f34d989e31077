#pragma once

#include <string>
#include <vector>

#include "graphmatch/match/match.h"
#include "graphmatch/rewrite/rewrite.h"

// What `gm match` and `gm rewrite` have to say, for people and as JSON.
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

/// `{"count", "matches", "near_misses"}`; the last two only if asked for.
std::string matchesAsJson(const graphmatch::MatchResult& result, bool withMatches, bool withNearMisses);

/// The file of `--report`.
std::string reportAsJson(const graphmatch::RewriteReport& report, const Seconds& seconds, bool withNearMisses);

}  // namespace gm
