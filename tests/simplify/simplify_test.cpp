#include "graphmatch/simplify/simplify.h"

#include "base/text.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using ::testing::HasSubstr;

std::string onnxModel(std::string_view inputs, std::string_view body) { return program("onnx(18)", inputs, body); }
std::string atenModel(std::string_view inputs, std::string_view body) {
  return program("aten(torch=213)", inputs, body);
}

/// The statements after simplifying, which a second run must not change.
std::string simplified(std::string_view text, const SimplifyOptions& options = {}) {
  const std::unique_ptr<Model> model = modelOf(text);
  EXPECT_OK(simplify(*model, options));
  EXPECT_OK(model->verify());
  std::string body = bodyOf(model->graph());
  const RewriteReport second = must(simplify(*model, options));
  for (const RewriteReport::RuleCounts& rule : second.rules) EXPECT_EQ(rule.applied, 0U) << rule.name;
  EXPECT_EQ(bodyOf(model->graph()), body);
  return body;
}

std::string whyItStays(std::string_view text) {
  SimplifyOptions options;
  options.explain = true;
  return explanationOf(must(simplify(*modelOf(text), options)).nearMisses);
}

TEST(Simplify, FoldsConstants) {
  const auto model = modelOf(onnxModel("%x: f32[2], const %a: f32[2] = [4, 9]", "%y = Pow(%x, Sqrt(%a)); return (%y)"));
  EXPECT_EQ(must(simplify(*model)).nodesAfter, 1U);
  const Value* exponent = model->graph().outputs()[0]->producer()->operands()[1];
  EXPECT_THAT(must(exponent->constant()->toDoubles()), ::testing::ElementsAre(2, 3));
  EXPECT_EQ(model->graph().inputs().size(), 2U);
}

TEST(Simplify, SaysWhatItDoesNotFold) {
  const auto reasonFor = [](std::string_view call) {
    return whyItStays(onnxModel("%x, const %q: i8[2] = [1, 2], const %s: f32[] = [2], const %n: i64[2] = [1024, 1024]",
                                cat("%y = Add(%x, ", call, "); return (%y)")));
  };
  EXPECT_THAT(reasonFor("DequantizeLinear(%q, %s)"), HasSubstr("a step of quantisation"));
  EXPECT_THAT(reasonFor("Cast(%q, to=1)"), HasSubstr("widens a weight of i8"));
  EXPECT_THAT(reasonFor("Expand(%s, %n)"), HasSubstr("grow the weights by more than 1 MB"));
  EXPECT_THAT(reasonFor("acme.Unknown(%s)"), HasSubstr("acme.Unknown"));
  EXPECT_THAT(whyItStays(onnxModel("%x, const %w: f16[] = [300]", "%y = Div(Mul(%w, %w), %x); return (%y)")),
              HasSubstr("overflows in f16"));
}

TEST(Simplify, SharesOnlyEqualPureCalls) {
  const auto twice = [](std::string_view first, std::string_view second) {
    return simplified(
        onnxModel("%x: f32[2]", cat("%a = ", first, "; %b = ", second, "; %y = Sub(%a, %b); return (%y)")));
  };
  EXPECT_THAT(twice("Elu(%x)", "Elu(%x, alpha=1.0)"), HasSubstr("Sub(%a, %a)"));
  EXPECT_THAT(twice("Elu(%x)", "Elu(%x, alpha=2.0)"), HasSubstr("Sub(%a, %b)"));
  EXPECT_THAT(twice("RandomNormalLike(%x)", "RandomNormalLike(%x)"), HasSubstr("Sub(%a, %b)"));
  EXPECT_THAT(twice("acme.Count(%x)", "acme.Count(%x)"), HasSubstr("Sub(%a, %b)"));
}

TEST(Simplify, WeightsAreEqualByTheirBits) {
  const std::string model = onnxModel("%x: f32[2], const %a: f32[2] = [0.0, 1], const %b: f32[2] = [0.0, 1]",
                                      "%y = Sum(%x, %a, %b); return (%y)");
  EXPECT_EQ(simplified(model), "%y = Sum(%x, %a, %a); return (%y)");
  EXPECT_EQ(simplified(with(model, "[0.0", "[-0.0")), "%y = Sum(%x, %a, %b); return (%y)");
}

TEST(Simplify, RespectsWrites) {
  const std::string model = atenModel("%x: f32[2]",
                                      "%a = aten.sin.default(%x); %w = aten.mul_.Tensor(%x, 2);"
                                      "%b = aten.sin.default(%x); %y = aten.sub.Tensor(%a, %b); return (%y)");
  EXPECT_EQ(simplified(model), bodyOf(modelOf(model)->graph()));
  EXPECT_EQ(simplified(with(model, "mul_", "mul")),
            "%a = aten.sin.default(%x); %y = aten.sub.Tensor(%a, %a); return (%y)");
}

TEST(Simplify, EqualSizesShareOneComputation) {
  const std::string model = onnxModel(R"(%x: f32["n", "m"])",
                                      "%t = Transpose(%x); %a = ConstantOfShape(Gather(Shape(%t), [1, 0]));"
                                      "%b = ConstantOfShape(Shape(Sin(%x))); %y = Add(%a, %b); return (%y)");
  const std::unique_ptr<Model> result = modelOf(model);
  EXPECT_EQ(must(simplify(*result)).nodesAfter, 3U) << bodyOf(result->graph());
}

TEST(Simplify, SkipsPassesAndRules) {
  const std::string model = onnxModel("%x: f32[2]", "%u = Cos(%x); %y = Relu(Relu(%x)); return (%y)");
  SimplifyOptions options;
  options.skip = {"dead_code", "repeated_relu"};
  EXPECT_EQ(simplified(model, options), bodyOf(modelOf(model)->graph()));
  options.skip = {"dead_cod"};
  EXPECT_ERROR(simplify(*modelOf(model), options), "did you mean 'dead_code'?");
}

TEST(Simplify, RulesJoinTheFixedPoint) {
  SimplifyOptions options;
  options.rules = rulesOf("graph(%x): return (Abs(%x))\nreplace: return (Neg(%x))");
  EXPECT_EQ(simplified(onnxModel("%x: f32[2]", "%y = Sin(Neg(Abs(%x))); return (%y)"), options),
            "%y = Sin(%x); return (%y)");
}

TEST(Simplify, EachPassRunsAlone) {
  const auto model = modelOf(onnxModel("%x: f32[2]", "%u = Cos(%x); %y = Sin(%x); return (%y)"));
  for (const std::string_view name : simplifyPassNames())
    EXPECT_EQ(must(must(simplifyPass(name))->run(*model)), name == "dead_code") << name;
  EXPECT_EQ(bodyOf(model->graph()), "%y = Sin(%x); return (%y)");
  EXPECT_ERROR(simplifyPass("size"), "did you mean 'sizes'?");
}

}  // namespace
}  // namespace graphmatch
