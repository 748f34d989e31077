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

bool showsAll() { return graphmatch::Logger::instance().enabled(graphmatch::LogLevel::Debug); }

/// The first few of `names`; with `-v`, all of them.
std::string someOf(const std::vector<std::string>& names) {
  constexpr size_t kShown = 3;
  const size_t shown = showsAll() ? names.size() : std::min(names.size(), kShown);
  std::string text;
  for (size_t i = 0; i < shown; ++i) text += (i > 0 ? ", " : "") + printable(names[i]);
  return shown < names.size() ? text + ", ..." : text;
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
  std::string text;
  for (auto first = misses.begin(); first != misses.end();) {
    const auto end =
        std::find_if(first, misses.end(), [&](const graphmatch::NearMiss& miss) { return miss.rule != first->rule; });
    const auto cut = showsAll() ? end : first + std::min(end - first, kCausesShown);
    text += "near misses of " + printable(first->rule) + ", closest first:\n";
    for (; first != cut; ++first) text += first->toString() + "\n";
    if (cut != end) text += "and " + std::to_string(end - cut) + " more that came less far; -v lists them\n";
    first = end;
  }
  return text;
}

std::string answersAsText(const std::vector<graphmatch::NearMiss>& answers) {
  std::string text;
  for (const graphmatch::NearMiss& answer : answers) {
    const std::string place =
        answer.line == 0 ? "" : " (" + printable(answer.file) + ":" + std::to_string(answer.line) + ")";
    const bool namesNode = answer.verdict != graphmatch::NearMiss::Verdict::Matches && !answer.nodes.empty();
    text += printable(answer.rule) + place + ": " + (namesNode ? "at " + printable(answer.nodes[0]) + ", " : "") +
            answer.cause + "\n";
  }
  return text;
}

std::vector<std::string> unverifiedAsLines(const graphmatch::Verification& verification) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> places;
  for (const auto& [rule, node, reason] : verification.unverified) places[{rule, reason}].push_back(node);
  std::vector<std::string> lines;
  lines.reserve(places.size());
  for (const auto& [cause, nodes] : places) {
    lines.push_back(printable(cause.first) + ": " + std::to_string(nodes.size()) + " unverified, at " + someOf(nodes) +
                    ": " + cause.second);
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

std::string differencesAsText(const graphmatch::ModelDiff& diff) {
  constexpr size_t kShownOfKind = 20;
  std::map<graphmatch::ModelDiff::Difference::Kind, std::vector<std::string_view>> byKind;
  for (const graphmatch::ModelDiff::Difference& difference : diff.differences)
    byKind[difference.kind].push_back(difference.text);
  std::string text;
  for (const auto& [kind, lines] : byKind) {
    const std::string prefix = paint(std::string(nameOf(kind)) + ":", Colour::Bold) + " ";
    const size_t shown = showsAll() ? lines.size() : std::min(lines.size(), kShownOfKind);
    for (size_t i = 0; i < shown; ++i) text.append(prefix).append(lines[i]).append("\n");
    if (shown < lines.size()) text += prefix + std::to_string(lines.size() - shown) + " more; -v lists them\n";
  }
  return text +
         (diff.differences.empty() ? "no differences" : graphmatch::counted(diff.differences.size(), "difference")) +
         "\n";
}

std::string supportAsText(const graphmatch::SupportReport& report) {
  std::string text;
  size_t total = report.supported;
  for (const graphmatch::SupportReport::Unsupported& group : report.unsupported) {
    std::vector<std::string> labels;
    labels.reserve(group.nodes.size());
    for (const graphmatch::Node* node : group.nodes) labels.emplace_back(node->label());
    text += paint(printable(group.op), Colour::Bold) + ", " + graphmatch::counted(labels.size(), "call") + ": " +
            group.reason;
    text += "\n    at " + someOf(labels);
    if (!group.modules.empty()) text += "\n    in " + someOf(group.modules);
    if (!group.sourceLine.empty()) text += "\n    from " + printable(group.sourceLine);
    text += "\n";
    total += labels.size();
  }
  return text + "supported: " + std::to_string(report.supported) + " of " + graphmatch::counted(total, "call") + "\n";
}

std::string regionsAsText(const std::vector<graphmatch::Node*>& regions) {
  std::string text;
  for (size_t i = 0; i < regions.size(); ++i) {
    const graphmatch::Graph& body = *regions[i]->body();
    text += paint("region " + std::to_string(i + 1), Colour::Bold) + ": " + graphmatch::counted(body.size(), "call") +
            ", from " + printable(body.firstNode()->label()) + " to " + printable(body.lastNode()->label()) + "\n";
  }
  return text;
}

}  // namespace gm
