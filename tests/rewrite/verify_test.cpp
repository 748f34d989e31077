#include "base/text.h"
#include "graphmatch/io/io.h"
#include "graphmatch/rules/builtin.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::AllOf;
using testing::HasSubstr;

absl::StatusOr<RewriteReport> applyWithTrials(Model& model, std::string_view rules, const TrialOptions& trial = {}) {
  return applyRules(model, rulesOf(rules), {.verify = trial});
}

/// A model, a rule with a gap, what makes the rule true, and what makes it false.
struct Planted {
  const char* name;
  std::string_view model;
  std::string_view rule;
  std::string_view right;
  std::vector<std::string_view> wrong;

  std::string ruleWith(std::string_view filling) const {
    return cat("rule planted\n", with(std::string(rule), "GAP", filling));
  }
};

const std::vector<Planted> kPlanted = {
    {"constant",
     "dialect aten\ngraph(%x: f32[4, 8]): return (aten.mul(%x, aten.sigmoid(aten.mul(%x, 1.702))))",
     "graph(%x): return (mul(%x, sigmoid(mul(%x, 1.702))))\nreplace: return (div(silu(mul(%x, GAP)), 1.702))",
     "1.702",
     {"1.7", "1.072"}},
    {"epsilon",
     "dialect aten\ngraph(%x: f32[4, 8]): return (aten.layer_norm(%x, [8], none, none, 1e-5))",
     "graph(%x): return (layer_norm(%x, [8], none, none, 1e-5))\nreplace: return (group_norm(%x, 1, none, none, GAP))",
     "1e-5",
     {"1e-6", "1e-12"}},
    {"bound",
     "dialect aten\ngraph(%x: f32[32]): return (aten.hardtanh(%x, 0, 6))",
     "graph(%x): return (hardtanh(%x, 0, 6))\nreplace: return (GAP(%x))",
     "relu6",
     {"relu"}},
    {"axis",
     "dialect onnx(17)\ngraph(%x: f32[4, 4, 4]): return (Exp(LogSoftmax(%x, axis=1)))",
     "graph(%x): return (Exp(LogSoftmax(%x, axis=1)))\nreplace: return (Softmax(%x, axis=GAP))",
     "-2",
     {"0", "-1"}},
    {"operand_order",
     "dialect onnx(17)\ngraph(%a: f32[4, 4], %b: f32[4, 4]): return (MatMul(Transpose(%a), Transpose(%b)))",
     "graph(%a, %b): return (MatMul(Transpose(%a), Transpose(%b)))\nreplace: return (Transpose(MatMul(GAP)))",
     "%b, %a",
     {"%a, %b"}},
    {"mask",
     R"(dialect aten
        graph(%q: f32[1, 2, 4, 4], %k: f32[1, 2, 4, 4], %v: f32[1, 2, 4, 4], %m: f32[4, 4]):
            return (aten.matmul(aten.softmax(aten.add(aten.matmul(%q, aten.transpose(%k, 2, 3)), %m), 3), %v)))",
     R"(graph(%q, %k, %v, %m): return (matmul(softmax(add(matmul(%q, transpose(%k, 2, 3)), %m), 3), %v))
        replace: return (scaled_dot_product_attention(%q, %k, %v, GAP)))",
     "%m, scale=1",
     {"scale=1", "%m", "is_causal=true, scale=1"}},
    {"weight",
     "dialect onnx(17)\ngraph(%x: f32[3, 2], const %w: f32[2, 2] = [1, 2, 3, 4], const %s: f32[2] = [2, 3]):\n"
     "return (Mul(MatMul(%x, %w), %s))",
     "graph(%x): return (Mul(MatMul(%x, $w), $s))\nreplace: return (MatMul(%x, GAP))",
     "$w * $s",
     {"$w * reshape($s, [2, 1])", "$w"}},
    {"rounding_of_integers",
     "dialect aten\ngraph(%x: i64[16]): return (aten.floor_divide(%x, 2))",
     "graph(%x): return (floor_divide(%x, 2))\nreplace: return (div(%x, 2, rounding_mode=GAP))",
     R"("floor")",
     {R"("trunc")"}},
    {"symbolic_size",
     "dialect onnx(17)\ngraph(%x: f32[\"n\", \"m\"]): return (Transpose(Transpose(Relu(%x))))",
     "graph(%x): return (Transpose(Transpose(Relu(%x))))\nreplace: return (GAP)",
     "Relu(%x)",
     {"Softplus(%x)", "Relu(Softmax(%x))"}},
    {"half_precision",
     "dialect aten\ngraph(%x: bf16[4, 64]): return (aten.mul(%x, aten.sigmoid(%x)))",
     "graph(%x): return (mul(%x, sigmoid(%x)))\nreplace: return (GAP(%x))",
     "silu",
     {"gelu", "relu"}},
    {"exact_zero",
     "dialect onnx(17)\ngraph(%x: f32[16], const %z: f32[] = [0]): return (Not(LessOrEqual(%x, %z)))",
     "graph(%x, %z): return (Not(LessOrEqual(%x, %z)))\nreplace: return (GAP(%x, %z))",
     "Greater",
     {"GreaterOrEqual"}},
    {"far_bound",
     "dialect aten\ngraph(%x: f32[32]): return (aten.hardtanh(%x, -200, 200))",
     "graph(%x): return (hardtanh(%x, -200, 200))\nreplace: return (clamp(%x, GAP))",
     "-200, 200",
     {"-200, none", "none, 200"}},
    {"special_integer",
     "dialect aten\ngraph(%x: i64[4, 8]): return (aten.masked_fill(%x, aten.eq(%x, -100), 0))",
     "graph(%x): return (masked_fill(%x, eq(%x, -100), 0))\nreplace: return (GAP)",
     "mul(%x, ne(%x, -100))",
     {"clone(%x)"}},
    {"long_sequence",
     "dialect aten\ngraph(%x: f32[\"n\", 2]): return (aten.sum(aten.slice(%x, 0, 0, 64), [0]))",
     "graph(%x): return (sum(slice(%x, 0, 0, 64), [0]))\nreplace: return (sum(GAP, [0]))",
     "flip(slice(%x, 0, 0, 64), [0])",
     {"%x"}},
};

