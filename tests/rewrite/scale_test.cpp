// Cost is counted here in the matcher's steps, and in tests/work for the whole rewriter. These graphs are large enough
// that recursion over them would overflow the stack.
#include "base/text.h"
#include "graphmatch/base/limits.h"
#include "match/sweep.h"
#include "rewrite/replacement_builder.h"
#include "support/graphs.h"
#include "support/growing.h"

namespace graphmatch {
namespace {

struct Cost {
  uint64_t steps = 0;
  size_t rewrites = 0;
};

/// One sweep of the rule.
Cost costOf(const Model& model, std::string_view text) {
  const Rule rule = rulesOf(text)[0];
  Operators operators(model);
  GraphFacts facts(model.graph(), operators);
  const NodeMarks nothingClaimed;
  Sweep sweep(rule.data(), model.graph(), facts, nothingClaimed, nullptr);
  Cost cost;
  EXPECT_OK(sweep.run([&](const Match& match) {
    Location where;
    const bool taken = applySplice(must(buildReplacement(match, facts, where)), facts).ok();
    cost.rewrites += taken ? 1 : 0;
    return Sweep::Outcome{.taken = taken};
  }));
  EXPECT_OK(model.verify());
  cost.steps = sweep.steps();
  return cost;
}

constexpr size_t kRepeats = 20'000;

/// Twice the graph takes twice the steps, and gets `rewrites` rewrites.
void expectLinear(std::string_view rule, size_t rewrites, const Growing::Step& step,
                  Dialect dialect = Dialect::Generic) {
  const Cost half = costOf(Growing(dialect, kRepeats / 2, step).model, rule);
  const Cost whole = costOf(Growing(dialect, kRepeats, step).model, rule);
  EXPECT_EQ(whole.rewrites, rewrites);
  EXPECT_LE(whole.steps, half.steps * 21 / 10);
}

TEST(Scale, AChainCollapsesInOneSweep) {
  expectLinear("graph(%x): return (A(A(%x)))\nreplace: return (A(%x))", kRepeats - 1, chainLink);
  expectLinear("graph(%x): return (A(%x))\nreplace: return (%x)", kRepeats, chainLink);
}

TEST(Scale, AnOrphanedChainIsErasedWithoutRecursion) {
  Growing graph(Dialect::Generic, 10 * kRepeats, chainLink);
  costOf(graph.model, "graph(): return (End(_))\nreplace: return (Zero())");
  EXPECT_EQ(graph.model.graph().size(), 1U);
}

TEST(Scale, AValueWithVeryManyUsers) {
  expectLinear("graph(%x): return (A(%x))\nreplace: return (B(%x))", kRepeats, oneMoreUser);
  expectLinear("graph(%x): return (A(%x), A(%x), A(%x), A(%x))\nreplace:\n %b = B(%x)\n return (%b, %b, %b, %b)",
               kRepeats / 4, oneMoreUser);
  expectLinear("graph(%x): return (A(%x), Missing(%x))\nreplace: return (%x, %x)", 0, oneMoreUser);
}

TEST(Scale, NodesAreInsertedAtOneSpot) {
  std::string rule = "graph(%0): return (A(%0))\nreplace:\n";
  for (size_t i = 0; i < limits::kPatternCalls; ++i) append(rule, '%', i + 1, " = B(%", i, ")\n");
  Growing graph(Dialect::Generic, 3, chainLink);
  EXPECT_EQ(costOf(graph.model, cat(rule, "return (%", limits::kPatternCalls, ')')).rewrites, 3U);
  EXPECT_EQ(graph.model.graph().size(), 3 * limits::kPatternCalls + 1);
}

TEST(Scale, AChainOfInPlaceOperators) {
  const auto step = [](Growing& graph, Value* last) {
    return graph.call(last == graph.input ? "aten.relu.default" : "aten.relu_.default", {last});
  };
  expectLinear("graph(%x): return (relu(relu(%x)))\nreplace: return (relu(%x))", kRepeats - 1, step, Dialect::Aten);
}

TEST(Scale, ALongPattern) {
  std::string rule;
  for (size_t i = 0; i < limits::kPatternCalls; ++i) rule += i == 0 ? "First\n" : "A\n";
  const auto step = [](Growing& graph, Value* last) { return graph.call(last == graph.input ? "First" : "A", {last}); };
  Growing graph(Dialect::Generic, limits::kPatternCalls - 1, step);
  rule.replace(rule.size() - 2, 1, "End");
  const Cost cost = costOf(graph.model, rule + "replace: return (All(%1))");
  EXPECT_EQ(cost.rewrites, 1U);
  EXPECT_LE(cost.steps, 10 * limits::kPatternCalls);
}

TEST(Scale, FortyResidualBlocksAsOnePattern) {
  std::string rule = "graph(%0):\n";
  for (int i = 0; i < 40; ++i) append(rule, '%', i + 1, " = Add(%", i, ", A(%", i, "))\n");
  rule += "return (End(%40))\nreplace: return (All(%0))";
  for (const size_t blocks : {39, 40}) {
    const Cost cost = costOf(Growing(Dialect::Generic, blocks, residualBlock).model, rule);
    EXPECT_EQ(cost.rewrites, blocks / 40);
    EXPECT_LE(cost.steps, 10'000U);
  }
}

TEST(Scale, AHopelessSearchEndsInAClearError) {
  const Growing graph(Dialect::Generic, 300, oneMoreUser);
  EXPECT_ERROR(
      findMatches(graph.model, rulesOf("rule greedy\ngraph(%x): return (A(%x), A(%x), A(%x), A(%x), A(%x), B(%x))"),
                  {.maxSteps = 100'000}),
      "matching 'greedy' takes more than 160200 steps");
}

}  // namespace
}  // namespace graphmatch
