// The work of each edit, from finding its place to erasing the last node, must grow as the graph does.
#include <array>

#include "base/text.h"
#include "graphmatch/backend/backend.h"
#include "graphmatch/simplify/simplify.h"
#include "graphmatch/subgraph/plugin.h"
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

/// By how much the work of `edit` grows, from the model that `make` gives for few repeats to that for many.
template <typename Make, typename Edit>
double growthOf(const Make& make, const Edit& edit) {
  const auto blocksFor = [&](size_t repeats) {
    const std::unique_ptr<Model> model = make(repeats);
    const uint64_t before = blocksRun();
    edit(*model, repeats);
    const uint64_t blocks = blocksRun() - before;
    EXPECT_OK(model->verify());
    return static_cast<double>(blocks);
  };
  blocksFor(2);  // Parses the signatures that the edit needs.
  return blocksFor(kRepeats) / blocksFor(kFewRepeats);
}

/// `%a0`, `%a1` and so on, and then `%b0`, `%b1` and so on. Each pair is in a module of its own.
std::unique_ptr<Model> twoRows(size_t length, bool secondRowFollowsFirst) {
  auto model = std::make_unique<Model>();
  Value* input = model->graph().addInput({"x"});
  std::vector<Value*> values;
  for (size_t i = 0; i < 2 * length; ++i) {
    const bool readsInput = i == 0 || (i == length && !secondRowFollowsFirst);
    std::vector<Argument> arguments = {Argument::positional(readsInput ? input : values.back())};
    if (i >= length) arguments.push_back(Argument::positional(values[i - length]));
    const std::string module = cat('m', i % length);
    const std::string name = cat(i < length ? 'a' : 'b', i % length);
    const ValueSpec result{name};
    const Origin* origin = model->intern(Origin{.scope = model->intern(Scope{.path = module})});
    values.push_back(model->graph()
                         .append({.op = "A", .arguments = arguments, .results = {&result, 1}, .origin = origin})
                         ->result());
  }
  model->graph().setOutputs({&values.back(), 1});
  return model;
}

TEST(Work, FindingInterleavedModules) {
  for (const bool dataReturns : {true, false}) {
    const auto make = [&](size_t modules) { return twoRows(modules, dataReturns); };
    const auto find = [&](Model& model, size_t modules) {
      EXPECT_EQ(must(findModuleRegions(model, "m*")).size(), dataReturns ? 2 * modules : modules);
    };
    EXPECT_LE(growthOf(make, find), kMostGrowthOfWork) << dataReturns;
  }
}

/// Merges `%a0_` with `%b0_`, `%a1_` with `%b1_` and so on, each by a plugin of its own.
void applyPluginsByName(Model& model, size_t count, std::string_view wildcard) {
  PluginRegistry registry;
  for (size_t i = 0; i < count; ++i) {
    registry.add({.opType = "P",
                  .startNodes = Plugin::Names{cat('a', i, '_', wildcard)},
                  .endNodes = Plugin::Names{cat('b', i, '_')}});
  }
  EXPECT_OK(registry.apply(model));
  EXPECT_EQ(model.nodeCount(), count);
}

TEST(Work, ManyPluginsByNameAlongAChain) {
  const auto make = [](size_t pairs) {
    std::string text = "graph(%x):\n";
    for (size_t i = 0; i < pairs; ++i) {
      append(text, "%a", i, "_ = aten.sin.default(", i == 0 ? "%x" : cat("%b", i - 1, '_'), ")\n");
      append(text, "%b", i, "_ = aten.relu_.default(%a", i, "_)\n");
    }
    return modelOf(cat(text, "return (%b", pairs - 1, "_)"));
  };
  for (const std::string_view wildcard : {"", "*"}) {
    const auto apply = [&](Model& model, size_t pairs) { applyPluginsByName(model, pairs, wildcard); };
    EXPECT_LE(growthOf(make, apply), kMostGrowthOfWork) << wildcard;
  }
}

/// `%y0, %y1` and so on.
std::string numbered(std::string_view before, size_t count, std::string_view after = "") {
  std::string list;
  for (size_t i = 0; i < count; ++i) append(list, i == 0 ? "%" : ", %", before, i, after);
  return list;
}