class PlantedError : public testing::TestWithParam<Planted> {};

TEST_P(PlantedError, IsCaughtBeforeTheEditWhileTheTrueRulePasses) {
  const Planted& planted = GetParam();
  const std::unique_ptr<Model> model = modelOf(planted.model);
  const std::string before = bodyOf(model->graph());
  for (const std::string_view wrong : planted.wrong) {
    const absl::Status status = applyWithTrials(*model, planted.ruleWith(wrong)).status();
    EXPECT_TRUE(absl::IsAborted(status)) << wrong << ": " << status;
    EXPECT_THAT(errorOf(status), AllOf(HasSubstr("planted"), HasSubstr("is wrong at"), HasSubstr("by up to")));
    ASSERT_EQ(bodyOf(model->graph()), before);
    EXPECT_OK(model->verify());
  }
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const RewriteReport report =
        must(applyWithTrials(*model->clone(), planted.ruleWith(planted.right), {.seed = seed}));
    EXPECT_EQ(report.verification.verified, 1U);
  }
}

INSTANTIATE_TEST_SUITE_P(Verifying, PlantedError, testing::ValuesIn(kPlanted),
                         [](const testing::TestParamInfo<Planted>& each) { return each.param.name; });

TEST(Verifying, MatchesThatAreAlikeShareATrial) {
  const std::unique_ptr<Model> model = modelOf(R"(dialect onnx(17)
    graph(%x: f32[4], %y: f32[4], %z: f32[5]): return (Abs(Neg(%x)), Abs(Neg(%y)), Abs(Neg(%z))))");
  const Verification verification =
      must(applyWithTrials(*model, "graph(%x): return (Abs(Neg(%x)))\nreplace: return (Abs(%x))")).verification;
  EXPECT_EQ(verification.verified, 3U);
  EXPECT_EQ(verification.trials, 2U);
}

TEST(Verifying, ARuleThatHoldsForOneWeightIsTriedOnTheNext) {
  const std::unique_ptr<Model> model = modelOf(R"(dialect onnx(17)
    graph(%x: f32[2], const %one: f32[2] = [1, 1], const %two: f32[2] = [1, 2]):
        %first = Mul(%x, %one)
        %second = Mul(%x, %two)
        return (Neg(%first), Neg(%second)))");
  EXPECT_ERROR(applyWithTrials(*model, "graph(%x): return (Mul(%x, $k))\nreplace: return (%x)"), "wrong at 'second'");
}

TEST(Verifying, AWeightWithOtherSignsGetsATrialOfItsOwn) {
  const std::unique_ptr<Model> model = modelOf(R"(dialect onnx(17)
    graph(%x: f32[8, 2], const %up: f32[2] = [2, 3], const %down: f32[2] = [2, -3]):
        %first = Relu(Mul(%x, %up))
        %second = Relu(Mul(%x, %down))
        return (%first, %second))");
  EXPECT_ERROR(applyWithTrials(*model, "graph(%x): return (Relu(Mul(%x, $k)))\nreplace: return (Mul(Relu(%x), $k))"),
               "wrong at 'second'");
}

TEST(Verifying, ASmallResultMayVanishInOneRoundButNotInAll) {
  constexpr std::string_view kGelu = R"(dialect onnx(20)
    graph(%x: f32[1], const %root: f32[] = [1.4142135], const %one: f32[] = [1], const %half: f32[] = [0.5]):
        return (Mul(Mul(%x, Add(Erf(Div(%x, %root)), %one)), %half)))";
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const RewriteOptions options = {.verify = TrialOptions{.seed = seed}};
    EXPECT_EQ(must(applyRules(*modelOf(kGelu), must(builtinRules("gelu")), options)).verification.verified, 1U);
    const std::unique_ptr<Model> fused =
        modelOf(cat("dialect onnx(20)\ngraph(%x: f32[", seed + 1, "]): return (Gelu(%x))"));
    EXPECT_EQ(must(applyRules(*fused, must(builtinRules("lower")), options)).verification.verified, 1U);
  }
  const std::unique_ptr<Model> faint =
      modelOf("dialect onnx(17)\ngraph(%x: f32[1], const %k: f32[] = [1e-20]): return (Mul(%x, %k))");
  EXPECT_ERROR(applyWithTrials(*faint, "graph(%x): return (Mul(%x, $k))\nreplace: return (Div(%x, 2e20))"), "wrong at");
}

