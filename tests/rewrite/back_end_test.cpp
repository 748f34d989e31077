// The options of a rewrite that serve a back end.
#include "base/text.h"
#include "graphmatch/run/run.h"
#include "support/graphs.h"
#include "support/inspection.h"

namespace graphmatch {
namespace {

constexpr std::string_view kScaledGate = R"(dialect onnx(17)
graph(%x: f32[4], const %k: f32[] = [3]):
    %m: f32[4] = Mul(%x, %k)
    %s: f32[4] = Sigmoid(%m)
    %y = Softsign(%s)
    return (%y)
)";

/// The operators after the rules, or why the first does not apply.
std::string rewrittenWith(std::string_view rules, RewriteOptions options) {
  const std::unique_ptr<Model> model = modelOf(kScaledGate);
  options.explain = true;
  const RewriteReport report = applyVerified(*model, rulesOf(rules), options);
  return report.rules[0].applied > 0 ? opsOf(model->graph()) : report.nearMisses.at(0).cause;
}

std::string rewrittenFor(std::string_view chip, std::string_view rules) {
  return rewrittenWith(rules, {.supported = must(parseSupported(chip))});
}

TEST(Supported, OnlyWhatIsLackingIsLowered) {
  constexpr std::string_view kLower = "graph(%x): return (Softsign(%x))\nreplace: return (Div(%x, Add(Abs(%x), 1)))";
  EXPECT_EQ(rewrittenFor("Mul", kLower), "Mul Sigmoid Abs Add Div");
  EXPECT_EQ(rewrittenFor("Softsign", kLower), "the back end has Softsign, so it stays");
  EXPECT_EQ(rewrittenFor("graph(%x): return (Softsign(Sigmoid(%x)))", kLower),
            "the back end has Softsign, so it stays");
  EXPECT_EQ(rewrittenFor("Softsign", "graph(%x): return (Softsign(%x))\nreplace: return (%x)"), "Mul Sigmoid");
}

TEST(Supported, NothingIsFusedToWhatIsLacking) {
  constexpr std::string_view kFuse = "graph(%x): return (Softsign(Sigmoid(%x)))\nreplace: return (Elu(%x, alpha=2.0))";
  EXPECT_EQ(rewrittenFor("Sigmoid, Softsign", kFuse), "it would call Elu, which the back end lacks");
  EXPECT_EQ(rewrittenFor("Sigmoid, Softsign\ngraph(%x): return (Elu(%x, alpha=1.0))", kFuse),
            "it would call Elu, which the back end lacks");
  EXPECT_EQ(rewrittenFor("Sigmoid, Softsign\ngraph(%x): return (Elu(%x, alpha=2.0))", kFuse), "Mul Elu");
}

TEST(KeptBody, StatesTheConstantsThatTheOperatorDoesNotGet) {
  const std::unique_ptr<Model> model = modelOf(kScaledGate);
  const std::vector<Rule> rules =
      rulesOf("graph(%x): return (Sigmoid(Mul(%x, $k)))\nreplace: return (npu.Gate(%x, k=item($k)))");
  applyVerified(*model, rules, {.keepsBodies = true});
  const Node& gate = *model->graph().firstNode();
  EXPECT_EQ(gate.operands().size(), 1);
  EXPECT_EQ(gate.argument("k")->asFloat(), 3);
  EXPECT_TRUE(must(compareRuns(*modelOf(kScaledGate), *model)).agrees());
}

TEST(KeptBody, MustBeAllThatTheOperatorComputes) {
  EXPECT_THAT(rewrittenWith("graph(%x): return (Softsign(Sigmoid(%x)))\nreplace: return (Softsign(npu.S(%x)))",
                            {.keepsBodies = true}),
              testing::HasSubstr("must be that one call"));
  EXPECT_THAT(rewrittenWith("graph(%x): return (Mul(%x, $k))\nreplace: return (npu.S($k))", {.keepsBodies = true}),
              testing::HasSubstr("it does not get 'x'"));
}

TEST(ExplainingOnePlace, SaysThatItMatchesOrWhyNot) {
  const std::unique_ptr<Model> model = modelOf(kScaledGate);
  const auto answerAt = [&](std::string_view node, std::string_view rules) {
    return join(must(explainAt(*must(findNode(*model, node)), rulesOf(rules))), "; ", std::mem_fn(&NearMiss::cause));
  };
  EXPECT_EQ(answerAt("m", "graph(%x): return (Sigmoid(Mul(%x, 3)))"), "it matches m, s");
  EXPECT_EQ(answerAt("m", "graph(%x): return (Sigmoid(Mul(%x, 2)))"),
            "Mul reads the constant f32[] 3.0, the rule wants 2");
  EXPECT_EQ(answerAt("m", "graph(%x): return (Tanh(Mul(%x, 3)))"), "no Tanh that the pattern could end in follows 'm'");
  EXPECT_EQ(answerAt("y", "graph(%x): return (Sigmoid(%x))"), "the pattern has no Softsign");
  EXPECT_FALSE(model->edited());
}

}  // namespace
}  // namespace graphmatch
