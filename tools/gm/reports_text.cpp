#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "console.h"
#include "failure.h"
#include "graphmatch/base/logger.h"
#include "graphmatch/base/messages.h"
#include "graphmatch/text/parser.h"
#include "reports.h"

namespace gm {
namespace {

using graphmatch::printable;

constexpr ptrdiff_t kCausesShown = 6;

std::string placeOf(const graphmatch::AnchorGraph& match) {
  const graphmatch::Node& root = *match.nodes().back();
  const graphmatch::Origin& origin = root.origin();
  std::string place = " at " + printable(root.label());
  if (origin.scope && !origin.scope->path.empty()) place += " in " + printable(origin.scope->path);
  if (!origin.sourceLine.empty()) place += " (" + printable(origin.sourceLine) + ")";
  if (&match.graph() != &match.graph().model().graph()) place += ", inside " + printable(match.graph().name());
  return place;
}

std::string bindingsOf(const graphmatch::AnchorGraph& match) {
  std::string text;
  for (const auto& [name, term] : match.bindings()) text += ", " + printable(name) + " = " + graphmatch::toText(term);
  for (const auto& [label, node] : match.labels()) text += ", " + printable(label) + " = " + printable(node->label());
  return text.erase(0, 2);
}

std::string briefly(double number) {
  std::ostringstream text;
  text << number;
  return text.str();
}

std::string lineOf(const graphmatch::RunComparison::Output& output) {
  const std::string verdict = output.difference.empty() ? "same" : output.difference;
  return printable(output.name) + ": largest error " + briefly(output.largestError) + "; " + verdict + "\n";
}

}  // namespace

std::string matchesAsText(const std::vector<graphmatch::AnchorGraph>& matches) {
  std::string text;
  for (const graphmatch::AnchorGraph& match : matches) {
    text += paint(printable(match.rule()), Colour::Bold) + placeOf(match) + "\n    nodes:";
    for (const graphmatch::Node* node : match.nodes()) text += " " + printable(node->label());
    text += "\n    " + bindingsOf(match) + "\n";
  }
  return text;
}

std::string nearMissesAsText(const std::vector<graphmatch::NearMiss>& misses) {
  const bool showsAll = graphmatch::Logger::instance().enabled(graphmatch::LogLevel::Debug);
  std::string text;
  for (auto first = misses.begin(); first != misses.end();) {
    const auto end =
        std::find_if(first, misses.end(), [&](const graphmatch::NearMiss& miss) { return miss.rule != first->rule; });
    const auto cut = showsAll ? end : first + std::min(end - first, kCausesShown);
    text += "near misses of " + printable(first->rule) + ", closest first:\n";
    for (; first != cut; ++first) text += first->toString() + "\n";
    if (cut != end) text += "and " + std::to_string(end - cut) + " more that came less far; -v lists them\n";
    first = end;
  }
  return text;
}

std::vector<std::string> unverifiedAsLines(const graphmatch::Verification& verification) {
  constexpr size_t kPlacesShown = 3;
  const bool showsAll = graphmatch::Logger::instance().enabled(graphmatch::LogLevel::Debug);
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> places;
  for (const auto& [rule, node, reason] : verification.unverified) places[{rule, reason}].push_back(node);
  std::vector<std::string> lines;
  for (const auto& [cause, nodes] : places) {
    const size_t shown = showsAll ? nodes.size() : std::min(nodes.size(), kPlacesShown);
    std::string line = printable(cause.first) + ": " + std::to_string(nodes.size()) + " unverified, at ";
    for (size_t i = 0; i < shown; ++i) line += (i > 0 ? ", " : "") + printable(nodes[i]);
    lines.push_back(line + (shown < nodes.size() ? ", ...: " : ": ") + cause.second);
  }
  return lines;
}

std::string outputsAsText(const std::vector<graphmatch::NamedTensor>& outputs) {
  std::string text;
  for (const auto& [name, tensor] : outputs) {
    const graphmatch::Statistics statistics = orFail(graphmatch::statisticsOf(tensor));
    text += paint(printable(name), Colour::Bold) + ": " + tensor.type().toString();
    if (!std::isnan(statistics.min))
      text += "  min " + briefly(statistics.min) + "  max " + briefly(statistics.max) + "  mean " +
              briefly(statistics.mean);
    if (statistics.nanCount > 0) text += "  NaN " + std::to_string(statistics.nanCount);
    text += "\n";
  }
  return text;
}

std::string comparisonAsText(const graphmatch::RunComparison& comparison) {
  std::string text;
  for (const graphmatch::RunComparison::Output& output : comparison.outputs) text += lineOf(output);
  if (comparison.firstDifference) text += "the first value that differs is " + lineOf(*comparison.firstDifference);
  return text;
}

}  // namespace gm
