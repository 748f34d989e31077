#include "frameworks/torch/view/fx_drawing.h"

#include <algorithm>
#include <optional>

#include <absl/strings/ascii.h>

#include "base/log.h"
#include "base/text.h"
#include "dialect/signature.h"
#include "frameworks/torch/dialect/names.h"
#include "frameworks/torch/view/adapter_namespaces.h"

namespace graphmatch::pt2 {
namespace {

using explorer::Box;
using explorer::Diagram;

/// Up to PyTorch 2.4, loading makes up a name for an operator that returns a number.
constexpr int64_t kLastReleaseToRenameNumbers = 204;

bool standsForNone(const Box& box) { return box.value && box.value->type().kind == Type::Kind::None; }

bool hasOverload(std::string_view op) { return !aten::operatorNames().overloadOf(op).empty(); }

/// FX's name for a call that has none: `split_tensor`, `cond`.
std::string fxNameOf(std::string_view op) {
  const size_t endOfNamespace = hasOverload(op) ? op.find('.') : op.rfind('.');
  std::string name(op.substr(endOfNamespace + 1));
  std::replace(name.begin(), name.end(), '.', '_');
  absl::AsciiStrToLower(&name);
  return name;
}

/// The name that loading gives to a call with a single result; empty if it makes one up.
std::string_view loadedNameOf(const Node& call) {
  const Value& result = *call.result();
  if (result.type().kind == Type::Kind::None) return {};
  if (!result.type().isScalar()) return result.name();
  const std::optional<int64_t> release = versionFor(call.graph().model().info(), call.op());
  const bool renamed = release && *release <= kLastReleaseToRenameNumbers && hasOverload(call.op());
  return renamed ? std::string_view() : result.name();
}

void addGetAttrs(const Node& call, Diagram& diagram) {
  for (const Graph* graph : call.subgraphs()) {
    if (graph != call.body()) diagram.add({.kind = Box::Kind::Subgraph, .node = &call, .graph = graph}, graph->name());
  }
}

/// `item` is the index of a result, or a list of such items.
void addGetItem(const Node& call, uint32_t parent, size_t position, const Term& item, Diagram& diagram) {
  Box box{.kind = Box::Kind::Item, .parent = parent, .position = static_cast<uint32_t>(position), .node = &call};
  if (!item.is(Term::Kind::List)) {
    box.value = call.result(item.asInt());
    diagram.add(box, standsForNone(box) ? "" : box.value->name());
    return;
  }
  box.items = &item;
  const uint32_t list = diagram.add(box, {});
  for (size_t i = 0; i < item.items().size(); ++i) addGetItem(call, list, i, item.items()[i], diagram);
}

bool lacksExampleInputs(const Model& model) {
  bool takesTensors = false;
  for (const Value* input : model.graph().inputs()) {
    if (input->role() != Role::Input || !input->type().isTensor()) continue;
    if (input->stored().tensor) return false;
    takesTensors = true;
  }
  return takesTensors;
}

class FxDrawing final : public explorer::Drawing {
 public:
  // An archive holds its own weights, so one that cannot give them is corrupt.
  FxDrawing() : Drawing({.listsOperands = true, .hasEdgesByUser = true, .namesPorts = false, .requiresData = true}) {}

  void addBoxes(const Node& call, Diagram& diagram) const override {
    if (call.hasSubgraphs()) addGetAttrs(call, diagram);
    if (call.resultForm() == ResultForm::Single) {
      diagram.add({.node = &call, .value = call.result()}, loadedNameOf(call));
      return;
    }
    const Term* tree = call.resultTree();
    const uint32_t parent = diagram.add({.node = &call, .items = tree}, call.name());
    if (tree) {
      for (size_t i = 0; i < tree->items().size(); ++i) addGetItem(call, parent, i, tree->items()[i], diagram);
      return;
    }
    for (size_t i = 0; i < call.results().size(); ++i) {
      addGetItem(call, parent, i, Term::integer(static_cast<int64_t>(i)), diagram);
    }
  }

  std::string idHint(const Box& box) const override {
    if (box.kind == Box::Kind::Subgraph) return "subgraph";
    if (box.kind == Box::Kind::Item) return standsForNone(box) ? "as_none" : "getitem";
    return cat(fxNameOf(box.node->op()), standsForNone(box) ? "_unused" : "");
  }

  std::string_view labelOf(const Box& box, ViewOptions::Style style) const override {
    const bool readable = style == ViewOptions::Style::Readable;
    if (box.kind == Box::Kind::Item) return "getitem";
    if (box.kind == Box::Kind::Subgraph) return readable ? "get_attr" : box.graph->name();
    if (box.kind == Box::Kind::Input && readable) return box.value->isWeight() ? "get_attr" : "placeholder";
    return Drawing::labelOf(box, style);
  }

  std::string_view targetOf(const Box& input, ViewOptions::Style style) const override {
    return style == ViewOptions::Style::Adapter ? "None" : input.id;
  }

  std::unique_ptr<explorer::Namespaces> makeNamespaces(Dialect dialect, ViewOptions::Style style) const override {
    if (style == ViewOptions::Style::Adapter) return std::make_unique<AdapterNamespaces>(dialect);
    return Drawing::makeNamespaces(dialect, style);
  }

  void warnOfGaps(const Model& model) const override {
    if (lacksExampleInputs(model)) warn("No example inputs available for constant embedding");
  }
};

}  // namespace

const explorer::Drawing& fxDrawing() {
  static const FxDrawing drawing;
  return drawing;
}

}  // namespace graphmatch::pt2
