// All the work of a rewrite, from matching to the last erased node, must grow as the graph does.
#include "graphmatch/backend/backend.h"
#include "support/graphs.h"
#include "support/growing.h"
#include "work/block_counter.h"

namespace graphmatch {
namespace {

constexpr size_t kFewRepeats = 500;
constexpr size_t kGrowth = 8;
// Room for the logarithm of an ordered set, and for hash tables, which grow in leaps.
constexpr double kMostGrowthOfWork = kGrowth * 1.15;

struct Job {
  std::string_view rules;
  Growing::Step step;
  Dialect dialect = Dialect::Generic;
  RewriteOptions options;
};

struct Work {
  uint64_t blocks = 0;
  size_t applied = 0;
  size_t refused = 0;
};

Work workOf(const Job& job, size_t repeats) {
  Growing graph(job.dialect, repeats, job.step);
  const std::vector<Rule> rules = rulesOf(job.rules);
  const uint64_t before = blocksRun();
  const RewriteReport report = must(applyRules(graph.model, rules, job.options));
  const Work work{blocksRun() - before, report.rules[0].applied, report.rules[0].refused};
  EXPECT_OK(graph.model.verify());
  return work;
}

struct Measure {
  double growth;
  Work large;
};

Measure measure(const Job& job) {
  workOf(job, 2);  // Parses the signatures that the job needs.
  const Work small = workOf(job, kFewRepeats);
  const Work large = workOf(job, kFewRepeats * kGrowth);
  return {static_cast<double>(large.blocks) / static_cast<double>(small.blocks), large};
}

constexpr size_t kRepeats = kFewRepeats * kGrowth;

void expectLinear(const Job& job, size_t applied, size_t refused = 0) {
  const Measure measured = measure(job);
  EXPECT_EQ(measured.large.applied, applied) << job.rules;
  EXPECT_EQ(measured.large.refused, refused) << job.rules;
  EXPECT_LE(measured.growth, kMostGrowthOfWork) << job.rules;
}

TEST(Work, AWalkOverTheGraphForEachRewriteIsNoticed) {
  size_t walked = 0;
  const auto walk = [&](std::span<const Node* const> /*removed*/, std::span<const Node* const> added) {
    for (const Node* node = added[0]; node; node = node->previous()) ++walked;
  };
  const Job job{"graph(%x): return (A(%x))\nreplace: return (B(%x))", chainLink, Dialect::Generic, {.onRewrite = walk}};
  EXPECT_GT(measure(job).growth, kMostGrowthOfWork);
  EXPECT_GT(walked, kRepeats * kRepeats / 2);
}

TEST(Work, AChain) {
  expectLinear({"graph(%x): return (A(A(%x)))\nreplace: return (B(%x))", chainLink}, kRepeats / 2);
  expectLinear({"graph(%x): return (A(%x))\nreplace: return (C(B(%x)))", chainLink}, kRepeats);
  expectLinear({"graph(%x): return (A(%x))\nreplace: return (%x)", chainLink}, kRepeats);
}

TEST(Work, AValueWithVeryManyUsers) {
  expectLinear({"graph(%x): return (A(%x))\nreplace: return (B(%x))", oneMoreUser}, kRepeats);
  expectLinear({"graph(%x): return (A(%x), A(%x))\nreplace:\n %b = B(%x)\n return (%b, %b)", oneMoreUser},
               kRepeats / 2);
}

TEST(Work, MergingEachMatch) {
  expectLinear({"graph(%x): return (Add(A(%x), %x))", residualBlock, Dialect::Generic, {.op = "Block"}}, kRepeats);
}

TEST(Work, PartitioningWhereSupportAlternates) {
  const auto blocksFor = [](size_t repeats) {
    Growing graph(Dialect::Generic, repeats, residualBlock);
    const std::vector<Rule> supported = must(parseSupported("Add"));
    const uint64_t before = blocksRun();
    EXPECT_EQ(must(partition(graph.model, supported)).size(), repeats);
    return static_cast<double>(blocksRun() - before);
  };
  EXPECT_LE(blocksFor(kRepeats) / blocksFor(kFewRepeats), kMostGrowthOfWork);
}

TEST(Work, AnOrphanedChain) { expectLinear({"graph(): return (End(_))\nreplace: return (Zero())", chainLink}, 1); }

TEST(Work, MovingUsersBehindTheReplacement) {
  const auto step = [](Growing& graph, Value* last) {
    Value* early = graph.call("User", {graph.call("A", {last})});
    Value* late = graph.call("Late", {last});
    return graph.call("Join", {early, graph.call("B", {last, late})});
  };
  expectLinear({"graph(%x, %y): return (A(%x), B(%x, %y))\nreplace:\n %a, %b = Both(%x, %y)\n return (%a, %b)", step},
               kRepeats);
}

TEST(Work, ExplainingRefusals) {
  const auto step = [](Growing& graph, Value* last) {
    Value* inner = graph.call("A", {last});
    return graph.call("Add", {graph.call("B", {inner}), inner});
  };
  expectLinear({"graph(%x): return (B(A(%x)))\nreplace: return (C(%x))", step, Dialect::Generic, {.explain = true}}, 0,
               kRepeats);
}

TEST(Work, WritesToOneStorage) {
  const auto step = [](Growing& graph, Value* last) {
    return graph.call(last == graph.input ? "aten.relu.default" : "aten.relu_.default", {last});
  };
  expectLinear({"graph(%x): return (relu(relu(%x)))\nreplace: return (relu(%x))", step, Dialect::Aten}, kRepeats - 1);
}

TEST(Work, FollowingStrides) {
  Type matrix = Type::tensor(DType::F32, Shape{4, 4});
  matrix.strides = Shape{4, 1};
  const auto step = [&](Growing& graph, Value* last) {
    Value* inner = graph.call("aten.sigmoid.default", {last});
    Value* product = graph.call("aten.mul.Tensor", {inner, last});
    Value* view = graph.call("aten.alias.default", {product});
    for (Value* value : {last, inner, product, view}) graph.model.graph().setType(value, matrix);
    return view;
  };
  expectLinear({"graph(%x): return (mul(sigmoid(%x), %x))\nreplace: return (silu(%x))", step, Dialect::Aten}, kRepeats);
  expectLinear({"graph(%x): return (alias(%x))\nreplace: return (%x)", step, Dialect::Aten}, kRepeats);
}

}  // namespace
}  // namespace graphmatch
