#include "views/explorer/diagram.h"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "dialect/signature.h"
#include "views/appearance.h"

namespace graphmatch::explorer {
namespace {

bool isNone(const Value* value) { return value && value->type().kind == Type::Kind::None; }

/// FX's name for a call that has none: `split_tensor`, `cond`.
std::string fxNameOf(std::string_view op) {
  std::string name(op.substr((overloadOf(Dialect::Aten, op).empty() ? op.rfind('.') : op.find('.')) + 1));
  std::replace(name.begin(), name.end(), '.', '_');
  absl::AsciiStrToLower(&name);
  return name;
}

/// The name that loading gives to a call with a single result; empty if it makes one up. Up to PyTorch 2.4 it does so
/// for an operator that returns a number.
std::string_view loadedNameOf(const Node& node) {
  const Value& result = *node.result();
  if (result.type().kind == Type::Kind::None) return {};
  if (!result.type().isScalar()) return result.name();
  const std::optional<int64_t> release = versionFor(node.graph().model().info(), node.op());
  const bool forgotten = release && *release <= 204 && !overloadOf(Dialect::Aten, node.op()).empty();
  return forgotten ? std::string_view() : result.name();
}

/// `name` without a final `_12`.
std::string_view withoutNumber(std::string_view name) {
  const size_t last = name.find_last_not_of("0123456789");
  const bool numbered = last != std::string_view::npos && last > 0 && last + 1 < name.size() && name[last] == '_';
  return numbered ? name.substr(0, last) : name;
}

}  // namespace

Diagram::Diagram(const Graph& graph, const BoxIds* earlier) : asFx_(graph.model().info().format == Format::Pt2) {
  const std::vector<Value*> inputs = graph.inputs();
  boxes_.reserve(inputs.size() + graph.size() + graph.size() / 8 + 1);
  sources_.reserve(boxes_.capacity());
  for (const Value* input : inputs) {
    add({.kind = Box::Kind::Input, .node = input->producer(), .value = input}, input->name());
  }
  for (const Node* node : graph.nodes()) addCall(*node);
  add({.kind = Box::Kind::Output, .node = graph.returnNode()}, {});
  assignIds(earlier);
}

int64_t Diagram::sourceOf(const Term& leaf) const {
  const auto found = sources_.find(leaf.asValue() ? static_cast<const void*>(leaf.asValue()) : leaf.asGraph());
  return found == sources_.end() ? int64_t{-1} : found->second;
}

void Diagram::add(Box box, std::string_view name) {
  if (!boxes_.empty() && boxes_.back().node == box.node) box.ordinal = boxes_.back().ordinal + 1;
  if (box.value) sources_[box.value] = boxes_.size();
  if (box.graph) sources_[box.graph] = boxes_.size();
  box.id = legalId(name);
  boxes_.push_back(box);
}

/// Two names that differ only in malformed UTF-8 would be one id once JSON has repaired them.
std::string_view Diagram::legalId(std::string_view name) {
  name = name.substr(0, kLongestName);
  const bool ascii = std::all_of(name.begin(), name.end(), [](char c) { return absl::ascii_isascii(c); });
  return ascii ? name : inventedIds_.copy(printable(name));
}

void Diagram::addCall(const Node& node) {
  if (!asFx_) {
    for (const Value* result : node.results()) sources_[result] = boxes_.size();
    const bool nameless = node.name().empty() && !node.results().empty();
    return add({.node = &node}, nameless ? node.result()->name() : node.name());
  }
  if (node.hasSubgraphs()) addGetAttrs(node);
  if (node.resultForm() == ResultForm::Single) {
    return add({.node = &node, .value = node.result()}, loadedNameOf(node));
  }
  const auto call = static_cast<uint32_t>(boxes_.size());
  const Term* tree = node.resultTree();
  add({.node = &node, .items = tree}, node.name());
  for (size_t i = 0; i < (tree ? tree->items().size() : node.results().size()); ++i) {
    const Term flatIndex = Term::integer(static_cast<int64_t>(i));
    addGetItem(node, call, i, tree ? tree->items()[i] : flatIndex);
  }
}

void Diagram::addGetAttrs(const Node& node) {
  for (const Graph* graph : node.subgraphs()) {
    if (graph != node.body()) add({.kind = Box::Kind::GetAttr, .node = &node, .graph = graph}, graph->name());
  }
}

void Diagram::addGetItem(const Node& node, uint32_t parent, size_t position, const Term& item) {
  Box box{.kind = Box::Kind::GetItem, .parent = parent, .position = static_cast<uint32_t>(position), .node = &node};
  if (!item.is(Term::Kind::List)) {
    box.value = node.result(item.asInt());
    return add(box, isNone(box.value) ? "" : box.value->name());
  }
  const auto list = static_cast<uint32_t>(boxes_.size());
  box.items = &item;
  add(box, {});
  for (size_t i = 0; i < item.items().size(); ++i) addGetItem(node, list, i, item.items()[i]);
}

/// Names go first to the nodes that the file had, then to those that rules made; what is left is invented.
void Diagram::assignIds(const BoxIds* earlier) {
  taken_.reserve(boxes_.size());
  std::vector<Box*> nameless;
  for (const bool madeByRule : {false, true}) {
    for (Box& box : boxes_) {
      if (box.node->rule().empty() == madeByRule) continue;
      if (box.id.empty() || !taken_.insert(box.id).second) nameless.push_back(&box);
    }
  }
  const auto keepsEarlierId = [&](Box* box) {
    const auto found = earlier->find(box->node);
    if (found == earlier->end() || box->ordinal >= found->second.size()) return false;
    const std::string& id = found->second[box->ordinal];
    if (!taken_.insert(id).second) return false;
    box->id = id;
    return true;
  };
  if (earlier) std::erase_if(nameless, keepsEarlierId);
  for (Box* box : nameless) box->id = inventId(box->id.empty() ? legalId(idHint(*box)) : box->id);
}

/// As FX does: `true_graph_0` is followed by `true_graph_1`.
std::string_view Diagram::inventId(std::string_view hint) {
  std::string id(hint);
  const std::string_view stem = withoutNumber(hint);
  while (taken_.contains(id)) id = cat(stem, '_', ++lastSuffix_[stem]);
  return *taken_.insert(inventedIds_.copy(id)).first;
}

std::string Diagram::idHint(const Box& box) const {
  switch (box.kind) {
    case Box::Kind::Input: return cat("arg", &box - boxes_.data());
    case Box::Kind::GetAttr: return "subgraph";
    case Box::Kind::GetItem: return isNone(box.value) ? "as_none" : "getitem";
    case Box::Kind::Output: return "output";
    case Box::Kind::Call: break;
  }
  if (box.node->op().empty()) return "node";
  return asFx_ ? cat(fxNameOf(box.node->op()), isNone(box.value) ? "_unused" : "") : std::string(box.node->op());
}

}  // namespace graphmatch::explorer
