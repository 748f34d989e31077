// Quantisation in rules, and what the interpreter asks of a new call.
#include "frameworks/tflite/support.h"
#include "graphmatch/subgraph/region.h"

namespace graphmatch::tflite {
namespace {

using testing::HasSubstr;

constexpr std::string_view kHalves = "i8[2]{scale=0.5, zero_point=-3}";
constexpr std::string_view kTenths = "i8[2]{scale=0.1, zero_point=0}";

std::string rule(std::string_view pattern, std::string_view replacement, std::string_view guard = "true") {
  return cat("graph(%x):\n return (", pattern, ")\nwhere ", guard, "\nreplace:\n", join(split(replacement, ';'), "\n"));
}

/// A RELU to the type `between`, and an ABS of that.
std::string quantisedChain(std::string_view between) {
  return program("tflite", cat("%x: ", kHalves),
                 cat("%r: ", between, " = RELU(%x); %y: ", kHalves, " = ABS(%r); return (%y)"));
}

TEST(TfliteRules, AQuantisedTypeReadsBackAsItIsPrinted) {
  for (const std::string_view type :
       {kTenths, std::string_view("i8[2, 5]{scale=[0.5, 3e-05], zero_point=[0, 1], axis=0}"),
        std::string_view("i8[64]{axis=0}")}) {
    EXPECT_EQ(modelOf(program("tflite", cat("%x: ", type), "return (%x)"))->graph().inputs()[0]->type().toString(),
              type);
  }
}

TEST(TfliteRules, AWrongQuantisationIsAnError) {
  const auto errorFor = [](std::string_view type) {
    return loadModel(Bytes(program("tflite", cat("%x: ", type), "return (%x)")), "m.txt");
  };
  EXPECT_ERROR(errorFor("i8[2]{scale=0}"), "a scale must be a positive number");
  EXPECT_ERROR(errorFor("i8[2]{scale=1, zero_point=128}"), "a zero point of i8 cannot be 128");
  EXPECT_ERROR(errorFor("i8[2]{scale=[1, 2]}"), "2 scales need an axis=");
  EXPECT_ERROR(errorFor("i8[3]{scale=[1, 2], axis=0}"), "2 scales do not fit axis 0 of i8[3]");
  EXPECT_ERROR(errorFor("f32[2]{scale=1}"), "only integers can be quantised");
  EXPECT_ERROR(errorFor("i8[2]{zero_point=1}"), "needs a scale=");
  EXPECT_ERROR(errorFor("i8[2]{scales=1}"), "expected scale=, zero_point= or axis=, found 'scales'");
}

TEST(TfliteRules, GuardsReadAQuantisation) {
  const std::string model = program("tflite", cat("%x: ", kTenths, ", %w: i8[3, 2]{scale=[0.5, 2], axis=1}"),
                                    "%y = MUL(%x, %w); return (%y)");
  const auto holds = [&](std::string_view guard) {
    return !matched(model, cat("graph(%x, %w):\n return (MUL(%x, %w))\nwhere rank(%x) == 1, ", guard)).empty();
  };
  EXPECT_TRUE(holds("is_quantised(%x), scale_of(%x) == 0.1, zero_point_of(%x) == 0, absent(quantised_axis(%x))"));
  EXPECT_TRUE(holds("scale_of(%w) == [0.5, 2], all(zero_point_of(%w) == 0), quantised_axis(%w) == 1"));
  EXPECT_FALSE(holds("quantised_alike(%x, %w)"));
  EXPECT_FALSE(holds("scale_of(%x) > 0.2"));
  EXPECT_EQ(matched(model, "graph(%x: i8[*]{scale=0.1}, %w):\n return (MUL(%x, %w))"), "y");
  EXPECT_EQ(matched(model, "graph(%x: i8[*]{scale=0.2}, %w):\n return (MUL(%x, %w))"), "");
}

TEST(TfliteRules, AResultKeepsItsQuantisation) {
  const std::string model = quantisedChain(kTenths);
  EXPECT_THAT(explained(model, rule("RELU(%x)", "return (%x)")),
              HasSubstr(cat("gives ", kHalves, " where the match gives ", kTenths)));
  EXPECT_THAT(explained(model, rule("RELU(%x)", "return (RESHAPE(%x, [2]))")), HasSubstr("where the match gives"));
  EXPECT_THAT(explained(model, rule("RELU(%x)", "%t: like(%x) = TANH(%x); return (%t)")),
              HasSubstr("where the match gives"));
  const std::unique_ptr<Model> edited = modelOf(model);
  applyVerified(*edited, rulesOf(rule("RELU(%x)", "return (RELU6(%x))", "is_quantised(%x)")));
  EXPECT_THAT(textOf(*edited), HasSubstr(cat("%r: ", kTenths, " = RELU6(%x)")));
}

TEST(TfliteRules, AnInnerValueNeedsItsQuantisationStated) {
  const std::string model = quantisedChain(kTenths);
  EXPECT_THAT(explained(model, rule("RELU(%x)", "return (RELU(ABS(%x)))", "is_quantised(%x)")),
              HasSubstr("ABS needs the quantisation of"));
  EXPECT_THAT(explained(quantisedChain(kHalves), rule("RELU(%x)", "return (MAXIMUM(%x, 0))", "is_quantised(%x)")),
              HasSubstr("MAXIMUM needs the quantisation of"));
  const std::unique_ptr<Model> edited = modelOf(model);
  applyVerified(*edited,
                rulesOf(rule("RELU(%x)", "%t: like(%x){scale=2 * scale_of(%x)} = ABS(%x); return (RELU(%t))")));
  edited->info().format = Format::Tflite;
  EXPECT_THAT(textOf(*reloaded(*edited)), HasSubstr("%t: i8[2]{scale=1, zero_point=0} = ABS(%x)"));
}

TEST(TfliteRules, ARuleForFloatsDropsNoQuantisedValue) {
  const std::string model = quantisedChain(kTenths);
  EXPECT_THAT(explained(model, rule("ABS(RELU(%x))", "return (RELU(%x))")),
              HasSubstr("it would drop the quantised value 'r'"));
  EXPECT_EQ(rewritten(model, rule("ABS(RELU(%x))", "return (RELU(%x))", "is_quantised(%x)")),
            "%y = RELU(%x); return (%y)");
  const std::string custom = cat("op AcmeRamp(Tensor x) -> Tensor\n", rule("ABS(RELU(%x))", "return (AcmeRamp(%x))"));
  EXPECT_EQ(rewritten(model, custom), "%y = AcmeRamp(%x); return (%y)");
}

TEST(TfliteRules, ARuleForFloatsBringsNoOperatorToQuantisedValues) {
  const std::string model = quantisedChain(kTenths);
  EXPECT_THAT(explained(model, rule("ABS(%x)", "return (SQUARE(%x))")),
              HasSubstr("it would call SQUARE on quantised values"));
}

TEST(TfliteRules, AKernelThatCopiesIntegersCannotRescale) {
  const auto reasonFor = [](std::string_view replacement) {
    return explained(quantisedChain(kTenths), rule("RELU(%x)", replacement, "is_quantised(%x)"));
  };
  EXPECT_THAT(reasonFor("return (MAXIMUM(%x, %x))"), HasSubstr("where the match gives"));
  EXPECT_THAT(reasonFor("%t: like(%x){scale=2} = ABS(%x); return (MINIMUM(%x, %t))"),
              HasSubstr("must be quantised alike"));
}

TEST(TfliteRules, ASumCommutesWhateverItsActivation) {
  const std::string model = program("tflite", "%x: f32[2]",
                                    R"(%s = SIN(%x); %y = ADD(%x, %s, fused_activation_function="RELU"); return (%y))");
  EXPECT_EQ(matched(model, "graph(%x):\n return (ADD(SIN(%x), %x, ...))"), "s y");
}

TEST(TfliteRules, ACompositeIsNotCalledWithoutItsBody) {
  const std::unique_ptr<Model> model = fixture("dynamic");
  must(mergeRegions(must(findPatternRegions(*model, rulesOf("SIN"))), "Wave"));
  EXPECT_THAT(explained(textOf(*model), rule("Wave(%x)", "return (Wave(NEG(%x)))")),
              HasSubstr("would lack the composite's body"));
}

TEST(TfliteRules, AQuantisedConstantIsNoNumber) {
  const std::string model = program("tflite", cat("%x: ", kHalves, ", const %k: i8[]{scale=4} = [1]"),
                                    cat("%m: ", kHalves, " = MUL(%x, %k); %y = ABS(%m); return (%y)"));
  EXPECT_EQ(matched(model, "graph(%x):\n return (MUL(%x, 1))"), "");
  EXPECT_TRUE(leaves("algebra", model));
}

TEST(TfliteRules, ActivationsFuseIntoFloatOperatorsThatNothingElseReads) {
  const std::string model =
      program("tflite", "%x: f32[2]", "%s: f32[2] = ADD(%x, %x); %y: f32[2] = RELU6(%s); return (%y)");
  EXPECT_EQ(after("tflite", model), R"(%y = ADD(%x, %x, fused_activation_function="RELU6"); return (%y))");
  EXPECT_THAT(after("tflite", with(model, "%x, %x", R"(%x, %x, fused_activation_function="RELU")")),
              HasSubstr(R"("RELU6"); return)"));
  EXPECT_TRUE(leaves("tflite", with(model, "%x, %x", R"(%x, %x, fused_activation_function="RELU_N1_TO_1")")));
  EXPECT_TRUE(leaves("tflite", with(model, "return (%y)", "return (%y, %s)")));
  EXPECT_TRUE(leaves("tflite", with(model, "ADD", "CONCATENATION")));
  EXPECT_TRUE(leaves("tflite", with(model, "%s: f32[2]", cat("%s: ", kTenths))));
}

TEST(TfliteRules, AClampBecomesAnActivation) {
  const std::string model = program("tflite", "%x: f32[2], const %zero: f32[] = [0], const %six: f32[] = [6]",
                                    "%m: f32[2] = MAXIMUM(%zero, %x); %y: f32[2] = MINIMUM(%m, %six); return (%y)");
  EXPECT_EQ(after("tflite", model), "%y = RELU6(%x); return (%y)");
  EXPECT_TRUE(leaves("tflite", with(model, "[0]", "[1]")));
}

TEST(TfliteRules, RefusesWhatTheInterpreterWouldGetWrong) {
  const std::string model = program("tflite", "%x: f32[1, 2, 2, 1]", "%y: f32[1, 2, 2, 1] = SIN(%x); return (%y)");
  const auto reasonFor = [&](std::string_view call) {
    return explained(model, rule("SIN(%x)", cat("return (", call, ')')));
  };
  EXPECT_THAT(reasonFor(R"(ADD(%x, %x, fused_activation_function="TANH"))"), HasSubstr("does not apply TANH there"));
  EXPECT_THAT(reasonFor(R"(ADD(%x, %x, fused_activation_function="relu"))"), HasSubstr("is one of NONE, RELU,"));
  EXPECT_THAT(reasonFor("CONV_2D(%x, tensor(f32[1, 1, 1, 1], 2))"), HasSubstr("needs its bias"));
  EXPECT_THAT(reasonFor("CONV_2D(%x, tensor(i8[1, 1, 1, 1], 2), [0.0])"), HasSubstr("needs the quantisation of"));
  EXPECT_THAT(explained(model, rule("SIN(%x)", "%n: like(%x, i32) = CAST(%x); return (CAST(RELU(%n)))")),
              HasSubstr("the interpreter has no kernel of it for i32"));
  EXPECT_THAT(reasonFor("RESHAPE(%x, [3, -1])"), HasSubstr("the sizes 4 and 3 differ"));
  EXPECT_THAT(reasonFor("SIN(AcmeOp(%x))"), HasSubstr("this model needs the type of the result of AcmeOp"));
  EXPECT_THAT(reasonFor("SINE(%x)"), HasSubstr("TFLite has no operator SINE; did you mean"));
}

TEST(TfliteRules, UsesOfStateKeepTheirOrder) {
  const std::string model = program(
      "tflite", "%x: f32[2]",
      R"(%v: other("resource") = VAR_HANDLE(shared_name="v"); %w: other("resource") = VAR_HANDLE(shared_name="v");)"
      "%old: f32[2] = READ_VARIABLE(%v); ASSIGN_VARIABLE(%w, %x); %y: f32[2] = SIN(%old); return (%y)");
  EXPECT_THAT(explained(model, rule("SIN(READ_VARIABLE(%x))", "%t: f32[2] = READ_VARIABLE(%x); return (COS(%t))")),
              HasSubstr("it would change the order of uses of the model's state"));
}

}  // namespace
}  // namespace graphmatch::tflite
