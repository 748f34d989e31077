#include "rewriter.h"

#include <algorithm>
#include <chrono>

#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/base/messages.h"
#include "graphmatch/base/output_set.h"
#include "graphmatch/formats/view.h"
#include "graphmatch/subgraph/region.h"
#include "host.h"
#include "reports.h"
#include "unlocks.h"

namespace gm {
namespace {

using graphmatch::OutputSet;
using graphmatch::RewriteReport;

/// A line for each of the given rules that applied, and for each of the user's own.
void summarise(const RewriteReport& report, const LoadedRules& loaded) {
  for (const RewriteReport::RuleCounts& rule : report.rules) {
    if (!loaded.all.contains(rule.name) || (rule.applied == 0 && !loaded.fromFiles.contains(rule.name))) continue;
    note(graphmatch::printable(rule.name) + ": " + std::to_string(rule.applied) + " applied" +
         (rule.refused > 0 ? ", " + std::to_string(rule.refused) + " refused" : ""));
  }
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
    return loaded.all.contains(rule.name) && rule.refused > 0 && !applied(rule) &&
           (idle || loaded.fromFiles.contains(rule.name));
  });
}

std::vector<std::string> ruleFiles(const RewriteOptions& options) {
  std::vector<std::string> files = {options.supported};
  for (const RewriteOptions::Source& source : options.sources) {
    if (source.kind == RewriteOptions::Source::Kind::File) files.push_back(source.name);
  }
  return files;
}

absl::Status addReport(OutputSet& files, const std::string& path, std::string_view json) {
  return addTextFile(files, path, json, "--report");
}

/// Fails before the work begins if the flags name files that cannot be written.
void checkOutputs(const graphmatch::Model& model, const RewriteOptions& options) {
  const graphmatch::Format format = outputFormat(model, options.output);
  const bool ownFormat = format == model.info().format;
  const OutputSet::FileOptions modelFile{.role = ownFormat ? OutputSet::Role::Model : OutputSet::Role::Other};
  const auto nothing = [](graphmatch::Output& /*out*/) { return absl::OkStatus(); };
  Outputs trial(model, options.input, ruleFiles(options));
  OutputSet& files = trial.files();
  if (!options.diff.empty()) orFail(files.rehearse([&] { return files.addFolder(options.diff); }));
  if (graphmatch::isFolder(format) && options.output.pathOrDash() != "-") {
    orFail(files.rehearse([&] { return files.addFolder(options.output.path); }));
  } else if (options.output.given() || (!options.dryRun && !options.input.host)) {
    orFail(files.rehearse([&] { return files.add(options.output.pathOrDash(), nothing, modelFile); }));
  }
  if (!options.report.empty()) orFail(files.rehearse([&] { return addReport(files, options.report, ""); }));
}

graphmatch::RewriteOptions settingsFor(const RewriteOptions& options, const LoadedRules& loaded) {
  graphmatch::RewriteOptions settings{.explain = options.explain && options.at.empty(),
                                      .op = options.op,
                                      .keepsBodies = options.keepBody,
                                      .supported = loaded.supported};
  settings.maxRounds = options.maxRounds.value_or(settings.maxRounds);
  if (options.verify) settings.verify = options.trial;
  return settings;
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

/// The node of `--at`. It remembers which rule has replaced the node, if any has.
class WatchedNode {
 public:
  using Nodes = std::span<const graphmatch::Node* const>;

  explicit WatchedNode(graphmatch::Node& node) : node_(node) {}

  void record(Nodes removed, Nodes added) {
    if (std::ranges::count(removed, &node_) == 0) return;
    const auto call = std::ranges::find_if(added, &graphmatch::Node::isCall);
    if (call != added.end()) rule_ = (*call)->rule();
  }

  std::vector<graphmatch::NearMiss> explain(const std::vector<graphmatch::Rule>& rules,
                                            const graphmatch::RewriteOptions& settings) const {
    if (node_.attached()) return orFail(graphmatch::explainAt(node_, rules, settings));
    return {{.verdict = graphmatch::NearMiss::Verdict::Matches,
             .rule = rule_.empty() ? "a rewrite" : rule_,
             .cause = (rule_.empty() ? "it removed " : "it replaced ") + graphmatch::quote(node_.label())}};
  }

 private:
  graphmatch::Node& node_;
  std::string rule_;
};

}  // namespace

