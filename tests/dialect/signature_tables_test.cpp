#include "base/text.h"
#include "dialect/parameter_summary.h"
#include "dialect/signature.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

const Signature* signatureAt(Dialect dialect, std::string_view op, std::optional<int64_t> version) {
  ModelInfo info{.dialect = dialect};
  if (version) info.opsets[dialect == Dialect::Aten ? "torch" : ""] = *version;
  return builtinSignature(info, op);
}

const Signature& newestAten(std::string_view op) {
  const Signature* signature = signatureAt(Dialect::Aten, op, std::nullopt);
  if (!signature) throw std::runtime_error(cat("no signature for ", op));
  return *signature;
}

TEST(SignatureTables, UnknownNamesHaveNone) {
  for (const std::string_view name : {"", "aten", "aten.", "aten.add.Nope", "aten.ad", "zzz", "aten.add.Tensor.x"}) {
    EXPECT_THAT(builtinSignatures(Dialect::Aten, name), testing::IsEmpty()) << name;
  }
  EXPECT_THAT(builtinSignatures(Dialect::Generic, "Conv"), testing::IsEmpty());
  EXPECT_EQ(signatureAt(Dialect::Aten, "aten.add", 213), nullptr);
}

TEST(SignatureTables, AtenOverloadsComeInOrderOfResolution) {
  const std::vector<const Signature*> overloads = builtinSignatures(Dialect::Aten, "aten.add");
  ASSERT_GT(overloads.size(), 2);
  EXPECT_EQ(overloads[0]->op, "aten.add.Tensor");
  EXPECT_EQ(overloads[1]->op, "aten.add.Scalar");
}

TEST(SignatureTables, AtenDefaultsAreValuesNotSchemaText) {
  EXPECT_EQ(parameterSummary(newestAten("aten.conv2d.default")),
            "input weight bias=none stride=[1, 1] padding=[0, 0] dilation=[1, 1] groups=1");
  EXPECT_THAT(parameterSummary(newestAten("aten.layer_norm.default")), testing::HasSubstr("eps=1e-05"));
  EXPECT_THAT(parameterSummary(newestAten("aten.randperm.default")), testing::HasSubstr("dtype=i64"));
  EXPECT_EQ(parameterSummary(newestAten("aten.contiguous.default")),
            R"(self memory_format=memory_format("contiguous_format"))");
}

TEST(SignatureTables, AtenEffectsAreMarked) {
  EXPECT_TRUE(newestAten("aten.relu_.default").parameters[0].written);
  EXPECT_TRUE(newestAten("aten._foreach_add_.Scalar").parameters[0].written);
  EXPECT_EQ(newestAten("aten.split.Tensor").parameters[0].aliasSet, 'a');
  EXPECT_EQ(newestAten("aten.split.Tensor").results[0].aliasSet, 'a');
  EXPECT_TRUE(newestAten("aten.mul.Tensor").pointwise);
  EXPECT_FALSE(newestAten("aten.equal.default").pointwise);
  EXPECT_TRUE(newestAten("aten.randn.default").random);
  EXPECT_TRUE(newestAten("aten.dropout.default").shares);
  EXPECT_TRUE(newestAten("aten.add.int").scriptOnly);
  EXPECT_FALSE(newestAten("aten.linear.default").scriptOnly);
}

TEST(SignatureTables, AtenKnowsWhenThingsAppeared) {
  EXPECT_EQ(signatureAt(Dialect::Aten, "aten.rms_norm.default", 203), nullptr);
  EXPECT_NE(signatureAt(Dialect::Aten, "aten.rms_norm.default", 204), nullptr);
  EXPECT_NE(signatureAt(Dialect::Aten, "aten.rms_norm.default", 300), nullptr);
  const Signature& attention = newestAten("aten.scaled_dot_product_attention.default");
  EXPECT_EQ(attention.versions.since, 0);
  EXPECT_EQ(attention.parameters.back().name, "enable_gqa");
  EXPECT_EQ(attention.parameters.back().versions.since, 205);
}

TEST(SignatureTables, OnnxPositionsSurviveTheMoveFromAttributeToInput) {
  for (const int64_t opset : {13, 18}) {
    const Parameter& axes = signatureAt(Dialect::Onnx, "ReduceMean", opset)->parameters[1];
    EXPECT_EQ(axes.name, "axes");
    EXPECT_EQ(axes.attribute, opset < 18);
  }
  EXPECT_EQ(parameterSummary(*signatureAt(Dialect::Onnx, "Slice", 9)), "data starts ends axes=none");
}

TEST(SignatureTables, OnnxOperatorsComeAndGo) {
  EXPECT_EQ(signatureAt(Dialect::Onnx, "Gelu", 19), nullptr);
  EXPECT_NE(signatureAt(Dialect::Onnx, "Gelu", 20), nullptr);
  EXPECT_NE(signatureAt(Dialect::Onnx, "Upsample", 9), nullptr);
  EXPECT_EQ(signatureAt(Dialect::Onnx, "Upsample", 10), nullptr);
  EXPECT_TRUE(signatureAt(Dialect::Onnx, "com.microsoft.FusedConv", 17)->find("activation"));
}

TEST(SignatureTables, OnnxTypeVariablesTieResultsToInputs) {
  const Signature& add = *signatureAt(Dialect::Onnx, "Add", 17);
  EXPECT_TRUE(add.pointwise);
  EXPECT_EQ(add.results[0].typeVariable, add.parameters[1].typeVariable);
  EXPECT_EQ(signatureAt(Dialect::Onnx, "Less", 17)->results[0].typeVariable, "bool");
  EXPECT_TRUE(signatureAt(Dialect::Onnx, "Concat", 17)->parameters[0].variadic);
  EXPECT_TRUE(signatureAt(Dialect::Onnx, "MaxPool", 17)->results[1].optional);
}

TEST(SignatureTables, TnnConvolutionsEndWithTheirActivation) {
  EXPECT_THAT(parameterSummary(*signatureAt(Dialect::Tnn, "Convolution", std::nullopt)),
              testing::EndsWith("dilation_h=1 dilation_w=1 activation=0"));
}

}  // namespace
}  // namespace graphmatch
