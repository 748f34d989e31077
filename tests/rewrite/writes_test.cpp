// What a rewrite may do around views and writes in place.
#include "base/text.h"
#include "rewrite/refusals.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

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

}  // namespace
}  // namespace graphmatch
