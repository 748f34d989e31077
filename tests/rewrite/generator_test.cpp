// The library as a converter uses it: parse a pattern, and build each replacement in a callback.
#include <fstream>

#include "base/text.h"
#include "graphmatch/formats/net.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

constexpr std::string_view kTwoConvolutions = R"(
  graph(%x):
      %c = Convolution(%x)
      %r = ReLU(%c)
      %d = Convolution(%r)
      %s = Sigmoid(%d)
      %y = Concat(%s, %d)
      return (%y))";

std::shared_ptr<Graph> textGraph(const std::vector<std::string>& lines) {
  TextGraphParser parser;
  return parser.parseFromString(lines) ? parser.getGraph() : nullptr;
}

std::shared_ptr<Graph> ssaGraph(std::string_view text, const GraphRegistry* registry = nullptr) {
  GraphParser parser(registry);
  return parser.parseFromString(text) ? parser.getGraph() : nullptr;
}

std::shared_ptr<Graph> justTanh(const std::shared_ptr<AnchorGraph>& /*in*/) {
  return ssaGraph("graph(%x): return (Tanh(%x))");
}

TEST(Library, BuildsAGraphFromAHostNetwork) {
  const std::shared_ptr<Graph> source = textGraph({"Convolution@conv", "ReLU@act"});
  NetStructure structure;
  NetResource resource;
  ASSERT_OK(source->toInterpreted(&structure, &resource));

  Graph graph;
  ASSERT_OK(graph.fromInterpreted(&structure, &resource));
  EXPECT_EQ(must(graph.rewrite(textGraph({"Convolution", "AnyType"}), justTanh)), 1U);
  EXPECT_EQ(bodyOf(graph), "%3 = Tanh(%1); return (%3)");
}

TEST(Library, ParsesATextGraph) {
  const std::vector<std::string> textGraphPattern = {
      "Convolution@conv",
      "AnyType@act",
  };

  TextGraphParser parser;
  std::shared_ptr<Graph> pattern = nullptr;
  if (parser.parseFromString(textGraphPattern)) {
    pattern = parser.getGraph();
  }

  ASSERT_NE(pattern, nullptr);
  EXPECT_EQ(bodyOf(*pattern), "%2 = Convolution(%1); %3 = AnyType(%2); return (%3)");
  EXPECT_EQ(pattern->lastNode()->name(), "act");
}

TEST(Library, ParsesSsaTextAndForgivesItsSlips) {
  const CapturedLog log;
  const std::string graphStr = R"(
      graph(%a):
          %a = Add(%5)
          %b,%c = Mul(%a)
          return (%b)
  )";

  GraphParser graphParser;
  ASSERT_TRUE(graphParser.parseFromString(graphStr));

  const std::shared_ptr<Graph> pattern = graphParser.getGraph();
  EXPECT_EQ(bodyOf(*pattern), "%a_1 = Add(%5); %b, %c = Mul(%a_1); return (%b)");
  EXPECT_EQ(pattern->inputs().size(), 2U);
  EXPECT_THAT(log.text(), HasSubstr(":3:20: %5 is not defined"));
  EXPECT_THAT(log.text(), HasSubstr(":3:11: %a is defined again"));
}

TEST(Library, ANullGeneratorSeesEachMatchAndChangesNothing) {
  const std::unique_ptr<Model> model = modelOf(kTwoConvolutions);
  Graph* graph = &model->graph();
  const std::shared_ptr<Graph> pattern = textGraph({"Convolution@conv", "AnyType@act"});
  std::vector<std::string> seen;
  auto gen = [&](const std::shared_ptr<AnchorGraph>& in) -> std::shared_ptr<Graph> {
    seen.push_back(cat(in->getNodeByTensorName("@act")->label(), ": ", in->inputs().size(), " in, ",
                       in->outputs().size(), " out"));
    return nullptr;
  };

  EXPECT_EQ(must(graph->rewrite(pattern.get(), gen)), 0U);

  EXPECT_THAT(seen, testing::ElementsAre("r: 1 in, 1 out", "s: 1 in, 2 out"));
  EXPECT_FALSE(model->edited());
}