absl::StatusOr<RewriteReport> Rewriter::applyPhases(graphmatch::Model& model, const LoadedRules& loaded,
                                                    const graphmatch::RewriteOptions& settings) const {
  RewriteReport whole{.nodesBefore = model.nodeCount()};
  for (const std::vector<graphmatch::Rule>& rules : loaded.phases) {
    absl::StatusOr<RewriteReport> phase = apply(model, rules, settings);
    if (!phase.ok()) return phase;
    whole.append(*phase);
  }
  return whole;
}

Exit runRewriter(const RewriteOptions& options, const LoadedRules& loaded, Rewriter& rewriter) {
  // An `--expect` that names no rule fails here, before the work.
  for (const RewriteOptions::Expectation& expectation : options.expectations) countedBy(expectation.rule, loaded);
  Stopwatch stopwatch;
  graphmatch::Model& model = readModel(options.input);
  Seconds seconds{.read = stopwatch.lap()};
  checkOutputs(model, options);

  graphmatch::RewriteOptions settings = settingsFor(options, loaded);
  std::optional<graphmatch::ExplorerDiff> diff;
  if (!options.diff.empty()) diff.emplace(model, options.output.view);
  std::optional<WatchedNode> watched;
  if (!options.at.empty()) watched.emplace(*orFail(graphmatch::findNode(model, options.at), options.input.path));
  if (diff || watched) {
    settings.onRewrite = [&](auto removed, auto added) {
      if (diff) diff->record(removed, added);
      if (watched) watched->record(removed, added);
    };
  }
  orFail(rewriter.prepare(model), options.input.path);
  if (options.freeze) graphmatch::freezeWeights(model);
  if (options.opset) orFail(graphmatch::raiseOpset(model, *options.opset), options.input.path);
  absl::StatusOr<RewriteReport> outcome = rewriter.applyPhases(model, loaded, settings);
  if (absl::IsAborted(outcome.status())) {
    graphmatch::Logger::instance().log(graphmatch::LogLevel::Error, std::string(outcome.status().message()));
    return Exit::Missed;
  }
  RewriteReport report = orFail(std::move(outcome), options.input.path);
  if (watched) report.nearMisses = watched->explain(loaded.rules, settings);
  if (options.noBody) orFail(graphmatch::dropBodies(model), options.input.path);
  seconds.rewrite = stopwatch.lap();
  summarise(report, loaded);
  rewriter.summarise(model, report);
  const bool isReported = !options.report.empty() || options.input.host;
  const bool areUnlocksShown = isReported || graphmatch::Logger::instance().enabled(graphmatch::LogLevel::Info);
  const std::vector<Unlock> unlocks =
      areUnlocksShown ? findUnlocks(model, report, loaded, rewriter, settings) : std::vector<Unlock>();
  for (const Unlock& unlock : unlocks) note(unlock.toString());
  if (options.verify) summarise(report.verification);
  if (!options.explain && needsExplaining(report, loaded)) note("some matches were refused; --explain says why");
  tell(watched ? answersAsText(report.nearMisses) : nearMissesAsText(report.nearMisses));

  const bool met = meetsExpectations(options, loaded, report);
  Outputs outputs(model, options.input, ruleFiles(options));
  OutputSet& files = outputs.files();
  if (diff) orFail(files.stage([&] { return diff->addTo(files, options.diff); }));
  OutputOptions output = options.output;
  output.view.highlightNew = true;
  if (met && options.dryRun) outputs.rehearseModel(output);
  if (met && !options.dryRun) outputs.addModel(output);
  seconds.write = stopwatch.lap();
  if (options.input.host) options.input.host->report = reportAsJson(report, seconds, unlocks, options);
  if (!options.report.empty()) {
    orFail(
        files.stage([&] { return addReport(files, options.report, reportAsJson(report, seconds, unlocks, options)); }));
  }
  outputs.commit();
  return met ? Exit::Done : Exit::Missed;
}

}  // namespace gm