TEST(Work, ManyPluginsByNameInInterleavedBranches) {
  const auto make = [](size_t pairs) {
    std::string text = "dialect onnx(17)\ngraph(%x):\n";
    for (size_t i = 0; i < pairs; ++i) append(text, "%a", i, "_ = Sin(%x)\n");
    for (size_t i = 0; i < pairs; ++i) append(text, "%b", i, "_ = Cos(%a", i, "_)\n");
    return modelOf(cat(text, "return (", numbered("b", pairs, "_"), ')'));
  };
  const auto apply = [](Model& model, size_t pairs) { applyPluginsByName(model, pairs, ""); };
  EXPECT_LE(growthOf(make, apply), kMostGrowthOfWork);
}

/// One call with that many results, each of which leads through a reader to an output.
std::unique_ptr<Model> manyResults(size_t count) {
  std::string text = cat("dialect onnx(17)\ngraph(%x):\n", numbered("part", count), " = Split(%x)\n");
  for (size_t i = 0; i < count; ++i) append(text, "%y", i, " = Relu(%part", i, ")\n");
  return modelOf(cat(text, "return (", numbered("y", count), ')'));
}

TEST(Work, MergingACallWithVeryManyResults) {
  for (const std::string end : {"part0", "y*"}) {
    const auto merge = [&](Model& model, size_t count) {
      const std::vector<Node*> merged = must(mergeRegions(must(findRegions(model, {{"part0"}, {end}})), "M"));
      EXPECT_EQ(merged.at(0)->results().size(), count);
    };
    EXPECT_LE(growthOf(manyResults, merge), kMostGrowthOfWork) << end;
  }
}

TEST(Work, CuttingAtVeryManyResults) {
  const auto cut = [](Model& model, size_t count) {
    EXPECT_EQ(must(extractCut(model, {.inputs = {"part*"}})).inputs.size(), count);
  };
  EXPECT_LE(growthOf(manyResults, cut), kMostGrowthOfWork);
}

TEST(Work, DroppingTheReadersOfVeryManyResults) {
  const std::vector<Rule> rules = rulesOf("graph(%x): return (Relu(%x))\nreplace: return (acme.Zero())");
  const auto rewrite = [&](Model& model, size_t count) { EXPECT_EQ(must(applyRules(model, rules)).nodesAfter, count); };
  EXPECT_LE(growthOf(manyResults, rewrite), kMostGrowthOfWork);
}

TEST(Work, SharingCallsWithVeryManyResults) {
  const auto make = [](size_t count) {
    std::string text = "graph(%x):\n";
    for (const std::string_view name : {"p", "q"}) append(text, numbered(name, count), " = aten.unbind_copy.int(%x)\n");
    return modelOf(cat(text, "return (aten.cat.default([", numbered("p", count), ", ", numbered("q", count), "]))"));
  };
  const auto share = [](Model& model, size_t /*count*/) {
    EXPECT_TRUE(must(must(simplifyPass("equal_calls"))->run(model)));
  };
  EXPECT_LE(growthOf(make, share), kMostGrowthOfWork);
}

TEST(Work, InterningTypesThatDifferOnlyInTheirLastScale) {
  const auto make = [](size_t /*count*/) { return modelOf("graph(%x): return (%x)"); };
  const auto intern = [](Model& model, size_t count) {
    const Tensor zeroPoints = must(Tensor::fromInts(DType::I64, {1}, std::array<int64_t, 1>{0}));
    for (size_t i = 0; i < count; ++i) {
      const Tensor scales = must(Tensor::fromDoubles(DType::F32, {2}, std::array{1.0, static_cast<double>(i + 1)}));
      Type type = Type::tensor(DType::I8, Shape{2});
      type.quantisation = std::make_shared<Quantisation>(Quantisation{scales, zeroPoints});
      EXPECT_EQ(*model.intern(type), type);
    }
  };
  EXPECT_LE(growthOf(make, intern), kMostGrowthOfWork);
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
