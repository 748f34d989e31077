#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "graphmatch/rewrite/rewrite.h"
#include "options.h"

// The rules that `--pattern` and `--rules` name. These throw Failure.
namespace gm {

using Names = std::set<std::string, std::less<>>;

struct LoadedRules {
  std::vector<graphmatch::Rule> rules;
  std::vector<std::vector<graphmatch::Rule>> phases;  // The same rules.
  std::vector<graphmatch::Rule> supported;
  Names all;
  Names fromFiles;
  std::map<std::string, Names, std::less<>> byFile;  // Under its path, its name and its stem.
};

LoadedRules loadAll(const RewriteOptions& options);

/// The rules that `--expect NAME=N` counts: the one of that name, or else those of that file or built-in set.
Names countedBy(const std::string& name, const LoadedRules& loaded);

/// Logs each `--expect` that is missed.
bool meetsExpectations(const RewriteOptions& options, const LoadedRules& loaded,
                       const graphmatch::RewriteReport& report);

}  // namespace gm
