#include "base/text.h"
#include "support/graphs.h"
#include "support/inspection.h"

namespace graphmatch {
namespace {

/// Whether the call `pattern`, as part of a rule, matches the call `node` of a model with some typical inputs.
bool fitsRule(std::string_view dialect, std::string_view node, std::string_view pattern,
              std::string_view guard = "true") {
  const std::string model = cat("dialect ", dialect, R"(
    graph(%x: f32[2, 4], %y: f32[2, 4], const %two: f32[] = 2, const %tall: f32[1, 1, 1] = 2, const %last: i64[1] = [-1],
          const %tenth: f16[] = 0.1):
        %out = )",
                                node, "\nreturn (%out)");
  return !matched(model, cat("graph(%x): return (", pattern, ")\nwhere ", guard, "\nreplace: return (%x)")).empty();
}

bool fitsAten(std::string_view node, std::string_view pattern, std::string_view guard = "true") {
  return fitsRule("aten", node, pattern, guard);
}

TEST(Operators, ANameCoversItsOverloads) {
  for (const char* name : {"add", "aten.add", "aten.add.Tensor", "AnyType", "{sub, add}"}) {
    EXPECT_TRUE(fitsAten("aten.add.Tensor(%x, 1)", cat(name, "(%x, 1)"))) << name;
  }
  EXPECT_FALSE(fitsAten("aten.add.Tensor(%x, 1)", "aten.add.Scalar(%x, 1)"));
  EXPECT_FALSE(fitsAten("aten.addmm.default(%x, %x, %x)", "add(%x, ...)"));
}

TEST(NegatedOperators, ExcludeTheirInPlaceFormsToo) {
  constexpr std::string_view kChain = R"(graph(%x):
    %a = aten.neg.default(%x)
    %b = aten.relu_.default(%a)
    %c = aten.exp.default(%b)
    %d = aten.exp_.default(%c)
    return (%d)
)";
  EXPECT_EQ(matched(kChain, "graph(%x): return (not {relu, neg}(%x))"), "c; d");
  EXPECT_EQ(matched(kChain, "graph(%x):\n %y = not exp(%x)\n return (exp(%y))"), "b c");
}

TEST(Arguments, WhatARuleDoesNotMentionMustBeTheDefault) {
  EXPECT_TRUE(fitsAten("aten.add.Tensor(%x, %y, alpha=1)", "add(%x, _)"));
  EXPECT_TRUE(fitsAten("aten.add.Tensor(%x, %y)", "add(%x, _, alpha=1)"));
  EXPECT_FALSE(fitsAten("aten.add.Tensor(%x, %y, alpha=2)", "add(%x, _)"));
  EXPECT_TRUE(fitsAten("aten.add.Tensor(%x, %y, alpha=2)", "add(%x, ...)"));
  EXPECT_FALSE(fitsRule("generic", "F(%x, mode=1)", "F(%x)"));
}

TEST(Arguments, ABarePatternIgnoresLiteralsAndConstantsOnly) {
  const std::string_view model = R"(dialect onnx(17)
    graph(%x, %y, const %w: f32[1]):
        %fixed = Conv(%x, %w, group=2)
        %dynamic = Conv(%x, %y)
        return (%fixed, %dynamic))";
  EXPECT_EQ(matched(model, "Conv"), "fixed");
  EXPECT_EQ(matched(model, "graph(%x, %w): return (Conv(%x, %w))"), "fixed; dynamic");
}

TEST(Arguments, AnAttributeThatBecameAnInputLooksTheSame) {
  EXPECT_TRUE(fitsRule("onnx(17)", "ReduceMean(%x, axes=[1])", "ReduceMean(%x, axes=[-1])"));
  EXPECT_TRUE(fitsRule("onnx(18)", "ReduceMean(%x, %last)", "ReduceMean(%x, axes=[1])"));
  EXPECT_FALSE(fitsRule("onnx(18)", "ReduceMean(%x, %last)", "ReduceMean(%x, axes=[0])"));
}

