#include <algorithm>
#include <set>

#include "subgraph/support.h"
#include "support/seeds.h"

namespace graphmatch {
namespace {

/// Calls that read one or two earlier values. Most are in one of a few modules.
std::unique_ptr<Model> randomModules(Dice& dice) {
  constexpr size_t kCalls = 24;
  auto model = std::make_unique<Model>();
  std::vector<Value*> values = {model->graph().addInput({"x"})};
  const size_t modules = 1 + dice.below(kCalls / 2);
  for (size_t i = 0; i < kCalls; ++i) {
    std::vector<Argument> arguments = {Argument::positional(values[dice.recent(values.size())])};
    if (dice.oneIn(2)) arguments.push_back(Argument::positional(dice.pick(values)));
    const std::string path = i > 0 && dice.oneIn(4) ? "other" : cat('m', dice.below(modules));
    const std::string name = cat('v', i);
    const ValueSpec result{name};
    const Origin* origin = model->intern(Origin{.scope = model->intern(Scope{.path = path})});
    values.push_back(model->graph()
                         .append({.op = "A", .arguments = arguments, .results = {&result, 1}, .origin = origin})
                         ->result());
  }
  model->graph().setOutputs({&values.back(), 1});
  return model;
}

/// The members of each call of `module`, by a walk over the whole graph.
void addCallsPlainly(const Graph& graph, const Scope* module, std::multiset<std::string>& calls) {
  std::string members;
  std::set<const Node*> inside;
  std::set<const Node*> downstream;
  for (const Node* node : graph.nodes()) {
    const auto readsAnyOf = [&](const std::set<const Node*>& nodes) {
      return std::ranges::any_of(node->operands(),
                                 [&](const Value* operand) { return nodes.contains(operand->producer()); });
    };
    if (node->origin().scope != module) {
      if (readsAnyOf(inside) || readsAnyOf(downstream)) downstream.insert(node);
      continue;
    }
    if (readsAnyOf(downstream)) {
      calls.insert(std::exchange(members, ""));
      inside.clear();
      downstream.clear();
    }
    inside.insert(node);
    append(members, members.empty() ? "" : " ", node->label());
  }
  calls.insert(members);
}

TEST(Modules, ACallEndsWhereDataReturnsToIt) {
  for (uint32_t seed = 0; seed < seedCount(500); ++seed) {
    Dice dice(seed);
    const std::unique_ptr<Model> model = randomModules(dice);
    std::set<const Scope*> modules;
    for (const Node* node : model->graph().nodes()) {
      if (node->origin().scope->path != "other") modules.insert(node->origin().scope);
    }
    std::multiset<std::string> expected;
    for (const Scope* module : modules) addCallsPlainly(model->graph(), module, expected);
    std::multiset<std::string> found;
    for (const Region& call : must(findModuleRegions(*model, "m*")))
      found.insert(join(call.members, " ", std::mem_fn(&Node::label)));
    ASSERT_EQ(found, expected) << "seed " << seed;
  }
}

}  // namespace
}  // namespace graphmatch
