#include "subgraph/support.h"

namespace graphmatch {
namespace {

std::string cutFrom(std::string_view model, const Cut& cut) {
  const std::unique_ptr<Model> loaded = modelOf(model);
  return sketchOf(must(extractCut(*loaded, cut)));
}

TEST(Cutting, AtTensorsKeepsTheOtherInputs) {
  const std::unique_ptr<Model> model = modelOf(kBranches);
  EXPECT_EQ(sketchOf(must(extractCut(*model, {.inputs = {"MaxPool0", "a"}}))),
            "MaxPool0 a y -> Conv0 Deconv0 Concat0 out -> out");
  EXPECT_ERROR(extractCut(*modelOf(kBranches), {.bounds = {.ends = {"Conv0"}}, .inputs = {"Deconv0"}}),
               "no end depends on the input 'Deconv0'");
}

TEST(Cutting, OneResultOfSeveral) {
  const std::unique_ptr<Model> model = modelOf("graph(%x):\n %a, %b = Split(%x)\n %y = Sub(%a, %b)\n return (%y)");
  must(extractCut(*model, {.inputs = {"a"}}));
  EXPECT_EQ(callsOf(model->graph()), "a_1 b=Split(x); y=Sub(a b)");
}

TEST(Cutting, AnInputArrivesWithTheWritesBeforeIt) {
  constexpr std::string_view kWritten = R"(graph(%x):
    %n = aten.neg.default(%x)
    %r = aten.relu_.default(%n)
    %y = aten.exp.default(%r)
    %z = aten.add.Tensor(%y, %n)
    return (%z)
)";
  const std::unique_ptr<Model> model = modelOf(kWritten);
  EXPECT_ERROR(extractCut(*model, {.inputs = {"r"}}), "share storage");
  EXPECT_EQ(sketchOf(must(extractCut(*model, {.bounds = {.ends = {"y"}}, .inputs = {"r"}}))), "r -> y -> y");
}

TEST(Cutting, TypesAddToWhatIsKnown) {
  constexpr std::string_view kUntyped =
      "dialect onnx(17)\ngraph(%x: f32[2]):\n %a = acme.F(%x)\n %y = Relu(%a)\n return (%y)";
  const std::unique_ptr<Model> model = modelOf(kUntyped);
  EXPECT_ERROR(extractCut(*model, {.inputs = {"x"}, .types = {{"x", must(parseType("f32[3]"))}}}), "not f32[3]");
  EXPECT_FALSE(model->edited());
  must(extractCut(*model, {.inputs = {"a"}, .types = {{"a", must(parseType("f32[5]"))}}}));
  EXPECT_EQ(model->graph().outputs()[0]->type().toString(), "f32[5]");
}

TEST(Cutting, InANestedGraph) {
  constexpr std::string_view kLoop =
      "graph(%x): return (Loop(%x, @g))\nsubgraph g(%a):\n %b = B(%a)\n %c = C(%b)\n return (D(%c))";
  EXPECT_EQ(cutFrom(kLoop, {.bounds = {.ends = {"c"}}}), "a -> b c -> c");
  const std::unique_ptr<Model> model = modelOf(kLoop);
  EXPECT_ERROR(extractCut(*model, {.bounds = {.starts = {"c"}, .ends = {"b"}}}), "no path leads from the start 'c'");
  EXPECT_FALSE(model->edited());
}

TEST(Cutting, APatternHasVariablesWhereTheInstancesDiffer) {
  const std::unique_ptr<Model> model = modelOf(R"(dialect onnx(17)
graph(%x: f32[2], const %w: f32[2] = [1, 2], const %v: f32[2] = [3, 4], const %two: f32[] = [2]):
    %a = LeakyRelu(Mul(%x, %w), alpha=0.5)
    %b = Pow(%a, %two)
    %c = Pow(LeakyRelu(Mul(%b, %v)), %two)
    return (%c)
)");
  const std::string pattern = must(patternOfCut(*model, {.bounds = {.ends = {"b"}}}));
  EXPECT_EQ(pattern, R"(graph(%x):
    %mul = Mul(%x, $b)
    %leakyrelu = LeakyRelu(%mul, alpha=$alpha?)
    %pow = Pow(%leakyrelu, 2.0)
    return (%pow)
)");
  EXPECT_EQ(must(findMatches(*model, rulesOf(pattern))).matches.size(), 2);
}

}  // namespace
}  // namespace graphmatch
