#include "views/explorer/diagram.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "views/explorer/drawing.h"

namespace graphmatch::explorer {
namespace {

/// `name` without a final `_12`.
std::string_view withoutNumber(std::string_view name) {
  const size_t last = name.find_last_not_of("0123456789");
  const bool numbered = last != std::string_view::npos && last > 0 && last + 1 < name.size() && name[last] == '_';
  return numbered ? name.substr(0, last) : name;
}

/// Empty if `earlier` does not have the box.
std::string_view earlierIdOf(const Box& box, const BoxIds& earlier) {
  const auto found = earlier.find(box.node);
  if (found == earlier.end() || box.ordinal >= found->second.size()) return {};
  return found->second[box.ordinal];
}

}  // namespace

Diagram::Diagram(const Graph& graph, const Drawing& drawing, const BoxIds* earlier) : drawing_(drawing) {
  const std::vector<Value*> inputs = graph.inputs();
  boxes_.reserve(inputs.size() + graph.size() + graph.size() / 8 + 1);
  sources_.reserve(boxes_.capacity());
  for (const Value* input : inputs) {
    add({.kind = Box::Kind::Input, .node = input->producer(), .value = input}, input->name());
  }
  for (const Node* node : graph.nodes()) drawing.addBoxes(*node, *this);
  add({.kind = Box::Kind::Output, .node = graph.returnNode()}, {});
  assignIds(earlier);
}

int64_t Diagram::sourceOf(const Term& leaf) const {
  const auto found = sources_.find(leaf.asValue() ? static_cast<const void*>(leaf.asValue()) : leaf.asGraph());
  return found == sources_.end() ? int64_t{-1} : found->second;
}

uint32_t Diagram::add(Box box, std::string_view name) {
  const auto index = static_cast<uint32_t>(boxes_.size());
  if (!boxes_.empty() && boxes_.back().node == box.node) box.ordinal = boxes_.back().ordinal + 1;
  if (box.value) sources_[box.value] = index;
  if (box.graph) sources_[box.graph] = index;
  box.id = legalId(name);
  boxes_.push_back(box);
  return index;
}

void Diagram::addWhole(const Node& call, std::string_view name) {
  const uint32_t index = add({.node = &call}, name);
  for (const Value* result : call.results()) sources_[result] = index;
}

/// Two names that differ only in malformed UTF-8 would be one id once JSON has repaired them.
std::string_view Diagram::legalId(std::string_view name) {
  name = name.substr(0, kLongestName);
  const bool ascii = std::all_of(name.begin(), name.end(), [](char c) { return absl::ascii_isascii(c); });
  return ascii ? name : inventedIds_.copy(printable(name));
}

/// Names go first to the nodes that the file had, then to those that rules made; what is left is invented.
void Diagram::assignIds(const BoxIds* earlier) {
  taken_.reserve(boxes_.size());
  std::vector<Box*> nameless;
  for (const bool madeByRule : {false, true}) {
    for (Box& box : boxes_) {
      if (box.node->rule().empty() == madeByRule) continue;
      const bool keepsName = !box.id.empty() && claim(box.id);
      if (!keepsName) nameless.push_back(&box);
    }
  }
  if (earlier) nameless = reuseIds(nameless, *earlier);
  for (Box* box : nameless) box->id = inventId(box->id.empty() ? legalId(idHint(*box)) : box->id);
}

/// Gives boxes the ids that they had, where those are still free. Returns the boxes that are left.
std::vector<Box*> Diagram::reuseIds(const std::vector<Box*>& boxes, const BoxIds& earlier) {
  std::vector<Box*> left;
  for (Box* box : boxes) {
    const std::string_view id = earlierIdOf(*box, earlier);
    const bool reused = !id.empty() && claim(id);
    if (reused) {
      box->id = id;
    } else {
      left.push_back(box);
    }
  }
  return left;
}

/// `true_graph_0` is followed by `true_graph_1`.
std::string_view Diagram::inventId(std::string_view hint) {
  std::string id(hint);
  const std::string_view stem = withoutNumber(hint);
  while (taken_.contains(id)) id = cat(stem, '_', ++lastSuffix_[stem]);
  return *taken_.insert(inventedIds_.copy(id)).first;
}

std::string Diagram::idHint(const Box& box) const {
  if (box.kind == Box::Kind::Input) return cat("arg", &box - boxes_.data());
  if (box.kind == Box::Kind::Output) return "output";
  if (box.kind == Box::Kind::Call && box.node->op().empty()) return "node";
  return drawing_.idHint(box);
}

}  // namespace graphmatch::explorer
