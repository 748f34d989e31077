#include "frameworks/torch/write/graph_names.h"

#include <algorithm>
#include <functional>

#include "base/text.h"

namespace graphmatch::pt2 {
namespace {

constexpr std::string_view kReservedWords =
    // Python's keywords.
    "False None True and as assert async await break class continue def del elif else except finally for from global "
    "if import in is lambda nonlocal not or pass raise return try while with yield "
    // Its builtins, which FX renames.
    "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex "
    "copyright credits delattr dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals "
    "hasattr hash help hex id input int isinstance issubclass iter len license list locals map max memoryview min next "
    "object oct open ord pow print property quit range repr reversed round set setattr slice sorted staticmethod str "
    "sum super tuple type vars zip Ellipsis NotImplemented Exception "
    // The globals of generated code.
    "self torch inf nan device NoneType pytree fx_pytree math operator";

bool isNameCharacter(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool isReserved(std::string_view name) {
  static const ViewSet* const words = [] {
    const std::vector<std::string_view> all = split(kReservedWords, ' ');
    return new ViewSet(all.begin(), all.end());
  }();
  return words->contains(name);
}

/// Like `legalName`, but it lets be what PyTorch itself wrote in `graph`, such as an input called `input`.
ValueNames::Legalise legaliserFor(const Graph& graph) {
  ViewSet tolerated;
  const auto consider = [&](const Value* value) {
    if (!value->edited() && !isLegalName(value->name())) tolerated.insert(value->name());
  };
  for (const Value* input : graph.inputs()) consider(input);
  for (const Node* node : graph.nodes()) std::for_each(node->results().begin(), node->results().end(), consider);
  return [tolerated = std::move(tolerated)](std::string_view name) {
    return tolerated.contains(name) ? std::string(name) : legalName(name);
  };
}

}  // namespace

bool isLegalName(std::string_view name) {
  // Python mangles a name with two leading underscores.
  return !name.empty() && (name[0] < '0' || name[0] > '9') && !name.starts_with("__") &&
         std::all_of(name.begin(), name.end(), isNameCharacter) && !isReserved(name);
}

std::string legalName(std::string_view text) {
  std::string name(text);
  std::replace_if(name.begin(), name.end(), std::not_fn(isNameCharacter), '_');
  if (isReserved(name)) return name + "_1";
  return isLegalName(name) ? name : 'v' + name;
}

GraphNames::GraphNames(const Graph& graph) : values_(graph, taken_, legaliserFor(graph)) {
  if (!graph.edited()) return;
  ViewMap<const Graph*> earlier;
  for (const Node* node : graph.nodes()) {
    nameNode(*node);
    if (node->body()) continue;
    for (const Graph* nested : node->subgraphs()) nameNested(*nested, earlier);
  }
}

void GraphNames::nameNode(const Node& node) {
  if (node.name().empty()) return;
  if (node.resultForm() == ResultForm::Single && node.result()->type().kind != Type::Kind::None) {
    if (node.name() != of(node.result())) renamedNodes_[&node] = of(node.result());
  } else if (!isLegalName(node.name()) || !taken_.reserve(node.name())) {
    renamedNodes_[&node] = taken_.claim(legalName(node.name()));
  }
}

void GraphNames::nameNested(const Graph& nested, ViewMap<const Graph*>& earlier) {
  // Graphs of one name become one module. That is right only as long as they are what the file had.
  const auto [first, isFirst] = earlier.try_emplace(nested.name(), &nested);
  if (!isFirst && !first->second->edited() && !nested.edited() && !renamedGraphs_.contains(first->second)) return;
  std::string name = taken_.claim(nested.name().empty() ? "subgraph" : legalName(nested.name()));
  if (name != nested.name()) renamedGraphs_[&nested] = std::move(name);
}

std::string_view GraphNames::of(const Graph* nested) const {
  const auto found = renamedGraphs_.find(nested);
  return found == renamedGraphs_.end() ? nested->name() : found->second;
}

std::string_view GraphNames::of(const Node* node) const {
  const auto found = renamedNodes_.find(node);
  return found == renamedNodes_.end() ? node->name() : found->second;
}

bool GraphNames::keepsNames(const Node& node) const {
  if (renamedNodes_.contains(&node)) return false;
  if (!values_.anyRenamed()) return true;
  const auto isKept = [&](const Value* value) { return value->name().empty() || of(value) == value->name(); };
  return std::all_of(node.operands().begin(), node.operands().end(), isKept) &&
         std::all_of(node.results().begin(), node.results().end(), isKept);
}

}  // namespace graphmatch::pt2
