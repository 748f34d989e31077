#include <cmath>

#include "base/text.h"
#include "graphmatch/run/run.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

std::unique_ptr<Model> chainWith(std::string_view middle) {
  return modelOf(
      cat("dialect onnx(17)\ngraph(%x: f32[8]):\n %a = Neg(%x)\n %b = ", middle, "\n %y = Tanh(%b)\n return (%y)"));
}

TEST(ComparingRuns, NamesTheFirstValueThatDiffers) {
  EXPECT_TRUE(must(compareRuns(*chainWith("Abs(%a)"), *chainWith("Max(%a, %x)"))).agrees());
  const RunComparison comparison = must(compareRuns(*chainWith("Abs(%a)"), *chainWith("Relu(%a)")));
  EXPECT_FALSE(comparison.agrees());
  EXPECT_GT(comparison.outputs.at(0).largestError, 0.1);
  EXPECT_EQ(comparison.firstDifference.value_or(RunComparison::Output()).name, "b");
}

TEST(ComparingRuns, AnotherShapeOrANanIsADifference) {
  for (const char* middle : {"Concat(%a, %a, axis=0)", "Sqrt(%a)"}) {
    const RunComparison comparison = must(compareRuns(*chainWith("Abs(%a)"), *chainWith(middle)));
    EXPECT_FALSE(comparison.agrees()) << middle;
    EXPECT_TRUE(std::isinf(comparison.outputs.at(0).largestError)) << middle;
  }
}

/// The outputs `a` and `b` in some `order`, as the two operators give them.
std::unique_ptr<Model> twoOutputs(std::string_view dialect, std::string_view ofA, std::string_view ofB,
                                  std::string_view order) {
  return modelOf(cat("dialect ", dialect, "\ngraph(%x: f32[8]):\n %a = ", ofA, "(%x)\n %b = ", ofB, "(%x)\n return (",
                     order, ")"));
}

TEST(ComparingRuns, OutputsArePairedAsCallersFindThem) {
  const auto agrees = [](std::string_view dialect, std::string_view neg, std::string_view abs, bool swapsNames) {
    const auto second = swapsNames ? twoOutputs(dialect, abs, neg, "%b, %a") : twoOutputs(dialect, neg, abs, "%b, %a");
    return must(compareRuns(*twoOutputs(dialect, neg, abs, "%a, %b"), *second)).agrees();
  };
  EXPECT_TRUE(agrees("tensorflow", "Neg", "Abs", /*swapsNames=*/false));
  EXPECT_FALSE(agrees("tensorflow", "Neg", "Abs", /*swapsNames=*/true));
  EXPECT_FALSE(agrees("aten", "aten.neg", "aten.abs", /*swapsNames=*/false));
  EXPECT_TRUE(agrees("aten", "aten.neg", "aten.abs", /*swapsNames=*/true));
  EXPECT_FALSE(agrees("onnx(17)", "Neg", "Abs", /*swapsNames=*/false));
  EXPECT_FALSE(agrees("onnx(17)", "Neg", "Abs", /*swapsNames=*/true));
}

TEST(ComparingRuns, SignaturesSayWhichOutputsArePaired) {
  const auto first = twoOutputs("tensorflow", "Neg", "Abs", "%a, %b");
  const auto second = first->clone();
  first->info().portNames = {{"p", "a"}, {"q", "b"}};
  second->info().portNames = {{"p", "b"}, {"q", "a"}};
  EXPECT_FALSE(must(compareRuns(*first, *second)).agrees());
}

}  // namespace
}  // namespace graphmatch
