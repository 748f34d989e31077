// A bare pattern gives one operator, whether `applyRules` or `mergeRegions` merges it.

#include "graphmatch/base/limits.h"
#include "graphmatch/rewrite/rewrite.h"
#include "graphmatch/text/parser.h"
#include "subgraph/support.h"

namespace graphmatch {
namespace {

/// The text of the model after either way of merging, which must agree.
std::string mergedBothWays(std::string_view text, std::string_view pattern) {
  const std::vector<Rule> rules = must(parseRules(pattern, "pair.txt"));
  const auto load = [&] { return must(loadModel(Bytes(std::string(text)), "model.txt")); };
  const auto rewritten = load();
  EXPECT_OK(applyRules(*rewritten, rules, {.op = "Pair"}));
  const auto merged = load();
  EXPECT_OK(mergeRegions(must(findPatternRegions(*merged, rules)), "Pair"));
  EXPECT_EQ(textOf(*rewritten), textOf(*merged));
  return callsOf(merged->graph());
}

TEST(SameOperator, TakesItsInputsInThePatternsOrder) {
  constexpr std::string_view kModel = R"(dialect onnx(17)
graph(%x: f32[2], const %w: f32[2] = [1, 2]):
    %a = Sub(%w, %x)
    %b = LeakyRelu(%a, alpha=0.5)
    %c = Sub(%b, %w)
    %y = LeakyRelu(%c, alpha=0.25)
    return (%y)
)";
  EXPECT_EQ(mergedBothWays(kModel, "graph(%l, %r):\n return (LeakyRelu(Sub(%l, %r)))"),
            "b=graphmatch.Pair(w x); y=graphmatch.Pair(b w)");
}

TEST(SameOperator, TakesInTheAssertionsOnItsInnerValues) {
  constexpr std::string_view kModel = R"(dialect aten(torch=213)
graph(%x: f32["n"]):
    %a: f32["n"] = aten.neg.default(%x)
    %n: int = aten.sym_size.int(%a, 0)
    aten.sym_constrain_range_for_size.default(%n)
    %y: f32["n"] = aten.relu.default(%a)
    return (%y)
)";
  EXPECT_EQ(mergedBothWays(kModel, "neg\nrelu"), "y=graphmatch.Pair(x)");
}

TEST(SameOperator, GivesAKeptNodeToTheFirstMatch) {
  constexpr std::string_view kModel = "graph(%x):\n %a = Neg(%x)\n %b = Relu(%a)\n %c = Relu(%a)\n return (%b, %c)";
  EXPECT_EQ(mergedBothWays(kModel, "graph(%x):\n keep %n = Neg(%x)\n return (Relu(%n))"), "b a=Pair(x); c=Relu(a)");
}

TEST(SameOperator, KeepsTheNameOfASingleLayer) {
  const std::string layers = readFile(projectFile("tests/fixtures/tnn/second_version.tnnproto"));
  EXPECT_THAT(mergedBothWays(layers, "graph():\n return (Gather(...))"), testing::HasSubstr("embedded=Pair"));
}

TEST(SameOperator, NestsNoDeeperThanTheLimit) {
  const auto model = modelOf("graph(%x):\n %y = Neg(%x)\n return (%y)");
  const auto mergeAgain = [&] { return mergeRegions({Region{{model->graph().firstNode()}}}, "Wrap"); };
  for (int level = 0; level < limits::kGraphNesting; ++level) ASSERT_OK(mergeAgain());
  EXPECT_ERROR(mergeAgain(), "would nest deeper than 64 levels");
  EXPECT_EQ(must(applyRules(*model, must(parseRules("Wrap", "wrap.txt")))).rules[0].refused, 1);
}

TEST(SameOperator, WarnsOfWhatOnnxRuntimeRefusesInAFunction) {
  const auto modelAt = [](int opset) {
    return cat("dialect onnx(", opset, ")\ngraph(%x: f32[2]):\n %y = LayerNormalization(%x, %x)\n return (%y)");
  };
  const CapturedLog log;
  mergedBothWays(modelAt(17), "graph(%x):\n return (LayerNormalization(%x, %x))");
  EXPECT_EQ(log.text(), "");
  mergedBothWays(modelAt(16), "graph(%x):\n return (LayerNormalization(%x, %x))");
  EXPECT_THAT(log.text(), testing::ContainsRegex("opset lacks.*opset lacks"));
}

}  // namespace
}  // namespace graphmatch
