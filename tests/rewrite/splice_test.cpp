#include "base/text.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

/// The rules must leave the model alone, and say `why`.
void expectRefused(std::string_view model, std::string_view rules, const std::string& why) {
  EXPECT_EQ(rewritten(model, rules), bodyOf(modelOf(model)->graph()));
  EXPECT_THAT(explained(model, rules), HasSubstr(why));
}

constexpr std::string_view kFuseSiblings = R"(
  graph(%x, %y): return (A(%x), B(%x, %y))
  replace:
      %a, %b = AB(%x, %y)
      return (%a, %b))";

TEST(Splice, MovesEarlyUsersBehindTheReplacement) {
  EXPECT_EQ(
      rewritten("graph(%x):\n %a = A(%x)\n %u = U(%a)\n %v = V(%u)\n %y = Y(%x)\n %b = B(%x, %y)\n return (%v, %b)",
                kFuseSiblings),
      "%y = Y(%x); %a, %b = AB(%x, %y); %u = U(%a); %v = V(%u); return (%v, %b)");
}

TEST(Splice, RefusesACycleAndPrintsIt) {
  expectRefused("graph(%x):\n %a = A(%x)\n %u = U(%a)\n %y = Y(%u)\n %b = B(%x, %y)\n return (%b)", kFuseSiblings,
                "it would make a cycle: 'a' -> 'u' -> 'y' -> 'b'");
}

TEST(Splice, MovesNothingThatHasSideEffects) {
  expectRefused("graph(%x):\n %a = A(%x)\n Assert(%a)\n %y = Y(%x)\n %b = B(%x, %y)\n return (%b)", kFuseSiblings,
                "it would have to move 'Assert'");
}

TEST(Splice, ReplacesAllOutputsAtOnce) {
  EXPECT_EQ(rewritten("graph(%x):\n %a = A(%x)\n %b = B(%x)\n %y = Sub(%a, %b)\n return (%y)",
                      "graph(%x):\n %b = B(%x)\n return (A(%x), %b)\nreplace: return (%b, C(%x))"),
            "%b_1 = B(%x); %b = C(%x); %y = Sub(%b_1, %b); return (%y)");
}

TEST(Splice, AnInnerValueMayBeUsedOutsideOnlyWithKeep) {
  const std::string_view model = "graph(%x):\n %a = A(%x)\n %b = B(%a)\n %c = C(%a)\n return (%b, %c)";
  expectRefused(model, "graph(%x): return (B(A(%x)))\nreplace: return (AB(%x))",
                "'a' is also used outside the match, by 'c'");
  EXPECT_EQ(rewritten(model, "graph(%x):\n keep %a = A(%x)\n return ({B, C}(%a))\nreplace: return (F(%x))"),
            "%b = F(%x); %c = F(%x); return (%b, %c)");
}

TEST(Splice, ErasesOnlyWhatItOrphaned) {
  EXPECT_EQ(
      rewritten(R"(graph(%x, %y):
                             %dead = aten.neg.default(%x)
                             %pure = aten.neg.default(%x)
                             %drawn = aten.rand_like.default(%x)
                             %c = aten.where.self(%pure, %drawn, %y)
                             return (%c))",
                "graph(%y): return (where(_, _, %y))\nreplace: return (clone(%y))"),
      "%dead = aten.neg.default(%x); %drawn = aten.rand_like.default(%x); %c = aten.clone.default(%y); return (%c)");
}

TEST(Splice, GraphOutputsKeepTheirNames) {
  const std::string_view drop = "graph(%x): return ({Dropout, Identity}(%x))\nreplace: return (%x)";
  EXPECT_EQ(rewritten("dialect onnx(17)\ngraph(%x):\n %r = Relu(%x)\n %out = Dropout(%r)\n return (%out)", drop),
            "%out = Relu(%x); return (%out)");
  EXPECT_EQ(rewritten("dialect onnx(17)\ngraph(%x):\n %out = Dropout(%x)\n return (%out)", drop),
            "%out = Identity(%x); return (%out)");
  EXPECT_EQ(rewritten("dialect onnx(17)\ngraph(%x):\n %r = Relu(%x)\n %out = Dropout(%r)\n return (%r, %out)", drop),
            "%r = Relu(%x); %out = Identity(%r); return (%r, %out)");
  expectRefused("dialect tnn\ngraph(%x):\n %out = Dropout(%x)\n return (%out)", drop, "'out' must keep its name");
}

TEST(Splice, RefusesAnotherType) {
  expectRefused("graph(%x: f32[2, 3]):\n %y: f32[3, 2] = aten.t.default(%x)\n return (%y)",
                "graph(%x): return (t(%x))\nreplace: return (alias(%x))",
                "gives f32[2, 3] where the match gives f32[3, 2]");
}

// Writes and views.

constexpr std::string_view kFuseAddRelu = "graph(%x, %y): return (relu(add(%x, %y)))\nreplace: return (acme.f(%x, %y))";
constexpr std::string_view kDropCopies = "graph(%x): return ({clone, alias}(%x))\nreplace: return (%x)";

TEST(Writes, InPlaceOperatorsMatchWhereNobodySeesTheWrite) {
  const auto block = [](std::string_view target) {
    return cat("graph(%x):\n %n = aten.neg.default(%x)\n %a = aten.add_.Tensor(", target,
               ", %x)\n %r = aten.relu_.default(%a)\n return (%r)");
  };
  EXPECT_EQ(rewritten(block("%n"), kFuseAddRelu),
            "%n = aten.neg.default(%x); %r = acme.f.default(%n, %x); return (%r)");
  expectRefused(block("%x"), kFuseAddRelu, "writes to storage that something else can see");
}

