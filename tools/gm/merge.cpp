#include <algorithm>

#include "commands.h"
#include "console.h"
#include "failure.h"
#include "files.h"
#include "graphmatch/base/messages.h"
#include "graphmatch/subgraph/plugin.h"
#include "graphmatch/text/parser.h"

namespace gm {
namespace {

using graphmatch::Layout;
using graphmatch::PluginReport;

Layout layoutOf(const MergeOptions& options) { return options.nhwc ? Layout::Nhwc : Layout::Nchw; }

/// The regions that the flags select, and the operator that they would have by default.
PluginReport regionsOf(const graphmatch::Model& model, const MergeOptions& options) {
  const std::string& path = options.input.path;
  if (!options.module.empty()) return {"merged", orFail(graphmatch::findModuleRegions(model, options.module), path)};
  if (options.pattern.empty())
    return {"merged", orFail(graphmatch::findRegions(model, {options.starts, options.ends}), path)};
  const std::vector<graphmatch::Rule> patterns = orFail(graphmatch::loadRules(options.pattern));
  return {patterns[0].operatorName(), orFail(graphmatch::findPatternRegions(model, patterns), path)};
}

std::vector<PluginReport> mergeAsAsked(graphmatch::Model& model, const MergeOptions& options) {
  if (options.plugins.empty()) {
    PluginReport report = regionsOf(model, options);
    if (!options.op.empty()) report.opType = options.op;
    report.operators =
        orFail(graphmatch::mergeRegions(report.regions, report.opType, layoutOf(options)), options.input.path);
    return {report};
  }
  graphmatch::PluginRegistry registry;
  for (const std::string& path : options.plugins) orFail(registry.load(path));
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
    throw Failure(graphmatch::printable(options.input.path) + ": nothing matches " +
                  graphmatch::quote(reports[0].opType) + (reports.size() > 1 ? " or any other plugin" : ""));
  }
  for (const PluginReport& report : reports) {
    if (options.dryRun) listRegions(report);
    note(graphmatch::printable(report.opType) + ": " + graphmatch::counted(report.regions.size(), "region"));
  }
  note("nodes: " + std::to_string(nodesBefore) + " -> " + std::to_string(model.nodeCount()));
  if (!options.dryRun) writeModel(model, options.output);
  return Exit::Done;
}

}  // namespace gm
