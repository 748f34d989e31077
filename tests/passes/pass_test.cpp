#include "graphmatch/passes/pipeline.h"
#include "graphmatch/text/parser.h"
#include "passes/support.h"
#include "subgraph/support.h"

namespace graphmatch {
namespace {

TEST(Pass, ARuleSetTellsWhetherItApplied) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  std::vector<size_t> applied;
  const std::shared_ptr<Pass> pass =
      rulePass("rules", must(parseRules("graph(%x):\n return (A(%x))\nreplace:\n return (B(%x))")), {},
               [&](const RewriteReport& report) { applied.push_back(report.rules[0].applied); });
  EXPECT_EQ(pass->name(), "rules");
  EXPECT_TRUE(must(pass->run(*model)));
  EXPECT_FALSE(must(pass->run(*model)));
  EXPECT_EQ(callsOf(model->graph()), "y=B(x)");
  EXPECT_THAT(applied, testing::ElementsAre(1, 0));
}

TEST(Pass, AGeneratorAlsoSweepsFunctions) {
  const std::unique_ptr<Model> model = modelOf(cat(kOneCall, "\nfunction local.F(%v):\n %w = A(%v)\n return (%w)"));
  TextGraphParser parser;
  ASSERT_TRUE(parser.parseFromString("A"));
  const Graph::Generator toB = [](const std::shared_ptr<AnchorGraph>& /*match*/) {
    auto graph = std::make_shared<Graph>();
    graph->getNodeOrCreatePlaceHolder("in");
    EXPECT_OK(graph->createNode("B", {"in"}, {"out"}));
    return graph;
  };
  const std::shared_ptr<Pass> pass = generatorPass("generator", parser.getGraph(), toB);
  EXPECT_TRUE(must(pass->run(*model)));
  EXPECT_FALSE(must(pass->run(*model)));
  EXPECT_EQ(callsOf(model->graph()), "y=B(x)");
  EXPECT_EQ(callsOf(*model->functions()[0]), "w=B(v)");
}

TEST(Pass, MergesWhatItFindsOnEachRun) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  const std::vector<Rule> patterns = must(parseRules("A"));
  const RegionFinder find = [&](const Model& in) { return findPatternRegions(in, patterns); };
  const std::shared_ptr<Pass> pass = mergePass("merge", find, "Block");
  EXPECT_TRUE(must(pass->run(*model)));
  EXPECT_FALSE(must(pass->run(*model)));
  EXPECT_EQ(callsOf(model->graph()), "y=Block(x)");
}

TEST(Pass, ExtractsOnce) {
  const std::unique_ptr<Model> model = modelOf(kBranches);
  const std::shared_ptr<Pass> pass = extractPass("extract", {.ends = {"Conv0"}});
  EXPECT_TRUE(must(pass->run(*model)));
  EXPECT_FALSE(must(pass->run(*model)));
  EXPECT_EQ(callsOf(model->graph()), "a=Relu(x); Conv0=Conv(a)");
  EXPECT_ERROR(extractPass("extract", {.ends = {"out"}})->run(*model), "'out'");
}

TEST(Pass, AppliesPlugins) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  PluginRegistry registry;
  registry.add({.opType = "Block", .patternNodes = {{{"a", "A"}}}, .patternEdges = std::vector<PatternEdge>()});
  const std::shared_ptr<Pass> pass = pluginPass("plugins", registry);
  EXPECT_TRUE(must(pass->run(*model)));
  EXPECT_FALSE(must(pass->run(*model)));
  EXPECT_EQ(callsOf(model->graph()), "y=Block(x)");
}

TEST(Pass, RefusesWhatIsMissing) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  EXPECT_ERROR(functionPass("p", nullptr)->run(*model), "without a function");
  EXPECT_ERROR(generatorPass("p", nullptr, nullptr)->run(*model), "null pattern");
  EXPECT_ERROR(mergePass("p", nullptr, "Block")->run(*model), "without a function");
  EXPECT_ERROR(pipeline("p", {renaming("A", "B"), nullptr})->run(*model), "the pipeline 'p' has a null pass");
  EXPECT_FALSE(model->edited());
}

}  // namespace
}  // namespace graphmatch
