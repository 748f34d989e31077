#include "ir/names.h"

#include <algorithm>

#include "base/text.h"
#include "graphmatch/ir/model.h"

namespace graphmatch {
namespace {

/// The values of `graph`, those with the best right to their names first.
std::vector<const Value*> byRightToName(const Graph& graph) {
  const std::vector<Value*> inputs = graph.inputs();
  std::vector<const Value*> values(inputs.begin(), inputs.end());
  for (const Node* node : graph.nodes()) values.insert(values.end(), node->results().begin(), node->results().end());
  const absl::flat_hash_set<const Value*> outputs(graph.outputs().begin(), graph.outputs().end());
  std::stable_partition(values.begin() + std::ssize(inputs), values.end(),
                        [&](const Value* value) { return outputs.contains(value); });
  std::stable_partition(values.begin(), values.end(), [](const Value* value) { return !value->edited(); });
  return values;
}

bool hasDistinctNames(const Graph& graph) {
  const std::vector<Value*> inputs = graph.inputs();
  ViewSet names;
  names.reserve(inputs.size() + graph.size());
  const auto isNew = [&](const Value* value) { return !value->name().empty() && names.insert(value->name()).second; };
  const auto areAllNew = [&](const Node* node) { return std::ranges::all_of(node->results(), isNew); };
  return std::ranges::all_of(inputs, isNew) && std::all_of(graph.nodes().begin(), graph.nodes().end(), areAllNew);
}

}  // namespace

std::string_view nameMeantBy(std::string_view name, const Graph& graph) {
  const Model& model = graph.model();
  const auto port = model.info().portNames.find(name);
  if (port == model.info().portNames.end() || &graph != &model.graph()) return name;
  return graph.getNodeByTensorName(name) ? name : port->second;
}

const Scope* scopeOfPath(Model& model, std::string_view path) {
  constexpr int kDeepest = 24;
  const Scope* scope = nullptr;
  size_t slash = path.find('/', 1);
  for (int depth = 0; depth < kDeepest && slash != std::string_view::npos; ++depth) {
    scope = model.intern(Scope{.parent = scope, .path = path.substr(0, slash)});
    slash = path.find('/', slash + 2);
  }
  return scope;
}

std::string UniqueNames::claim(std::string_view hint) {
  std::string name(hint);
  if (reserve(name)) return name;
  uint64_t& suffix = lastSuffix_[name];
  do {
    name = cat(hint, '_', ++suffix);
  } while (!reserve(name));
  return name;
}

ValueNames::ValueNames(const Graph& graph) {
  if (hasDistinctNames(graph)) return;
  UniqueNames taken;
  assign(graph, taken, {});
}

ValueNames::ValueNames(const Graph& graph, UniqueNames& taken, const Legalise& legalise) {
  assign(graph, taken, legalise);
}

void ValueNames::assign(const Graph& graph, UniqueNames& taken, const Legalise& legalise) {
  const auto legal = [&](std::string_view name) { return legalise ? legalise(name) : std::string(name); };
  std::vector<const Value*> displaced;
  for (const Value* value : byRightToName(graph)) {
    const std::string_view name = value->name();
    if (name.empty() || legal(name) != name || !taken.reserve(name)) displaced.push_back(value);
  }
  for (const Value* value : displaced)
    renamed_[value] = taken.claim(legal(value->name().empty() ? "v" : value->name()));
}

std::string_view ValueNames::operator[](const Value* value) const {
  if (renamed_.empty()) return value->name();
  const auto found = renamed_.find(value);
  return found == renamed_.end() ? value->name() : found->second;
}

}  // namespace graphmatch
