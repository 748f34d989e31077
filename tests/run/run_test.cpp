#include "graphmatch/run/run.h"

#include <cmath>

#include "base/text.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

NamedTensor floats(std::string name, std::vector<int64_t> dims, const std::vector<double>& numbers) {
  return {std::move(name), must(Tensor::fromDoubles(DType::F32, std::move(dims), numbers))};
}

NamedTensor integers(std::string name, std::vector<int64_t> dims, const std::vector<int64_t>& numbers) {
  return {std::move(name), must(Tensor::fromInts(DType::I64, std::move(dims), numbers))};
}

absl::StatusOr<RunResult> runWith(std::string_view model, std::vector<NamedTensor> inputs = {},
                                  RunOptions options = {}) {
  options.inputs = std::move(inputs);
  return runModel(*modelOf(model), options);
}

std::vector<double> numbersOf(const RunResult& result, size_t output = 0) {
  return must(result.outputs.at(output).tensor.toDoubles());
}

constexpr std::string_view kAffine = R"(dialect onnx(17)
  graph(%x: f32["n", 2], const %w: f32[2, 2] = [1, 2, 3, 4], const %b: f32[2] = [10, -10]):
      %product = MatMul(%x, %w)
      %sum = Add(%product, %b)
      %y = Relu(%sum)
      return (%y))";

TEST(Running, ComputesTheOutputs) {
  const RunResult result = must(runWith(kAffine, {floats("x", {2, 2}, {1, 0, 1, 3})}));
  EXPECT_EQ(result.outputs.at(0).name, "y");
  EXPECT_EQ(result.outputs.at(0).tensor.type().toString(), "f32[2, 2]");
  EXPECT_THAT(numbersOf(result), ElementsAre(11, 0, 20, 4));
  EXPECT_THAT(result.randomInputs, ElementsAre());
}

TEST(Running, GivesTheLossButNoGradient) {
  const RunResult result = must(runWith(R"(dialect aten
graph(%x: f32[2]):
    %loss = aten.sum.default(%x)
    %slope = aten.ones_like.default(%x)
    return (loss_output=%loss, "gradient_to_user_input:x"=%slope))",
                                        {floats("x", {2}, {1, 2})}));
  ASSERT_EQ(result.outputs.size(), 1U);
  EXPECT_THAT(numbersOf(result), ElementsAre(3));
}

TEST(Running, GivesInnerValuesInTheOrderAsked) {
  RunOptions options;
  options.outputs = {"sum", "product"};
  const RunResult result = must(runWith(kAffine, {floats("arr_0", {1, 2}, {1, 0})}, options));
  EXPECT_THAT(numbersOf(result, 0), ElementsAre(11, -8));
  EXPECT_THAT(numbersOf(result, 1), ElementsAre(1, 2));
  options.outputs = {"summ"};
  EXPECT_ERROR(runWith(kAffine, {}, options), "'summ'");
}

TEST(Running, RandomInputsFollowTheSeedAndTheSizes) {
  RunOptions options;
  options.dims = {{"n", 7}};
  const RunResult first = must(runWith(kAffine, {}, options));
  EXPECT_THAT(first.randomInputs, ElementsAre("x"));
  EXPECT_THAT(first.outputs.at(0).tensor.dims, ElementsAre(7, 2));
  EXPECT_EQ(numbersOf(must(runWith(kAffine, {}, options))), numbersOf(first));
  options.seed = 1;
  EXPECT_NE(numbersOf(must(runWith(kAffine, {}, options))), numbersOf(first));
  options.dims = {{"m", 7}};
  EXPECT_ERROR(runWith(kAffine, {}, options), "'m'");
}

