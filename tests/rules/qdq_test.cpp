#include "support/builtin_rules.h"

namespace graphmatch {
namespace {

constexpr std::string_view kQdqScales =
    "const %s: f32[] = [0.5], const %z: u8[] = [3], const %t: f32[] = [0.25], const %o: u8[] = [4]";

std::string qdqConvolution() {
  return program("onnx(13)",
                 cat("%q: u8[1, 2, 4, 4], const %w: i8[2, 2, 1, 1] = [1, 2, 3, 4], const %ws: f32[2] = [2, 4], "
                     "const %wz: i8[2] = [0, 0], const %b: i32[2] = [5, 6], const %bs: f32[2] = [1, 2], "
                     "const %bz: i32[2] = [0, 0], ",
                     kQdqScales),
                 "%x = DequantizeLinear(%q, %s, %z);"
                 "%c = Conv(%x, DequantizeLinear(%w, %ws, %wz, axis=0), DequantizeLinear(%b, %bs, %bz, axis=0));"
                 "%y = QuantizeLinear(%c, %t, %o); return (%y)");
}

TEST(Qdq, AConvolutionRunsOnTheIntegers) {
  const std::string model = qdqConvolution();
  EXPECT_EQ(after("qdq", model), "%y = QLinearConv(%q, %s, %z, %w, %ws, %wz, %t, %o, %b); return (%y)");
  EXPECT_THAT(after("qdq", with(model, "return (%y)", "return (%y, %x)")), ::testing::HasSubstr("QLinearConv"));
}

TEST(Qdq, AConvolutionStaysWhereTheIntegerOneWouldDiffer) {
  const std::string model = qdqConvolution();
  EXPECT_TRUE(leaves("qdq", with(model, "f32[2] = [1, 2]", "f32[2] = [1, 2.001]")));
  EXPECT_TRUE(leaves("qdq", with(model, "i32[2] = [0, 0]", "i32[2] = [0, 1]")));
  EXPECT_TRUE(leaves("qdq", with(model, "i8[2] = [0, 0]", "i8[2] = [0, 1]")));
  EXPECT_TRUE(leaves("qdq", with(model, "%wz, axis=0", "%wz, axis=1")));
  EXPECT_TRUE(leaves("qdq", with(model, "%o: u8", "%o: i8")));
  EXPECT_TRUE(leaves("qdq", with(model, "DequantizeLinear(%b, %bs, %bz, axis=0)", "%bs")));
  EXPECT_TRUE(leaves("qdq", with(model, "return (%y)", "return (%y, %c)")));
}

TEST(Qdq, OnlyAPairThatChangesNothingGoes) {
  const std::string model = program("onnx(13)", cat("%q: u8[4], %x: f32[4], ", kQdqScales),
                                    "%y = Abs(QuantizeLinear(DequantizeLinear(%q, %s, %z), %s, %z)); return (%y)");
  EXPECT_EQ(after("qdq", model), "%y = Abs(%q); return (%y)");
  EXPECT_TRUE(leaves("qdq", with(model, "%s, %z))", "%t, %z))")));
  EXPECT_TRUE(leaves("qdq", with(model, "%s, %z))", "%s, %o))")));
  EXPECT_TRUE(leaves("qdq", with(model, "%s, %z))", "%s))")));
  EXPECT_TRUE(leaves("qdq", with(model, "[0.5]", "[1e38]")));
  EXPECT_TRUE(leaves("qdq", with(model, "QuantizeLinear(DequantizeLinear(%q", "DequantizeLinear(QuantizeLinear(%x")));
}

TEST(Qdq, AMoveNeedsEqualParameters) {
  const std::string model =
      program("onnx(13)", cat("%q: u8[1, 2, 4], ", kQdqScales),
              "%y = QuantizeLinear(MaxPool(DequantizeLinear(%q, %s, %z), kernel_shape=[2]), %s, %z); return (%y)");
  EXPECT_EQ(after("qdq", model), "%y = MaxPool(%q, kernel_shape=[2]); return (%y)");
  EXPECT_TRUE(leaves("qdq", with(model, "), %s, %z)", "), %t, %z)")));
  EXPECT_TRUE(leaves("qdq", with(model, "[0.5]", "[-0.5]")));
  EXPECT_TRUE(leaves("qdq", with(model, "onnx(13)", "onnx(11)")));
}

TEST(Qdq, EveryPartOfASplitNeedsThem) {
  const std::string model = program("onnx(13)", cat("%q: u8[4], ", kQdqScales),
                                    "%a, %b = Split(DequantizeLinear(%q, %s, %z)); %c = QuantizeLinear(%a, %s, %z);"
                                    "%d = QuantizeLinear(%b, %s, %z); return (%c, %d)");
  EXPECT_EQ(after("qdq", model), "%c, %d = Split(%q); return (%c, %d)");
  EXPECT_TRUE(leaves("qdq", with(model, "%b, %s", "%b, %t")));
}

TEST(Qdq, AReluGoesWhereQuantisingCutsAtZero) {
  const std::string model =
      program("onnx(13)", cat("%x: f32[4], ", kQdqScales), "%y = QuantizeLinear(Relu(%x), %s, %z); return (%y)");
  EXPECT_EQ(after("qdq", with(model, "[3]", "[0]")), "%y = QuantizeLinear(%x, %s, %z); return (%y)");
  EXPECT_TRUE(leaves("qdq", model));
  EXPECT_TRUE(leaves("qdq", with(model, "u8[] = [3]", "i8[] = [0]")));
}

TEST(Qdq, TfliteKeepsWhatRequantises) {
  const std::string model =
      program("tflite", "%q: i8[4]{scale=0.5, zero_point=1}",
              "%x: f32[4] = DEQUANTIZE(%q); %r: i8[4]{scale=0.5, zero_point=1} = QUANTIZE(%x); return (ABS(%r))");
  EXPECT_THAT(after("qdq", model), ::testing::Not(::testing::HasSubstr("QUANTIZE")));
  EXPECT_TRUE(leaves("qdq", with(model, "zero_point=1", "zero_point=2")));
  EXPECT_TRUE(leaves("qdq", with(model, "QUANTIZE(%x)", "QUANTIZE(LOGISTIC(%x))")));
}

}  // namespace
}  // namespace graphmatch
