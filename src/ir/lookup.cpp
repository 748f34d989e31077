#include "ir/lookup.h"

#include "base/status.h"
#include "ir/names.h"

namespace graphmatch {
namespace {

/// What has the wanted name, and the other names for a suggestion.
template <typename Item>
class NameSearch {
 public:
  explicit NameSearch(std::string_view wanted) : wanted_(wanted) {}

  void offer(std::string_view name, Item* item) {
    if (name.empty()) return;
    if (name != wanted_) return others_.push_back(name);
    if (found_.empty() || found_.back() != item) found_.push_back(item);
  }

  std::string_view wanted() const { return wanted_; }
  bool hasFound() const { return !found_.empty(); }

  absl::StatusOr<Item*> result(std::string_view noun) const {
    if (found_.empty())
      return absl::NotFoundError(cat("no ", noun, " is called ", quote(wanted_), didYouMean(wanted_, others_)));
    if (found_.size() > 1) return invalid(counted(found_.size(), noun), " are called ", quote(wanted_));
    return found_[0];
  }

 private:
  std::string_view wanted_;
  std::vector<Item*> found_;
  std::vector<std::string_view> others_;
};

void offerValues(const Graph& graph, NameSearch<Value>& search) {
  Value* last = nullptr;
  const auto offer = [&](std::string_view name, Value& value) {
    if (name == search.wanted()) {
      last = &value;
    } else {
      search.offer(name, &value);
    }
  };
  forEachValue(graph, [&](Value& value) {
    // The input of a nested graph often has the name of the operand that it stands for.
    if (graph.owner() && value.role() == Role::Input && search.hasFound()) return;
    offer(value.name(), value);
    if (value.isWeight()) offer(value.stored().key, value);
  });
  if (last) search.offer(search.wanted(), last);
}

void offerCallsByResult(const Graph& graph, NameSearch<Node>& search) {
  for (Node* node : graph.nodes()) {
    for (const Value* result : node->results()) search.offer(result->name(), node);
  }
}

/// The value that SSA text calls `name`, which has a number after it if several values share a name; or null.
Value* valuePrintedAs(std::string_view name, const Graph& graph) {
  const ValueNames names(graph);
  Value* found = nullptr;
  forEachValue(graph, [&](Value& value) {
    if (names[&value] == name) found = &value;
  });
  return found;
}

}  // namespace

absl::StatusOr<Value*> findValueIn(const Graph& graph, std::string_view name) {
  NameSearch<Value> search(nameMeantBy(name, graph));
  offerValues(graph, search);
  return search.result("value");
}

absl::StatusOr<Value*> findValue(const Model& model, std::string_view name) {
  NameSearch<Value> search(nameMeantBy(name, model.graph()));
  for (const Graph* graph : model.graphs(false)) {
    offerValues(*graph, search);
    if (graph == &model.graph() && search.hasFound()) break;
  }
  if (Value* printed = search.hasFound() ? nullptr : valuePrintedAs(name, model.graph())) return printed;
  return search.result("value");
}

absl::StatusOr<Node*> findCall(const Model& model, std::string_view name) {
  NameSearch<Node> search(nameMeantBy(name, model.graph()));
  for (const Graph* graph : model.graphs(false)) {
    for (Node* node : graph->nodes()) search.offer(node->name(), node);
    if (!search.hasFound()) offerCallsByResult(*graph, search);
    if (graph == &model.graph() && search.hasFound()) break;
  }
  const Value* printed = search.hasFound() ? nullptr : valuePrintedAs(name, model.graph());
  if (printed && printed->producer()->isCall()) return printed->producer();
  return search.result("node");
}

}  // namespace graphmatch