TEST(Writes, AnInPlaceOperatorOfAnotherMeaningDoesNotMatch) {
  EXPECT_EQ(matched("graph(%x): return (aten.gt_.Scalar(aten.neg.default(%x), 0))", "graph(%x): return (gt(%x, 0))"),
            "");
}

TEST(Writes, NoReadCrossesAWriteThroughAView) {
  expectRefused(R"(graph(%x, %y):
                       %view = aten.t.default(%x)
                       %a = aten.add.Tensor(%x, %y)
                       %w = aten.mul_.Tensor(%view, 2)
                       %r = aten.relu.default(%a)
                       return (%r))",
                kFuseAddRelu, "'w' writes to the storage of 'x' in the middle of the match");
}

TEST(Writes, AKeptValueMustNotChangeBeforeTheMatchReadsIt) {
  expectRefused(
      "graph(%x):\n %n = aten.neg.default(%x)\n %w = aten.relu_.default(%n)\n %y = aten.neg.default(%n)\n return (%y)",
      "rule r keep\ngraph(%x): return (neg(neg(%x)))\nreplace: return (clone(%x))", "'w' writes to the storage of 'n'");
}

TEST(Writes, AKeptWriterHasOverwrittenItsOperand) {
  expectRefused(
      "graph(%x):\n %e = aten.exp.default(%x)\n %n = aten.neg_.default(%e)\n %y = aten.neg.default(%n)\n return (%y, "
      "%n)",
      "rule r keep\ngraph(%x): return (neg(neg(%x)))\nreplace: return (clone(%x))", "'n' writes to the storage of 'e'");
}

TEST(Writes, ACopyStaysIfEitherSideIsWrittenLater) {
  for (const char* target : {"%x", "%c"}) {
    expectRefused(cat("graph(%x):\n %c = aten.clone.default(%x)\n %w = aten.relu_.default(", target,
                      ")\n return (aten.add.Tensor(%x, %c))"),
                  kDropCopies, "'w' writes to it later");
  }
}

TEST(Writes, AViewStaysIfItsShapeIsChangedInPlace) {
  expectRefused(
      "graph(%x):\n %v = aten.alias.default(%x)\n %w = aten.t_.default(%v)\n return (aten.add.Tensor(%x, %w))",
      kDropCopies, "'w' writes to it later");
}

TEST(Writes, OutputsDoNotComeToShareStorage) {
  expectRefused("graph(%x): return (aten.clone.default(%x))", kDropCopies,
                "a graph output would share storage with 'x'");
  expectRefused("graph(%x):\n %a = aten.neg.default(%x)\n %b = aten.neg.default(%x)\n return (%a, %b)",
                "graph(%x): return (neg(%x), neg(%x))\nreplace:\n %n = neg(%x)\n return (%n, %n)",
                "a graph output would share storage");
}

TEST(Writes, ANestedGraphKeepsReturningAViewOfItsInput) {
  const std::unique_ptr<Model> model = modelOf(R"(
    graph(%x):
        %v = higher_order.wrap_with_set_grad_enabled(false, @inner, %x)
        %w = aten.relu_.default(%v)
        return (%x)
    subgraph inner(%x): return (aten.alias.default(%x)))");
  EXPECT_EQ(
      applyVerified(*model, rulesOf("graph(%x): return (alias(%x))\nreplace: return (clone(%x))")).rules[0].refused,
      1U);
}

TEST(Writes, AnUndeclaredCustomOperatorMayWrite) {
  const std::string_view model =
      "graph(%x):\n %a = aten.add.Tensor(%x, 1)\n %u = acme.g.default(%x)\n return (aten.relu.default(%a), %u)";
  expectRefused(model, kFuseAddRelu, "'u' writes to the storage of 'x'");
  EXPECT_THAT(rewritten(model, cat("op acme.g(Tensor x) -> Tensor\n", kFuseAddRelu)),
              HasSubstr("acme.f.default(%x, 1)"));
}

// Nested graphs.

TEST(NestedGraphs, NewWeightsAreHoistedAndOldOnesDropped) {
  const std::unique_ptr<Model> model = modelOf(R"(
    graph(%p, %x, const %k: f32[2] = [2, 4]):
        %y = higher_order.cond(%p, @yes, @no, [%x, %k])
        return (%y)
    subgraph yes(%x, %k): return (aten.div.Tensor(%x, %k))
    subgraph no(%x, %k): return (aten.neg.default(%x)))");
  applyVerified(*model,
                rulesOf("graph(%x): return (div(%x, $k))\nreplace:\n $inverse = 1 / $k\n return (mul(%x, $inverse))"));
  EXPECT_EQ(toText(model->graph()), R"(graph(%p, %x, const %p_inverse: f32[2] = [0.5, 0.25]):
    %y = higher_order.cond(%p, @yes, @no, [%x, %p_inverse])
    return (%y)

subgraph yes(%x, const %p_inverse: f32[2] = [0.5, 0.25]):
    %v = aten.mul.Tensor(%x, %p_inverse)  # by rules
    return (%v)

subgraph no(%x, const %p_inverse: f32[2] = [0.5, 0.25]):
    %v = aten.neg.default(%x)
    return (%v)
)");
}

TEST(NestedGraphs, AMatchStaysInOneGraph) {
  EXPECT_EQ(matched(R"(dialect onnx(17)
                       graph(%p, %x):
                           %n = Neg(%x)
                           return (If(%p, then_branch=@yes, captures %n))
                       subgraph yes(%n):
                           %a = Neg(%n)
                           %b = Neg(%a)
                           return (%b))",
                    "Neg\nNeg"),
            "a b");
}

}  // namespace
}  // namespace graphmatch
