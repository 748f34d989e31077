#include "loaded_rules.h"

#include <algorithm>
#include <filesystem>

#include "failure.h"
#include "graphmatch/base/messages.h"
#include "graphmatch/rules/builtin.h"
#include "graphmatch/text/parser.h"

namespace gm {
namespace {

using graphmatch::RewriteReport;

std::vector<graphmatch::Rule> rulesOf(const std::string& name, bool isFile) {
  auto rules = isFile ? graphmatch::loadRules(name) : graphmatch::builtinRules(name);
  if (rules.ok()) return *std::move(rules);
  std::error_code unreadable;
  const bool exists = std::filesystem::exists(name, unreadable);
  if (!isFile && exists) throw Failure(graphmatch::quote(name) + " is a file; pass it with --pattern");
  if (isFile && !exists && graphmatch::builtinRules(name).ok()) {
    throw Failure(graphmatch::quote(name) + " is a built-in rule set; pass it with --rules");
  }
  return orFail(std::move(rules));
}

void noteOrigin(const graphmatch::Rule& rule, const std::filesystem::path& file, LoadedRules& loaded) {
  loaded.fromFiles.insert(rule.name());
  for (const std::filesystem::path& spelling : {file, file.filename(), file.stem()}) {
    loaded.byFile[spelling.string()].insert(rule.name());
  }
}

}  // namespace

LoadedRules loadAll(const RewriteOptions& options) {
  LoadedRules loaded;
  loaded.phases.resize(options.sources.empty() ? 1 : options.sources.back().phase + 1);
  if (!options.supported.empty()) loaded.supported = orFail(graphmatch::loadSupported(options.supported));
  for (const RewriteOptions::Source& source : options.sources) {
    const bool isFile = source.kind == RewriteOptions::Source::Kind::File;
    for (graphmatch::Rule& rule : rulesOf(source.name, isFile)) {
      loaded.all.insert(rule.name());
      if (isFile) noteOrigin(rule, source.name, loaded);
      loaded.phases[source.phase].push_back(rule);
      loaded.rules.push_back(std::move(rule));
    }
  }
  const auto isBare = std::mem_fn(&graphmatch::Rule::isBare);
  if (!options.op.empty() && std::none_of(loaded.rules.begin(), loaded.rules.end(), isBare)) {
    throw Failure("--op names the operator for a pattern without a replacement, and every rule here has one");
  }
  return loaded;
}

Names countedBy(const std::string& name, const LoadedRules& loaded) {
  if (loaded.all.contains(name)) return {name};
  if (const auto file = loaded.byFile.find(name); file != loaded.byFile.end()) return file->second;
  Names names;
  for (const graphmatch::Rule& rule : graphmatch::builtinRules(name).value_or(std::vector<graphmatch::Rule>())) {
    if (loaded.all.contains(rule.name())) names.insert(rule.name());
  }
  if (!names.empty()) return names;
  const std::vector<std::string_view> known(loaded.all.begin(), loaded.all.end());
  throw Failure("--expect: no rule is called " + graphmatch::quote(name) + graphmatch::didYouMean(name, known));
}

bool meetsExpectations(const RewriteOptions& options, const LoadedRules& loaded, const RewriteReport& report) {
  bool met = true;
  for (const RewriteOptions::Expectation& expectation : options.expectations) {
    const Names counted = countedBy(expectation.rule, loaded);
    size_t applied = 0;
    for (const RewriteReport::RuleCounts& rule : report.rules) {
      if (counted.contains(rule.name)) applied += rule.applied;
    }
    if (applied == expectation.count) continue;
    graphmatch::Logger::instance().log(graphmatch::LogLevel::Error,
                                       "expected " + graphmatch::printable(expectation.rule) + "=" +
                                           std::to_string(expectation.count) + ", but it applied " +
                                           std::to_string(applied) + " times");
    met = false;
  }
  return met;
}

}  // namespace gm
