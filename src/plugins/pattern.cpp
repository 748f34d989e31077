#include "plugins/pattern.h"

#include <algorithm>
#include <map>

#include "base/status.h"
#include "graphmatch/base/limits.h"
#include "pattern/rule_data.h"

namespace graphmatch {
namespace {

/// The edges of one pattern node.
struct Wiring {
  struct Source {
    size_t node;
    size_t port;
  };

  std::map<size_t, Source> inputs;  // By port.
  std::map<size_t, int> results;    // The ports that edges leave, each with the part that reads it.
  bool lowered = false;
};

absl::StatusOr<std::vector<Wiring>> wire(const std::vector<PatternNode>& nodes, const std::vector<PatternEdge>& edges) {
  if (nodes.empty()) return invalid("pattern_nodes is empty");
  if (nodes.size() > limits::kPluginPatternNodes)
    return overLimit("a pattern has more than ", limits::kPluginPatternNodes, " nodes");
  std::vector<std::string_view> nicknames;
  const auto indexOf = [&](std::string_view nickname) -> size_t {
    return std::find(nicknames.begin(), nicknames.end(), nickname) - nicknames.begin();
  };
  for (const PatternNode& node : nodes) {
    if (indexOf(node.nickname) < nicknames.size())
      return invalid("two pattern nodes are called ", quote(node.nickname));
    if (node.opType.empty()) return invalid("the pattern node ", quote(node.nickname), " has no type");
    nicknames.emplace_back(node.nickname);
  }
  std::vector<Wiring> wirings(nodes.size());
  for (const PatternEdge& edge : edges) {
    for (const std::string_view end : {std::string_view(edge.src), std::string_view(edge.dst)}) {
      if (indexOf(end) == nodes.size())
        return invalid("no pattern node is called ", quote(end), didYouMean(end, nicknames));
    }
    if (std::max(edge.srcOutPort, edge.dstInPort) > limits::kPluginPort)
      return overLimit("a port is above ", limits::kPluginPort);
    const size_t source = indexOf(edge.src);
    wirings[source].results.emplace(edge.srcOutPort, Pattern::kNone);
    std::map<size_t, Wiring::Source>& inputs = wirings[indexOf(edge.dst)].inputs;
    if (inputs.contains(edge.dstInPort))
      return invalid("two edges lead to input ", edge.dstInPort, " of ", quote(edge.dst),
                     "; give each its dst_in_port");
    inputs[edge.dstInPort] = {source, edge.srcOutPort};
  }
  return wirings;
}

/// Adds the call of a node whose sources have theirs, and returns its index.
int addPatternCall(Pattern& pattern, Plugin::Names ops, Wiring& wiring, const std::vector<Wiring>& all) {
  Pattern::Call call{.ops = std::move(ops)};
  const int anything = pattern.add(Pattern::Part{});
  for (const auto& [port, source] : wiring.inputs) {
    call.arguments.resize(port, {"", anything});
    call.arguments.push_back({"", all[source.node].results.at(source.port)});
  }
  const int index = pattern.add(std::move(call));
  for (auto& [port, part] : wiring.results)
    part = pattern.read(pattern.defineResult(index, static_cast<int>(port), ""));
  wiring.lowered = true;
  return index;
}

}  // namespace

absl::StatusOr<PluginPattern> lowerPattern(const Plugin& plugin,
                                           const std::function<Plugin::Names(const std::string&)>& spellings) {
  const std::vector<PatternNode>& nodes = *plugin.patternNodes;
  GM_ASSIGN_OR_RETURN(std::vector<Wiring> wirings, wire(nodes, *plugin.patternEdges));
  const auto data = std::make_shared<RuleData>(RuleData{.name = plugin.opType, .file = std::make_shared<RuleFile>()});
  Pattern& pattern = data->pattern;
  pattern.mode = Pattern::Mode::Ports;
  PluginPattern lowered{Rule(data), std::vector<size_t>(nodes.size()), std::vector<bool>(nodes.size())};
  const auto isReady = [&](const Wiring& wiring) {
    return !wiring.lowered && std::all_of(wiring.inputs.begin(), wiring.inputs.end(),
                                          [&](const auto& input) { return wirings[input.second.node].lowered; });
  };
  std::vector<int> tops;
  while (pattern.calls.size() < nodes.size()) {
    const auto next = std::find_if(wirings.begin(), wirings.end(), isReady);
    if (next == wirings.end()) return invalid("pattern_edges make a cycle");
    const auto node = static_cast<size_t>(next - wirings.begin());
    const int call = addPatternCall(pattern, spellings(nodes[node].opType), *next, wirings);
    lowered.calls[node] = call;
    lowered.isSink[node] = next->results.empty();
    if (next->results.empty())
      tops.push_back(pattern.add(Pattern::Part{Pattern::Part::Kind::Result, {}, call, Pattern::kNone}));
  }
  if (pattern.findSinks(tops)) return invalid("pattern_edges leave the pattern in separate pieces");
  return lowered;
}

}  // namespace graphmatch
