#include <algorithm>

#include "console.h"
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

}  // namespace gm