TEST(Literals, MatchImmediatesAndConstants) {
  EXPECT_TRUE(fitsAten("aten.mul.Tensor(%x, 2.0)", "mul(%x, 2)"));
  EXPECT_TRUE(fitsAten("aten.mul.Tensor(%two, %x)", "mul(%x, 2)"));
  EXPECT_TRUE(fitsAten("aten.mul.Tensor(%x, aten.clone.default(%two))", "mul(%x, 1 + 1)"));
  EXPECT_TRUE(fitsAten("aten.mul.Tensor(%x, %tenth)", "mul(%x, 0.1)"));
  EXPECT_FALSE(fitsAten("aten.mul.Tensor(%x, %tall)", "mul(%x, 2)"));
  EXPECT_FALSE(fitsAten("aten.mul.Tensor(%x, %y)", "mul(%x, 2)"));
  EXPECT_TRUE(fitsAten("aten.max_pool2d.default(%x, [3, 3])", "max_pool2d(%x, 3)"));
  EXPECT_TRUE(fitsRule("onnx(17)", "Cast(%x, to=10)", "Cast(%x, to=f16)"));
}

TEST(Literals, ATildeAllowsRounding) {
  EXPECT_FALSE(fitsAten("aten.mul.Tensor(%x, 0.7071067811865476)", "mul(%x, 0.707107)"));
  EXPECT_TRUE(fitsAten("aten.mul.Tensor(%x, 0.7071067811865476)", "mul(%x, ~0.707107)"));
  EXPECT_FALSE(fitsAten("aten.mul.Tensor(%x, 0.7071067811865476)", "mul(%x, ~0.707)"));
}

TEST(Variables, ADollarBindsWhatIsKnownAndAQuestionMarkAllowsNone) {
  EXPECT_TRUE(fitsAten("aten.sub.Tensor(%x, %two)", "sub(%x, $k)", "$k == 2"));
  EXPECT_FALSE(fitsAten("aten.sub.Tensor(%x, %y)", "sub(%x, $k)"));
  EXPECT_FALSE(fitsAten("aten.clamp.default(%x, 0)", "clamp(%x, 0, $max)"));
  EXPECT_TRUE(fitsAten("aten.clamp.default(%x, 0)", "clamp(%x, 0, $max?)", "absent($max)"));
  EXPECT_TRUE(fitsAten("aten.clamp.default(%x, 1, 1.0)", "clamp(%x, $k, $k)"));
  EXPECT_FALSE(fitsAten("aten.clamp.default(%x, 1, 2)", "clamp(%x, $k, $k)"));
  EXPECT_TRUE(fitsAten("aten.cat.default([%y, %x])", "cat([_, %x])"));
  EXPECT_FALSE(fitsAten("aten.cat.default([%y, %x, %x])", "cat([_, %x])"));
}

TEST(Variables, AWrittenWeightIsNoConstant) {
  EXPECT_FALSE(fitsAten("aten.sub.Tensor(aten.add_.Tensor(%two, %x), %two)", "sub(%x, $k)"));
}

TEST(Commutativity, IsConditionalAndRetriedWhenAGuardFails) {
  EXPECT_TRUE(fitsAten("aten.add.Tensor(%y, aten.neg.default(%x))", "add(neg(%x), _)"));
  EXPECT_FALSE(fitsAten("aten.add.Tensor(%y, aten.neg.default(%x), alpha=2)", "add(neg(%x), _, alpha=2)"));
  EXPECT_FALSE(fitsAten("aten.sub.Tensor(%y, aten.neg.default(%x))", "sub(neg(%x), _)"));
  EXPECT_FALSE(fitsAten("aten.add_.Tensor(%y, aten.neg.default(%x))", "add_(neg(%x), _)"));
  EXPECT_TRUE(fitsAten("aten.mul.Tensor(%x, %tall)", "mul(%x, _)", "rank(%x) == 3"));
}

TEST(Structure, ResultPortsAreExact) {
  const std::string_view model =
      "graph(%x):\n %a, %b = Split(%x)\n %first = F(%a)\n %second = F(%b)\n return (%first, %second)";
  EXPECT_EQ(matched(model, "graph(%x):\n %p, %q = Split(%x)\n return (F(%q))"), "a second");
  EXPECT_EQ(matched(model, "Split\nF"), "a first");
  EXPECT_EQ(matched(model, "graph(%x):\n %p, %q, %r = Split(%x)\n return (F(%q))"), "");
}

