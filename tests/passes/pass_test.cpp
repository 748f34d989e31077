#include "graphmatch/passes/pipeline.h"
#include "graphmatch/text/parser.h"
#include "subgraph/support.h"

namespace graphmatch {
namespace {

constexpr std::string_view kOneCall = "graph(%x):\n %y = A(%x)\n return (%y)";

/// A rule set, named `from>to`, that changes one operator into another.
std::shared_ptr<Pass> renaming(std::string_view from, std::string_view to) {
  const std::string rule = cat("graph(%x):\n return (", from, "(%x))\nreplace:\n return (", to, "(%x))");
  return rulePass(cat(from, '>', to), must(parseRules(rule)));
}

/// Changes nothing, but says that it did on its first `count` runs.
std::shared_ptr<Pass> busyFor(int count) {
  return functionPass("busy", [count](Model& /*model*/) mutable { return count-- > 0; });
}

/// Adds the name of each pass that runs to `trace`, with a star if it changed the model.
PipelineOptions tracedInto(std::string& trace, PipelineOptions options = {}) {
  options.afterPass = [&trace](const Pass& pass, bool changed) { append(trace, pass.name(), changed ? "* " : " "); };
  return options;
}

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

TEST(Pipeline, RunsEachPassOnceInOrder) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  std::string trace;
  EXPECT_TRUE(must(
      pipeline("p", {renaming("B", "C"), renaming("A", "B"), renaming("X", "Y")}, tracedInto(trace))->run(*model)));
  EXPECT_EQ(trace, "B>C A>B* X>Y ");
  EXPECT_FALSE(must(pipeline("p", {renaming("A", "B")})->run(*model)));
  EXPECT_FALSE(must(pipeline("p", {}, {.toFixedPoint = true})->run(*model)));
}

TEST(Pipeline, StopsOnceEachPassHasSeenTheFinalModel) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  std::string trace;
  const std::shared_ptr<Pass> passes = pipeline("p", {renaming("B", "C"), renaming("A", "B"), renaming("X", "Y")},
                                                tracedInto(trace, {.toFixedPoint = true}));
  EXPECT_TRUE(must(passes->run(*model)));
  EXPECT_EQ(trace, "B>C A>B* X>Y B>C* A>B X>Y B>C ");
  EXPECT_EQ(callsOf(model->graph()), "y=C(x)");
  EXPECT_FALSE(must(passes->run(*model)));
}

TEST(Pipeline, BoundsTheRoundsThatChangeSomething) {
  Model model;
  const PipelineOptions threeRounds{.toFixedPoint = true, .maxRounds = 3};
  EXPECT_TRUE(must(pipeline("p", {busyFor(3)}, threeRounds)->run(model)));
  EXPECT_EQ(errorOf(pipeline("p", {busyFor(4)}, threeRounds)->run(model)),
            "the passes do not settle: 'busy' is still changing the model after 3 rounds");
}

TEST(Pipeline, NamesThePassesThatUndoEachOther) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  // In this order the cycle takes two rounds, so the last round does not show all of it.
  const std::vector<std::shared_ptr<Pass>> passes = {busyFor(2), renaming("C", "A"), renaming("B", "C"),
                                                     renaming("A", "B"), renaming("X", "Y")};
  EXPECT_EQ(errorOf(pipeline("p", passes, {.toFixedPoint = true, .maxRounds = 10})->run(*model)),
            "the passes do not settle: 'C>A', 'B>C', 'A>B' are still changing the model after 10 rounds; "
            "they may be undoing each other");
  EXPECT_OK(model->verify());
}

TEST(Pipeline, StopsAModelThatKeepsGrowing) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  const std::shared_ptr<Pass> doubling = functionPass("double", [](Model& grown) {
    for (size_t count = grown.graph().size(); count > 0; --count) grown.graph().append({.op = "A"});
    return true;
  });
  EXPECT_ERROR(pipeline("p", {doubling}, {.toFixedPoint = true})->run(*model),
               "'double' is still changing the model as it grows past 10064 nodes");
}

TEST(Pipeline, EndsAtAnErrorAndNamesItsPass) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  const std::shared_ptr<Pass> failing =
      functionPass("failing", [](Model& /*model*/) -> absl::StatusOr<bool> { return absl::NotFoundError("no luck"); });
  const std::shared_ptr<Pass> inner = pipeline("inner", {renaming("A", "B"), failing});
  EXPECT_EQ(pipeline("outer", {inner, renaming("B", "C")})->run(*model).status(),
            absl::NotFoundError("pass 'inner': pass 'failing': no luck"));
  EXPECT_EQ(callsOf(model->graph()), "y=B(x)");
}

TEST(Pipeline, BlamesABrokenGraphOnThePassThatBrokeIt) {
  const std::shared_ptr<Pass> careless = functionPass("careless", [](Model& model) {
    Node* call = model.graph().firstNode();
    model.graph().setOperand(call->use(0), call->result());
    return true;
  });
  EXPECT_ERROR(pipeline("p", {careless})->run(*modelOf(kOneCall)), "pass 'careless': the graph is broken");
  EXPECT_OK(pipeline("p", {careless}, {.verify = false})->run(*modelOf(kOneCall)));
}

}  // namespace
}  // namespace graphmatch
