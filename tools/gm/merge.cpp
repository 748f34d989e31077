#include <algorithm>

#include "commands.h"
#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/base/messages.h"
#include "graphmatch/subgraph/plugin.h"
#include "graphmatch/text/parser.h"
#include "host.h"
#include "reports.h"

namespace gm {
namespace {

using graphmatch::Layout;
using graphmatch::PluginReport;

Layout layoutOf(const MergeOptions& options) { return options.nhwc ? Layout::Nhwc : Layout::Nchw; }

using Regions = absl::StatusOr<std::vector<graphmatch::Region>>;

/// `op` is the operator unless the flags name another.
PluginReport merge(Regions regions, const std::string& op, const MergeOptions& options) {
  PluginReport report{options.op.empty() ? op : options.op, orFail(std::move(regions), options.input.path)};
  report.operators =
      orFail(graphmatch::mergeRegions(report.regions, report.opType, layoutOf(options)), options.input.path);
  return report;
}

/// One pattern after the other, as `gm rewrite` takes them. Patterns that give the same operator share a report.
std::vector<PluginReport> mergePatterns(graphmatch::Model& model, const MergeOptions& options) {
  std::vector<PluginReport> reports;
  for (const graphmatch::Rule& pattern : orFail(graphmatch::loadRules(options.pattern))) {
    PluginReport report = merge(graphmatch::findPatternRegions(model, {pattern}), pattern.operatorName(), options);
    if (reports.empty() || reports.back().opType != report.opType) {
      reports.push_back(std::move(report));
    } else {
      std::vector<graphmatch::Region>& regions = reports.back().regions;
      regions.insert(regions.end(), report.regions.begin(), report.regions.end());
    }
  }
  return reports;
}

std::vector<PluginReport> mergeAsAsked(graphmatch::Model& model, const MergeOptions& options) {
  if (options.plugins.empty()) {
    if (!options.module.empty()) {
      return {merge(graphmatch::findModuleRegions(model, options.module), "merged", options)};
    }
    if (!options.pattern.empty()) return mergePatterns(model, options);
    return {merge(graphmatch::findRegions(model, {options.starts, options.ends}), "merged", options)};
  }
  graphmatch::PluginRegistry registry;
  const Host* host = options.input.host;
  for (const std::string& name : options.plugins) {
    if (host && host->plugins.contains(name)) {
      registry.add(host->plugins.at(name));
    } else {
      orFail(registry.load(name));
    }
  }
  return orFail(registry.apply(model, {layoutOf(options), options.batch}), options.input.path);
}

void listRegions(const PluginReport& report) {
  for (size_t i = 0; i < report.regions.size(); ++i) {
    const std::string place = std::to_string(i + 1) + " of " + std::to_string(report.regions.size());
    print(paint(graphmatch::printable(report.opType) + ", " + place, Colour::Bold) + "\n" +
          report.regions[i].toString());
  }
}

}  // namespace

Exit run(const MergeOptions& options) {
  graphmatch::Model& model = readModel(options.input);
  outputFormat(model, options.output);
  const size_t nodesBefore = model.nodeCount();
  const std::vector<PluginReport> reports = mergeAsAsked(model, options);
  if (std::all_of(reports.begin(), reports.end(), [](const PluginReport& report) { return report.regions.empty(); })) {
    const std::string kind = options.plugins.empty() ? "pattern" : "plugin";
    throw Failure(graphmatch::printable(options.input.path) + ": nothing matches " +
                  graphmatch::quote(reports[0].opType) + (reports.size() > 1 ? " or any other " + kind : ""));
  }
  if (options.noBody) orFail(graphmatch::dropBodies(model), options.input.path);
  for (const PluginReport& report : reports) {
    if (options.dryRun) listRegions(report);
    note(graphmatch::printable(report.opType) + ": " + graphmatch::counted(report.regions.size(), "region"));
  }
  note("nodes: " + std::to_string(nodesBefore) + " -> " + std::to_string(model.nodeCount()));
  if (options.input.host) options.input.host->report = mergesAsJson(reports, nodesBefore, model.nodeCount());
  std::vector<std::string> otherInputs = options.plugins;
  otherInputs.push_back(options.pattern);
  Outputs outputs(model, options.input, otherInputs);
  outputs.finishWithModel(options.output, options.dryRun);
  return Exit::Done;
}

}  // namespace gm
