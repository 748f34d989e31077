#include "frameworks/tensorflow/read/wiring.h"

#include <algorithm>
#include <map>

#include "frameworks/tensorflow/dialect/control_flow.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::tensorflow {

Wiring::Wiring(std::vector<NodeDef> nodes) {
  nodes_.reserve(nodes.size());
  for (NodeDef& node : nodes) {
    if (node.name.empty()) node.fail("it has no name");
    if (!byName_.emplace(node.name, nodes_.size()).second) node.fail("another node has that name too");
    nodes_.push_back({std::move(node)});
  }
  for (size_t position = 0; position < nodes_.size(); ++position) link(position);
  sort();
  if (closeLoops()) sort();
}

std::optional<size_t> Wiring::find(std::string_view name) const {
  const auto found = byName_.find(name);
  return found == byName_.end() ? std::nullopt : std::optional(found->second);
}

void Wiring::link(size_t position) {
  WiredNode& node = nodes_[position];
  const std::vector<std::string_view>& inputs = node.def.inputs;
  const auto isOperand = [](std::string_view input) { return !input.starts_with('^'); };
  if (!std::is_partitioned(inputs.begin(), inputs.end(), isOperand))
    node.def.fail("a control input comes before an operand");
  const size_t operandCount = std::ranges::count_if(inputs, isOperand);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Edge edge = Edge::parse(inputs[i]);
    const std::optional<size_t> source = find(edge.node);
    if (!source) {
      std::vector<std::string_view> names;
      names.reserve(nodes_.size());
      for (const WiredNode& other : nodes_) names.push_back(other.def.name);
      node.def.fail("there is no node ", quote(edge.node), didYouMean(edge.node, names));
    }
    const bool goesBack = !edge.isControl && steeringOf(node.def.op) == Steering::Merge &&
                          steeringOf(nodes_[*source].def.op) == Steering::NextIteration;
    if (goesBack) {
      nodes_[*source].loopWaits.push_back(
          {position, nameOfBackEdge(i + 1 == operandCount ? std::nullopt : std::optional(i))});
    } else {
      node.links.push_back({*source, edge});
    }
  }
}

/// Depth first, without recursion.
void Wiring::sort() {
  enum class Mark : uint8_t { New, Open, Done };
  struct Visit {
    size_t node;
    size_t next = 0;
  };
  std::vector<Mark> marks(nodes_.size(), Mark::New);
  std::vector<Visit> path;
  const auto enter = [&](size_t node) {
    if (marks[node] == Mark::Open)
      nodes_[node].def.fail("it depends on itself, and not through a NextIteration and a Merge");
    if (marks[node] == Mark::Done) return;
    marks[node] = Mark::Open;
    path.push_back({node});
  };
  order_.clear();
  for (size_t start = 0; start < nodes_.size(); ++start) {
    for (enter(start); !path.empty();) {
      const auto [position, next] = path.back();
      const WiredNode& node = nodes_[position];
      ++path.back().next;
      if (next < node.links.size()) {
        enter(node.links[next].node);
      } else if (next < node.links.size() + node.loopWaits.size()) {
        enter(node.loopWaits[next - node.links.size()].node);
      } else {
        marks[position] = Mark::Done;
        order_.push_back(position);
        path.pop_back();
      }
    }
  }
}

/// Lets each Exit wait for the NextIterations of its frame. Returns whether there is any.
bool Wiring::closeLoops() {
  struct Frame {
    size_t parent = 0;
    int depth = 0;
    std::vector<size_t> ends;
  };
  std::vector<Frame> frames(1);
  std::map<std::pair<size_t, std::string_view>, size_t> framesByName;
  std::vector<size_t> frameOf(nodes_.size());
  std::vector<std::pair<size_t, size_t>> exits;  // And their frames.
  for (const size_t position : order_) {
    const WiredNode& node = nodes_[position];
    size_t frame = 0;
    for (const WiredNode::Link& each : node.links) {
      if (frames[frameOf[each.node]].depth > frames[frame].depth) frame = frameOf[each.node];
    }
    const Steering steering = steeringOf(node.def.op);
    if (steering == Steering::Enter) {
      const int depth = frames[frame].depth + 1;
      if (depth > limits::kGraphNesting) node.def.fail("loops nest deeper than ", limits::kGraphNesting, " levels");
      const std::string_view name = textField(node.def.attribute("frame_name").value_or(""), attr_value::kString);
      const auto [known, isNew] = framesByName.emplace(std::pair(frame, name), frames.size());
      if (isNew) frames.push_back({frame, depth});
      frame = known->second;
    }
    if (steering == Steering::NextIteration && frame != 0) frames[frame].ends.push_back(position);
    if (steering == Steering::Exit) exits.emplace_back(position, frame);
    frameOf[position] = steering == Steering::Exit ? frames[frame].parent : frame;
  }
  size_t waitCount = 0;
  for (const auto& [exit, frame] : exits) {
    waitCount += frames[frame].ends.size();
    if (waitCount > limits::kNodes)
      failWith(overLimit("the loops have more than ", limits::kNodes, " pairs of a variable and a result"));
    for (const size_t end : frames[frame].ends) nodes_[exit].loopWaits.push_back({end, std::string(kEndOfLoop)});
  }
  return waitCount > 0;
}

}  // namespace graphmatch::tensorflow
