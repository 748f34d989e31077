#include "graphmatch/rewrite/rewrite.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <map>
#include <set>

#include "commands.h"
#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/base/messages.h"
#include "graphmatch/base/output_set.h"
#include "graphmatch/formats/view.h"
#include "graphmatch/rules/builtin.h"
#include "graphmatch/text/parser.h"
#include "reports.h"

namespace gm {
namespace {

using graphmatch::OutputSet;
using graphmatch::RewriteReport;
using Names = std::set<std::string, std::less<>>;

struct LoadedRules {
  std::vector<graphmatch::Rule> rules;
  Names all;
  Names fromFiles;
  std::map<std::string, Names, std::less<>> byFile;  // Under its path, its name and its stem.
};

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

LoadedRules loadAll(const RewriteOptions& options) {
  LoadedRules loaded;
  for (const RewriteOptions::Source& source : options.sources) {
    const bool isFile = source.kind == RewriteOptions::Source::Kind::File;
    for (graphmatch::Rule& rule : rulesOf(source.name, isFile)) {
      loaded.all.insert(rule.name());
      if (isFile) noteOrigin(rule, source.name, loaded);
      loaded.rules.push_back(std::move(rule));
    }
  }
  const auto isBare = std::mem_fn(&graphmatch::Rule::isBare);
  if (!options.op.empty() && std::none_of(loaded.rules.begin(), loaded.rules.end(), isBare)) {
    throw Failure("--op names the operator for a pattern without a replacement, and every rule here has one");
  }
  return loaded;
}

/// The rules that `--expect NAME=N` counts: the one of that name, or else those of that file or built-in set.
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

/// A line for each rule that applied, and for each of the user's own.
void summarise(const RewriteReport& report, const LoadedRules& loaded) {
  for (const RewriteReport::RuleCounts& rule : report.rules) {
    if (rule.applied == 0 && !loaded.fromFiles.contains(rule.name)) continue;
    note(graphmatch::printable(rule.name) + ": " + std::to_string(rule.applied) + " applied" +
         (rule.refused > 0 ? ", " + std::to_string(rule.refused) + " refused" : ""));
  }
  note("nodes: " + std::to_string(report.nodesBefore) + " -> " + std::to_string(report.nodesAfter));
}

/// What was not verified is a warning, with a line for each rule and reason.
void summarise(const graphmatch::Verification& verification) {
  const size_t total = verification.verified + verification.unverified.size();
  note("verified: " + std::to_string(verification.verified) + " of " + graphmatch::counted(total, "rewrite") + ", in " +
       graphmatch::counted(verification.trials, "trial"));
  for (const std::string& line : unverifiedAsLines(verification))
    graphmatch::Logger::instance().log(graphmatch::LogLevel::Warning, line);
}

/// Whether a refusal is likely to be a surprise: one of the user's rules only ever got that far, or all rules did.
bool needsExplaining(const RewriteReport& report, const LoadedRules& loaded) {
  const auto applied = [](const RewriteReport::RuleCounts& rule) { return rule.applied > 0; };
  const bool idle = std::none_of(report.rules.begin(), report.rules.end(), applied);
  return std::any_of(report.rules.begin(), report.rules.end(), [&](const RewriteReport::RuleCounts& rule) {
    return rule.refused > 0 && !applied(rule) && (idle || loaded.fromFiles.contains(rule.name));
  });
}

std::vector<std::string> ruleFiles(const RewriteOptions& options) {
  std::vector<std::string> files;
  for (const RewriteOptions::Source& source : options.sources) {
    if (source.kind == RewriteOptions::Source::Kind::File) files.push_back(source.name);
  }
  return files;
}

absl::Status addReport(OutputSet& files, const std::string& path, std::string_view json) {
  const auto produce = [&](graphmatch::Output& out) {
    out.write(json);
    return absl::OkStatus();
  };
  return files.add(path, produce, {.label = "--report"});
}

/// Fails before the work begins if the flags name files that cannot be written.
void checkOutputs(const graphmatch::Model& model, const RewriteOptions& options) {
  const bool ownFormat = outputFormat(model, options.output) == model.info().format;
  const OutputSet::FileOptions modelFile{.role = ownFormat ? OutputSet::Role::Model : OutputSet::Role::Other};
  const auto nothing = [](graphmatch::Output& /*out*/) { return absl::OkStatus(); };
  Outputs trial(model, options.input, ruleFiles(options));
  OutputSet& files = trial.files();
  if (!options.diff.empty()) orFail(files.rehearse([&] { return files.addFolder(options.diff); }));
  if (options.output.given() || !options.dryRun) {
    orFail(files.rehearse([&] { return files.add(options.output.pathOrDash(), nothing, modelFile); }));
  }
  if (!options.report.empty()) orFail(files.rehearse([&] { return addReport(files, options.report, ""); }));
}

class Stopwatch {
 public:
  /// The seconds since the last call.
  double lap() {
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::duration<double> elapsed = now - start_;
    start_ = now;
    return elapsed.count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

Exit run(const RewriteOptions& options) {
  const LoadedRules loaded = loadAll(options);
  for (const RewriteOptions::Expectation& expectation : options.expectations) countedBy(expectation.rule, loaded);
  Stopwatch stopwatch;
  graphmatch::Model& model = readModel(options.input);
  Seconds seconds{.read = stopwatch.lap()};
  checkOutputs(model, options);

  graphmatch::RewriteOptions settings{.explain = options.explain, .op = options.op};
  settings.maxRounds = options.maxRounds.value_or(settings.maxRounds);
  if (options.verify) settings.verify = options.trial;
  std::optional<graphmatch::ExplorerDiff> diff;
  if (!options.diff.empty()) {
    diff.emplace(model, options.output.view);
    settings.onRewrite = [&](auto removed, auto added) { diff->record(removed, added); };
  }
  absl::StatusOr<RewriteReport> outcome = graphmatch::applyRules(model, loaded.rules, settings);
  if (absl::IsAborted(outcome.status())) {
    graphmatch::Logger::instance().log(graphmatch::LogLevel::Error, std::string(outcome.status().message()));
    return Exit::Missed;
  }
  const RewriteReport report = orFail(std::move(outcome), options.input.path);
  seconds.rewrite = stopwatch.lap();
  summarise(report, loaded);
  if (options.verify) summarise(report.verification);
  if (!options.explain && needsExplaining(report, loaded)) note("some matches were refused; --explain says why");
  tell(nearMissesAsText(report.nearMisses));

  const bool met = meetsExpectations(options, loaded, report);
  Outputs outputs(model, options.input, ruleFiles(options));
  OutputSet& files = outputs.files();
  if (diff) orFail(files.stage([&] { return diff->addTo(files, options.diff); }));
  OutputOptions output = options.output;
  output.view.highlightNew = true;
  if (met && options.dryRun) outputs.rehearseModel(output);
  if (met && !options.dryRun) outputs.addModel(output);
  seconds.write = stopwatch.lap();
  if (!options.report.empty()) {
    orFail(files.stage([&] { return addReport(files, options.report, reportAsJson(report, seconds, options)); }));
  }
  outputs.commit();
  return met ? Exit::Done : Exit::Missed;
}

}  // namespace gm