TEST(Running, NamesAnInputThatIsMissingOrMisshapen) {
  RunOptions strict;
  strict.fillsInputs = false;
  EXPECT_ERROR(runWith(kAffine, {}, strict), "'x'");
  EXPECT_ERROR(runWith(kAffine, {floats("x", {1, 3}, {1, 2, 3})}), R"('x' is f32["n", 2], and cannot take f32[1, 3])");
  EXPECT_ERROR(runWith(kAffine, {floats("x", {2}, {1, 2})}), "cannot take f32[2]");
  EXPECT_ERROR(runWith(kAffine, {integers("x", {1, 2}, {1, 2})}), "the dtypes differ");
  EXPECT_ERROR(runWith(kAffine, {floats("z", {1, 2}, {1, 2})}), "no input 'z'; it has 'x'");
  EXPECT_ERROR(runWith(kAffine, {floats("b", {2}, {1, 2})}), "'b' is a weight");
  EXPECT_ERROR(runWith(kAffine, {floats("x", {1, 2}, {1, 2}), floats("arr_0", {1, 2}, {1, 2})}), "given twice");
}

TEST(Running, IntegersAreExactAndFloatsRoundAtEachResult) {
  constexpr int64_t kOdd = (int64_t{1} << 62) + 1;
  const RunResult exact = must(runWith(R"(dialect onnx(17)
    graph(%a: i64[1], %b: i64[1]): return (Sub(%a, %b)))",
                                       {integers("a", {1}, {kOdd}), integers("b", {1}, {2})}));
  EXPECT_THAT(must(exact.outputs.at(0).tensor.toInts()), ElementsAre(kOdd - 2));
  EXPECT_THAT(numbersOf(must(runWith(R"(dialect onnx(17)
    graph(const %a: f16[1] = [1], const %b: f16[1] = [4096]): return (Sub(Add(%a, %b), %b)))"))),
              ElementsAre(0));
}

TEST(Running, AWriteShowsThroughAViewButNotInTheModel) {
  const std::unique_ptr<Model> model = modelOf(R"(dialect aten
    graph(const %state: f32[2, 2] = [1, 2, 3, 4]):
        %column = aten.select.int(%state, 1, 0)
        %written = aten.mul_.Tensor(%column, 10)
        return (aten.clone(%state)))");
  EXPECT_THAT(numbersOf(must(runModel(*model))), ElementsAre(10, 2, 30, 4));
  EXPECT_THAT(numbersOf(must(runModel(*model))), ElementsAre(10, 2, 30, 4));
}

TEST(Running, WhatItDoesNotKnowIsAnErrorThatNamesIt) {
  const auto statusOf = [](std::string_view dialect, std::string_view call) {
    return runWith(cat("dialect ", dialect, "\ngraph(%x: f32[2]):\n %y = ", call, "\n return (%y)")).status();
  };
  for (const auto& [status, part] : {std::pair(statusOf("onnx(17)", "acme.Frob(%x)"), "Frob"),
                                     std::pair(statusOf("onnx(17)", "Relu(%x, leak=2)"), "leak"),
                                     std::pair(statusOf("onnx(17)", "Cast(%x, to=14)"), "c64"),
                                     std::pair(statusOf("aten", "aten.rand_like(%x)"), "rand_like")}) {
    EXPECT_TRUE(absl::IsUnimplemented(status)) << status;
    EXPECT_THAT(errorOf(status), testing::AllOf(HasSubstr(part), HasSubstr("'y'")));
  }
}

TEST(Running, FaultsOfTheDataNameTheNode) {
  const auto runOf = [](std::string_view dialect, std::string_view call) {
    return runWith(cat("dialect ", dialect, "\ngraph(const %x: i64[2] = [4, 5], const %k: i64[2] = [2, 0]):\n %y = ",
                       call, "\n return (%y)"));
  };
  EXPECT_ERROR(runOf("onnx(17)", "Gather(%x, %k)"), "Gather 'y': the index 2 is out of range");
  EXPECT_ERROR(runOf("aten", "aten.index_select(%x, 0, %k)"), "'y': the index 2 is out of range");
  for (const char* call : {"Div(%x, %k)", "Mod(%x, %k)"}) EXPECT_ERROR(runOf("onnx(17)", call), "by zero");
  EXPECT_ERROR(runOf("aten", "aten.floor_divide(%x, %k)"), "by zero");
}

TEST(Running, ALoopThatNeverEndsIsStopped) {
  RunOptions options;
  options.limits.iterations = 50;
  const auto loopWhile = [&](std::string_view condition) {
    return runWith(cat(R"(dialect onnx(17)
      graph(%x: f32[1], const %go: bool[] = [true]):
          %y = Loop(none, %go, %x, body=@body)
          return (%y)
      subgraph body(%i: i64[], %going: bool[], %v: f32[1]):
          return ()",
                       condition, ", Neg(%v))"),
                   {}, options)
        .status();
  };
  EXPECT_ERROR(loopWhile("Identity(%going)"), "Loop 'y': the loop never ends");
  EXPECT_ERROR(loopWhile("Equal(%i, %i)"), "--max-iterations");
  EXPECT_TRUE(absl::IsResourceExhausted(loopWhile("Equal(%i, %i)")));
}

TEST(Running, LimitsAreCheckedBeforeTheWork) {
  const absl::Status huge = runWith(R"(dialect aten
    graph(): return (aten.ones([1000000, 1000000])))")
                                .status();
  EXPECT_TRUE(absl::IsResourceExhausted(huge)) << huge;
  EXPECT_THAT(errorOf(huge), HasSubstr("memory"));

  RunOptions options;
  options.limits.steps = 1'000'000;
  EXPECT_ERROR(runWith("dialect aten\ngraph(%x: f32[128, 128]): return (aten.mm(%x, %x))", {}, options), "steps");
}

/// The error of a model whose first call would fail if it ran. So any other error has come before the run.
std::string refusalBeforeRunning(std::string_view input, std::string_view statements, const RunOptions& options) {
  return errorOf(
      runWith(cat("dialect onnx(17)\ngraph(%x: ", input, ", const %zero: i64[] = [0]):\n%fault = Div(%zero, %zero)\n",
                  statements, "\nreturn (%fault, %y)"),
              {}, options));
}

TEST(Running, WhatTheTypesShowIsRefusedBeforeAnyCallRuns) {
  RunOptions options;
  options.dims = {{"n", 512}};
  const auto refusalOf = [&](std::string_view statements) {
    return refusalBeforeRunning(R"(f32["n", "n"])", statements, options);
  };

  // Each product takes 134 million steps.
  options.limits.steps = 300'000'000;
  EXPECT_THAT(refusalOf("%y = MatMul(MatMul(%x, %x), %x)"), HasSubstr("divided by zero"));
  EXPECT_THAT(refusalOf("%y = MatMul(MatMul(MatMul(%x, %x), %x), %x)"),
              HasSubstr("MatMul 'y': the run needs more than"));

  // Each tensor takes 2 MB, and a view takes nothing.
  options.limits.bytes = 7 << 20;
  EXPECT_THAT(refusalOf("%y = Add(Sin(%x), Transpose(Transpose(%x)))"), HasSubstr("divided by zero"));
  EXPECT_THAT(refusalOf("%y = Sum(Sin(%x), Cos(%x), Tan(%x))"), HasSubstr("its limit is 7 MB"));

  options.dims.clear();
  options.limits = {.steps = 200'000'000};
  EXPECT_THAT(refusalBeforeRunning("f32[512, 16, 8, 8]", "%y = Conv(%x, %x)", options),
              HasSubstr("Conv 'y': the run needs more than"));
  options.limits = {.steps = 400'000'000};
  EXPECT_THAT(refusalBeforeRunning("f32[512, 16, 8, 8]", "%y = Add(Conv(%x, %x), Conv(%x, %x))", options),
              HasSubstr("the run needs more than"));
}

TEST(Running, AValueIsDroppedAfterItsLastUse) {
  std::string chain = "dialect onnx(17)\ngraph(%0: f32[1000]):\n";
  for (int i = 0; i < 100; ++i) append(chain, '%', i + 1, " = Neg(%", i, ")\n");
  RunOptions options;
  options.limits.bytes = 5 * 8000;
  EXPECT_OK(runWith(chain + "return (%100)", {}, options));
}

TEST(Statistics, LeaveOutNan) {
  const Statistics statistics = must(statisticsOf(floats("x", {3}, {1, std::nan(""), 4}).tensor));
  EXPECT_EQ(std::tuple(statistics.min, statistics.max, statistics.mean, statistics.nanCount), std::tuple(1, 4, 2.5, 1));
}

}  // namespace
}  // namespace graphmatch
