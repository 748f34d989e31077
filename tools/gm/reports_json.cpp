#include <cmath>

#include <nlohmann/json.hpp>

#include "failure.h"
#include "graphmatch/text/parser.h"
#include "reports.h"

namespace gm {
namespace {

using Json = nlohmann::ordered_json;

std::string textOf(const Json& document) { return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json namesOf(std::span<graphmatch::Value* const> values) {
  Json names = Json::array();
  for (const graphmatch::Value* value : values) names.push_back(value->name());
  return names;
}

template <typename Nodes>
Json labelsOf(const Nodes& nodes) {
  Json labels = Json::array();
  for (const graphmatch::Node* node : nodes) labels.push_back(node->label());
  return labels;
}

std::string_view wordFor(graphmatch::NearMiss::Verdict verdict) {
  if (verdict == graphmatch::NearMiss::Verdict::Matches) return "matches";
  return verdict == graphmatch::NearMiss::Verdict::Refused ? "refused" : "no match";
}

Json jsonOf(const graphmatch::AnchorGraph& match) {
  Json nodes = Json::array();
  for (const graphmatch::Node* node : match.nodes()) nodes.push_back({{"name", node->label()}, {"op", node->op()}});
  Json bindings = Json::object();
  for (const auto& [name, term] : match.bindings()) bindings[name] = graphmatch::toText(term);
  for (const auto& [label, node] : match.labels()) bindings[label] = node->label();
  const graphmatch::Origin& origin = match.nodes().back()->origin();
  return {{"rule", match.rule()},
          {"graph", match.graph().name()},
          {"module", origin.scope ? origin.scope->path : ""},
          {"source", origin.sourceLine},
          {"nodes", nodes},
          {"inputs", namesOf(match.inputs())},
          {"outputs", namesOf(match.outputs())},
          {"bindings", bindings}};
}

Json jsonOf(const std::vector<graphmatch::NearMiss>& misses) {
  Json list = Json::array();
  for (const graphmatch::NearMiss& miss : misses) {
    list.push_back({{"rule", miss.rule},
                    {"verdict", wordFor(miss.verdict)},
                    {"file", miss.file},
                    {"line", miss.line},
                    {"column", miss.column},
                    {"cause", miss.cause},
                    {"expected", miss.expected},
                    {"found", miss.found},
                    {"matched_nodes", miss.matchedCalls},
                    {"nodes", miss.nodes}});
  }
  return list;
}

Json jsonOf(const graphmatch::Verification& verification) {
  Json unverified = Json::array();
  for (const auto& [rule, node, reason] : verification.unverified)
    unverified.push_back({{"rule", rule}, {"node", node}, {"reason", reason}});
  return {{"verified", verification.verified}, {"trials", verification.trials}, {"unverified", unverified}};
}

Json jsonOf(const graphmatch::Region& region) {
  return {
      {"nodes", labelsOf(region.members)}, {"inputs", namesOf(region.inputs)}, {"outputs", namesOf(region.outputs)}};
}

/// JSON has no infinity. NaN becomes null by itself.
Json jsonOfReal(double number) {
  if (std::isinf(number)) return number > 0 ? "inf" : "-inf";
  return number;
}

Json jsonOf(const graphmatch::RunComparison::Output& output) {
  return {{"name", output.name},
          {"same", output.difference.empty()},
          {"largest_error", jsonOfReal(output.largestError)},
          {"difference", output.difference}};
}

}  // namespace

std::string matchesAsJson(const graphmatch::MatchResult& result, bool withMatches, bool withNearMisses) {
  Json document = {{"count", result.matches.size()}};
  if (withMatches) {
    Json& matches = document["matches"] = Json::array();
    for (const graphmatch::AnchorGraph& match : result.matches) matches.push_back(jsonOf(match));
  }
  if (withNearMisses) document["near_misses"] = jsonOf(result.nearMisses);
  return textOf(document);
}

std::string reportAsJson(const graphmatch::RewriteReport& report, const Seconds& seconds,
                         const std::vector<Unlock>& unlocks, const RewriteOptions& options) {
  Json rules = Json::array();
  for (const graphmatch::RewriteReport::RuleCounts& rule : report.rules) {
    rules.push_back({{"name", rule.name}, {"applied", rule.applied}, {"refused", rule.refused}});
  }
  Json document = {{"rules", rules},
                   {"nodes", {{"before", report.nodesBefore}, {"after", report.nodesAfter}}},
                   {"seconds", {{"read", seconds.read}, {"rewrite", seconds.rewrite}, {"write", seconds.write}}}};
  if (options.explain) document["near_misses"] = jsonOf(report.nearMisses);
  if (options.verify) document["verification"] = jsonOf(report.verification);
  for (const Unlock& unlock : unlocks)
    document["unlocks"].push_back(
        {{"flag", unlock.flag}, {"rewrites", unlock.rewrites}, {"operators", unlock.operators}});
  return textOf(document);
}

std::string outputsAsJson(const std::vector<graphmatch::NamedTensor>& outputs) {
  Json list = Json::array();
  for (const auto& [name, tensor] : outputs) {
    const graphmatch::Statistics statistics = orFail(graphmatch::statisticsOf(tensor));
    list.push_back({{"name", name},
                    {"dtype", nameOf(tensor.dtype)},
                    {"shape", tensor.dims},
                    {"min", jsonOfReal(statistics.min)},
                    {"max", jsonOfReal(statistics.max)},
                    {"mean", jsonOfReal(statistics.mean)},
                    {"nan", statistics.nanCount}});
  }
  return textOf({{"outputs", list}});
}

std::string comparisonAsJson(const graphmatch::RunComparison& comparison) {
  Json outputs = Json::array();
  for (const graphmatch::RunComparison::Output& output : comparison.outputs) outputs.push_back(jsonOf(output));
  const Json first = comparison.firstDifference ? jsonOf(*comparison.firstDifference) : Json();
  return textOf({{"same", comparison.agrees()}, {"outputs", outputs}, {"first_difference", first}});
}

std::string differencesAsJson(const graphmatch::ModelDiff& diff) {
  const auto labelOf = [](const graphmatch::Node* node) { return node ? Json(node->label()) : Json(); };
  Json list = Json::array();
  for (const auto& [kind, text, first, second] : diff.differences)
    list.push_back({{"kind", nameOf(kind)}, {"text", text}, {"first", labelOf(first)}, {"second", labelOf(second)}});
  return textOf({{"same", diff.differences.empty()}, {"differences", list}});
}

std::string mergesAsJson(const std::vector<graphmatch::PluginReport>& reports, size_t nodesBefore, size_t nodesAfter) {
  Json list = Json::array();
  for (const graphmatch::PluginReport& report : reports) {
    for (const graphmatch::Region& region : report.regions) {
      list.push_back(jsonOf(region));
      list.back()["op"] = report.opType;
    }
  }
  return textOf({{"regions", list}, {"nodes", {{"before", nodesBefore}, {"after", nodesAfter}}}});
}

std::string cutAsJson(const graphmatch::Region& region, size_t nodesBefore, size_t nodesAfter) {
  return textOf({{"region", jsonOf(region)}, {"nodes", {{"before", nodesBefore}, {"after", nodesAfter}}}});
}

std::string supportAsJson(const graphmatch::SupportReport& report) {
  Json list = Json::array();
  for (const graphmatch::SupportReport::Unsupported& group : report.unsupported) {
    list.push_back({{"op", group.op},
                    {"count", group.nodes.size()},
                    {"reason", group.reason},
                    {"nodes", labelsOf(group.nodes)},
                    {"modules", group.modules},
                    {"source", group.sourceLine}});
  }
  return textOf({{"supported", report.supported}, {"unsupported", list}});
}

std::string regionsAsJson(const std::vector<graphmatch::Node*>& regions, size_t nodesBefore, size_t nodesAfter) {
  Json list = Json::array();
  for (const graphmatch::Node* region : regions) {
    list.push_back({{"name", region->label()},
                    {"nodes", labelsOf(region->body()->nodes())},
                    {"inputs", namesOf(region->operands())},
                    {"outputs", namesOf(region->results())}});
  }
  return textOf({{"regions", list}, {"nodes", {{"before", nodesBefore}, {"after", nodesAfter}}}});
}

}  // namespace gm