TEST(Structure, TwoInputsMayBindOneValueButOneInputOnlyOne) {
  const std::string_view model =
      "graph(%x, %y):\n %same = Add(%x, %x)\n %differ = Add(%x, %y)\n return (%same, %differ)";
  EXPECT_EQ(matched(model, "graph(%a, %b): return (Add(%a, %b))"), "same; differ");
  EXPECT_EQ(matched(model, "graph(%a): return (Add(%a, %a))"), "same");
}

TEST(Structure, SiblingsAreFoundOnce) {
  const std::string_view model =
      "graph(%x, %y):\n %q = L(%x)\n %other = L(%y)\n %k = L(%x)\n %v = L(%x)\n return (%q, %k, %v)";
  EXPECT_EQ(matched(model, "graph(%x): return (L(%x), L(%x), L(%x))"), "q k v");
  EXPECT_EQ(matched(model, "graph(%x): return (L(%x), L(%x))"), "q k");
  EXPECT_EQ(matched(model, "graph(%x): return (L(%x), L(%x))", {.overlapping = true}), "q k; q v; k v");
}

TEST(Structure, AnAnnotationInAPatternIsATest) {
  const std::string_view model = "graph(%x: f32[2, 4], %y: f16[2, 4]):\n %a = F(%x)\n %b = F(%y)\n return (%a, %b)";
  EXPECT_EQ(matched(model, "graph(%x: f16[?, 4]): return (F(%x))"), "b");
}

TEST(Structure, ARestThatIsNamedTwiceMustAgree) {
  const std::string_view model = "graph(%x):\n %a = F(%x, n=1)\n %b = F(%a, n=2)\n %c = F(%b, n=2)\n return (%c)";
  EXPECT_EQ(matched(model, "graph(%x): return (F(F(%x, ...r), ...r))"), "b c");
}

constexpr std::string_view kTwoStages = "graph(%x: f32[2]):\n %a = A(%x)\n %b = B(%a)\n %c = C(%b)\n return (%c, %a)";

TEST(Fragments, AResultMayFeedAnother) {
  EXPECT_EQ(matched(kTwoStages, R"(pattern both(%x):
                                       %a = A(%x)
                                       return (%a, B(%a))
                                   graph(%x):
                                       %p, %q = both(%x)
                                       return (%p, %q))"),
            "a b");
}

TEST(Fragments, TheirGuardsHoldWhereTheyTookPart) {
  const std::string fragments = R"(pattern both(%x):
                                       %a = A(%x)
                                       return (%a, B(%a))
                                   where rank(%x) == 9
                                   pattern never(%x): return (Z(%x))
                                   where false
                                   graph(%x):
                                   )";
  EXPECT_EQ(matched(kTwoStages, fragments + "%p, %q = both(%x)\n return (C(%q))"), "");
  EXPECT_EQ(matched(kTwoStages, fragments + "return (C(never(%x) | B(%x)))"), "b c");
}

TEST(AnchorGraph, DescribesTheMatch) {
  const std::unique_ptr<Model> model =
      modelOf("graph(%in, const %w: f32[1]):\n %a = A(%in, %w)\n %b = B(%a, 3)\n return (%a, %b)");
  const AnchorGraph match =
      must(findMatches(*model, rulesOf("graph(%x):\n %mid = A(%x)\n return (B@last(%mid, $n))"))).matches.at(0);
  EXPECT_EQ(namesOf(match.inputs()), "in");
  EXPECT_EQ(namesOf(match.otherInputs()), "w");
  EXPECT_EQ(namesOf(match.outputs()), "b a");
  EXPECT_EQ(
      join(match.bindings(), " ", [](const auto& binding) { return cat(binding.first, '=', toText(binding.second)); }),
      "%x=%in %mid=%a $n=3");
  EXPECT_EQ(match.getNodeByTensorName("@last"), model->graph().lastNode());
  EXPECT_EQ(match.getNodeByTensorName("@mid"), model->graph().firstNode());
  EXPECT_EQ(match.getNodeByTensorName("a"), model->graph().firstNode());
  EXPECT_EQ(match.getNodeByTensorName("@nobody"), nullptr);
}

}  // namespace
}  // namespace graphmatch