TEST(Verifying, NumbersInPlaceOfNanAreUnverified) {
  const std::unique_ptr<Model> model = modelOf("dialect onnx(17)\ngraph(%x: f32[16]): return (Exp(Log(%x)))");
  const Verification verification =
      must(applyWithTrials(*model, "graph(%x): return (Exp(Log(%x)))\nreplace: return (Abs(%x))")).verification;
  EXPECT_THAT(verification.unverified.at(0).reason, HasSubstr("NaN"));
}

TEST(Verifying, WhatCannotBeEvaluatedIsRewrittenButNotCounted) {
  const std::unique_ptr<Model> model = modelOf("dialect onnx(17)\ngraph(%x: f32[4]):\n%y = Relu(%x)\nreturn (%y)");
  const Verification verification =
      must(applyWithTrials(*model, "rule own\ngraph(%x): return (Relu(%x))\nreplace: return (acme.Own(%x))"))
          .verification;
  EXPECT_EQ(verification.verified, 0U);
  ASSERT_EQ(verification.unverified.size(), 1U);
  EXPECT_EQ(verification.unverified[0].rule, "own");
  EXPECT_EQ(verification.unverified[0].node, "y");
  EXPECT_THAT(verification.unverified[0].reason, HasSubstr("Own"));
  EXPECT_THAT(bodyOf(model->graph()), HasSubstr("acme.Own"));
}

TEST(Verifying, AMatchOfUnknownTypeOrBeyondALimitIsUnverified) {
  constexpr std::string_view kRule = "graph(%x): return (Abs(Neg(%x)))\nreplace: return (Abs(%x))";
  const auto reasonFor = [&](std::string_view input) {
    const std::unique_ptr<Model> model = modelOf(cat("dialect onnx(17)\ngraph(", input, "): return (Abs(Neg(%x)))"));
    return must(applyWithTrials(*model, kRule)).verification.unverified.at(0).reason;
  };
  EXPECT_THAT(reasonFor("%x"), HasSubstr("'x'"));
  EXPECT_THAT(reasonFor("%x: f32[100000, 100000]"), HasSubstr("memory"));
}

TEST(Verifying, AToleranceAdmitsAnApproximation) {
  constexpr std::string_view kModel = "dialect aten\ngraph(%x: f32[64]): return (aten.gelu(%x))";
  constexpr std::string_view kRule = "graph(%x): return (gelu(%x))\nreplace: return (gelu(%x, approximate=\"tanh\"))";
  EXPECT_ERROR(applyWithTrials(*modelOf(kModel), kRule), "is wrong");
  EXPECT_OK(applyWithTrials(*modelOf(kModel), kRule, {.tolerance = 0.05}));
}

TEST(Verifying, AFewQuantisedNumbersMayFallTheOtherWay) {
  const auto nudgedBy = [](std::string_view factor) {
    return applyWithTrials(
        *modelOf("dialect onnx(17)\ngraph(%x: f32[4096], const %s: f32[] = [0.037]): return (QuantizeLinear(%x, %s))"),
        cat("graph(%x): return (QuantizeLinear(%x, $s))\nreplace: return (QuantizeLinear(Mul(%x, ", factor, "), $s))"));
  };
  EXPECT_OK(nudgedBy("1.00001"));
  EXPECT_ERROR(nudgedBy("1.001"), "is wrong");
}

TEST(Verifying, ChecksAGeneratorToo) {
  const auto rewriteTo = [](std::string_view op) {
    const std::unique_ptr<Model> model = modelOf("dialect onnx(17)\ngraph(%x: f32[8]): return (Exp(LogSoftmax(%x)))");
    TextGraphParser parser;
    EXPECT_TRUE(parser.parseFromString("LogSoftmax\nExp"));
    return rewriteVerified(model->graph(), *parser.getGraph(), [&](const std::shared_ptr<AnchorGraph>& /*match*/) {
      auto graph = std::make_shared<Graph>();
      graph->getNodeOrCreatePlaceHolder("x");
      EXPECT_OK(graph->createNode(std::string(op), {"x"}, {"y"}));
      return graph;
    });
  };
  EXPECT_EQ(must(rewriteTo("Softmax")).verified, 1U);
  EXPECT_ERROR(rewriteTo("Sigmoid"), "is wrong at");
}

TEST(Verifying, TheBuiltInRulesHoldOnTheBundledModel) {
  const std::unique_ptr<Model> model = must(loadModel(projectFile("docs/examples/model.pt2")));
  const RewriteReport report = must(applyRules(*model, must(builtinRules("all")), {.verify = TrialOptions()}));
  EXPECT_GT(report.verification.verified, 0U);
  EXPECT_EQ(report.verification.unverified.size(), 0U);
}

}  // namespace
}  // namespace graphmatch