TEST(Library, RewritesWithAGenerator) {
  const std::unique_ptr<Model> model = modelOf(kTwoConvolutions);
  Graph* graph = &model->graph();
  const std::shared_ptr<Graph> pattern = textGraph({"Convolution", "AnyType@xxx"});
  auto gen = [](const std::shared_ptr<AnchorGraph>& in) -> std::shared_ptr<Graph> {
    // An inner node that is used outside the match adds to outputs().
    if (in->inputs().size() != 1 || in->outputs().size() != 1) return nullptr;

    auto* nodeOfInterest = in->getNodeByTensorName(std::string("@xxx"));
    if (!nodeOfInterest) return nullptr;

    auto g = std::make_shared<Graph>();
    const auto* inName = "input_1";
    g->getNodeOrCreatePlaceHolder(inName);
    auto status = g->createNode("Tanh", {inName}, {"new_heir_node"});
    if (!status.ok()) return nullptr;
    return g;
  };

  EXPECT_EQ(must(graph->rewrite(pattern, gen)), 1U);

  EXPECT_EQ(bodyOf(*graph), "%r = Tanh(%x); %d = Convolution(%r); %s = Sigmoid(%d); %y = Concat(%s, %d); return (%y)");
  EXPECT_OK(graph->verify());
}

TEST(Library, TheWrongNumberOfInputsOrOutputsIsReportedAndChangesNothing) {
  for (const char* wrong : {"graph(%a, %b): return (Add(%a, %b))", "graph(%a): return (Tanh(%a), Exp(%a))"}) {
    const CapturedLog log;
    const std::unique_ptr<Model> model = modelOf(kTwoConvolutions);
    const auto gen = [&](const auto& /*in*/) { return ssaGraph(wrong); };
    EXPECT_ERROR(model->graph().rewrite(textGraph({"Convolution", "ReLU"}), gen),
                 "for the match at 'r', which has 1 and 1");
    EXPECT_THAT(log.text(), HasSubstr("the generator returned"));
    EXPECT_FALSE(model->edited());
  }
}

TEST(Library, AnUnsafeReplacementIsSkippedWithAWarning) {
  const CapturedLog log;
  const std::unique_ptr<Model> model = modelOf("graph(%x: f32[2]):\n %y: f32[2] = ReLU(%x)\n return (%y)");
  const auto gen = [](const auto& /*in*/) { return ssaGraph("graph(%x):\n %y: i64[2] = Cast(%x)\n return (%y)"); };
  EXPECT_EQ(must(model->graph().rewrite(textGraph({"ReLU"}), gen)), 0U);
  EXPECT_THAT(log.text(), HasSubstr("gives i64[2] where the match gives f32[2]"));
  EXPECT_FALSE(model->edited());
}

TEST(Library, RefusesWhatIsNoPattern) {
  Graph graph;
  EXPECT_ERROR(graph.rewrite(std::shared_ptr<Graph>(), justTanh), "null pattern");
  EXPECT_ERROR(graph.rewrite(Graph(), justTanh), "no call");
  EXPECT_ERROR(graph.rewrite(textGraph({"Add  Mul"}), justTanh), "separate pieces");
  EXPECT_ERROR(graph.rewrite(textGraph({"Add"}), nullptr), "without a generator");
}

TEST(Library, SsaTextCallsRegisteredGraphs) {
  GraphRegistry registry;
  ASSERT_OK(registry.registerGraph("ConvRelu", textGraph({"Convolution", "ReLU"})));
  EXPECT_ERROR(registry.registerGraph("ConvRelu", textGraph({"ReLU"})), "already registered");
  const std::shared_ptr<Graph> pattern = ssaGraph(R"(
      graph(%x):
          %a = ConvRelu(%x)
          %b = Convolution(%a)
          return (%b))",
                                                  &registry);

  const std::unique_ptr<Model> model = modelOf(kTwoConvolutions);
  EXPECT_EQ(must(model->graph().rewrite(pattern, justTanh)), 1U);
  EXPECT_EQ(bodyOf(model->graph()), "%d = Tanh(%x); %s = Sigmoid(%d); %y = Concat(%s, %d); return (%y)");

  const CapturedLog log;
  EXPECT_EQ(ssaGraph("graph(%x): return (ConvRelu(%x, %x))", &registry), nullptr);
  EXPECT_THAT(log.text(), HasSubstr("'ConvRelu' takes 1 value and gives 1"));
}

TEST(Library, LogsEachRewriteAtTheDebugLevel) {
  const CapturedLog log;
  Logger::instance().setVerboseLevel("D");
  EXPECT_OK(modelOf(kTwoConvolutions)->graph().rewrite(textGraph({"ReLU"}), justTanh));
  EXPECT_THAT(log.text(), HasSubstr("rewrote r"));
}

TEST(Library, DumpsAGraphAsATnnProto) {
  const TemporaryFolder folder;
  const std::shared_ptr<Graph> graph = textGraph({"Add     Sub", "Mul     Mul", "Div+>@last"});
  {
    std::ofstream f(folder / "text_graph.tnnproto");
    ASSERT_OK(graph->dump(f));
  }
  EXPECT_THAT(readFile(folder / "text_graph.tnnproto"), HasSubstr("\"Div last 2 1 5 6 7 ,\""));
}

}  // namespace
}  // namespace graphmatch
