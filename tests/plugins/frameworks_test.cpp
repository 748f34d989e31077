// One plugin for a convolution, a deconvolution and a pooling that meet in a concatenation: in each framework, by names
// and by a pattern.
#include "graphmatch/run/run.h"
#include "ir/spelling.h"
#include "subgraph/support.h"

namespace graphmatch {
namespace {

/// A model that is saved in `format`, though it is spelt as SSA text.
std::unique_ptr<Model> savedAs(Format format, std::string_view text) {
  const std::unique_ptr<Model> model = modelOf(text);
  model->info().format = format;
  return must(loadModel(Bytes(must(saveToString(*model, format))), "model"));
}

struct InOnnx {
  static constexpr std::array<const char*, 4> kOperators = {"Conv", "ConvTranspose", "MaxPool", "Concat"};
  static constexpr std::string_view kFramework = "ONNX";
  static constexpr std::string_view kStride = "strides";

  static std::unique_ptr<Model> model() {
    return savedAs(Format::Onnx, R"(dialect onnx(17)
graph(%x: f32[1, 1, 4, 4], %y: f32[1, 1, 2, 2], %z: f32[1, 1, 8, 8], const %w: f32[1, 1, 1, 1] = [2],
      const %u: f32[1, 1, 2, 2] = [1, 2, 3, 4]):
    %Conv0 = Conv(%x, %w)
    %Deconv0 = ConvTranspose(%y, %u, strides=[2, 2])
    %MaxPool0 = MaxPool(%z, kernel_shape=[2, 2], strides=[2, 2])
    %Concat0 = Concat(%Conv0, %Deconv0, %MaxPool0, axis=1)
    %out: f32[1, 3, 4, 4] = Relu(%Concat0)
    return (%out))");
  }
};

struct InTflite {
  static constexpr std::array<const char*, 4> kOperators = {"CONV_2D", "TRANSPOSE_CONV", "MAX_POOL_2D",
                                                            "CONCATENATION"};
  static constexpr std::string_view kFramework = "TFLite";
  static constexpr std::string_view kStride = "stride_w";

  static std::unique_ptr<Model> model() {
    return savedAs(Format::Tflite, R"(dialect tflite
graph(%x: f32[1, 4, 4, 1], %y: f32[1, 2, 2, 1], %z: f32[1, 8, 8, 1], const %w: f32[1, 1, 1, 1] = [2],
      const %b: f32[1] = [0], const %u: f32[1, 2, 2, 1] = [1, 2, 3, 4], const %sizes: i32[4] = [1, 4, 4, 1]):
    %Conv0: f32[1, 4, 4, 1] = CONV_2D(%x, %w, %b)
    %Deconv0: f32[1, 4, 4, 1] = TRANSPOSE_CONV(%sizes, %u, %y, stride_w=2, stride_h=2)
    %MaxPool0: f32[1, 4, 4, 1] = MAX_POOL_2D(%z, stride_w=2, stride_h=2, filter_width=2, filter_height=2)
    %Concat0: f32[1, 4, 4, 3] = CONCATENATION(%Conv0, %Deconv0, %MaxPool0, axis=3)
    %out: f32[1, 4, 4, 3] = RELU(%Concat0)
    return (%out))");
  }
};

struct InTensorflow {
  static constexpr std::array<const char*, 4> kOperators = {"Conv2D", "Conv2DBackpropInput", "MaxPool", "ConcatV2"};
  static constexpr std::string_view kFramework = "TensorFlow";
  static constexpr std::string_view kStride = "strides";

  static std::unique_ptr<Model> model() { return must(loadModel(projectFile("tests/plugins/branches.pbtxt"))); }
};

struct InCaffe {
  static constexpr std::array<const char*, 4> kOperators = {"Convolution", "Deconvolution", "Pooling", "Concat"};
  static constexpr std::string_view kFramework = "Caffe";
  static constexpr std::string_view kStride = "stride";

  static std::unique_ptr<Model> model() { return must(loadModel(projectFile("tests/plugins/branches.prototxt"))); }
};

template <typename Framework>
struct ThreeBranches : ParserOp {
  static constexpr std::string_view opType = "MySubgraphPlugin";

  ThreeBranches(std::string_view framework, const OpInfo& deconvolution) {
    const Param& stride = deconvolution.attributes.at(std::string(Framework::kStride));
    params["framework"] = std::string(framework);
    params["stride"] = stride;
  }
};

template <typename Framework>
struct ThreeByNames : ThreeBranches<Framework> {
  static inline const Plugin::Names startNodes = {"Conv0", "Deconv0", "MaxPool0"};
  static inline const Plugin::Names endNodes = {"Concat0"};

  ThreeByNames(std::string_view framework, const OpInfos& opInfos)
      : ThreeBranches<Framework>(framework, opInfos.at("Deconv0")) {}
};

template <typename Framework>
struct ThreeByPattern : ThreeBranches<Framework> {
  static inline const std::vector<PatternNode> patternNodes = {{"n0", Framework::kOperators[0]},
                                                               {"n1", Framework::kOperators[1]},
                                                               {"n2", Framework::kOperators[2]},
                                                               {"n3", Framework::kOperators[3]}};
  static inline const std::vector<PatternEdge> patternEdges = {{"n0", "n3"}, {"n1", "n3", 0, 1}, {"n2", "n3", 0, 2}};

  ThreeByPattern(std::string_view framework, const OpInfos& opInfos)
      : ThreeBranches<Framework>(framework, opInfos.at("n1")) {}
};

/// The saved model must have the operator with its params, and give the numbers that the original does.
void expectMerges(const Model& original, const PluginRegistry& registry, std::string_view framework) {
  const std::unique_ptr<Model> model = original.clone();
  ASSERT_EQ(must(registry.apply(*model)).at(0).operators.size(), 1);
  const TemporaryFolder folder;
  ASSERT_OK(saveModel(*model, folder / "merged"));
  const std::unique_ptr<Model> saved = must(loadModel(folder / "merged"));
  ASSERT_EQ(saved->graph().size(), 2);
  const Node& call = *saved->graph().firstNode();
  EXPECT_THAT(std::string(call.op()), testing::EndsWith("MySubgraphPlugin"));
  EXPECT_EQ(call.argument("framework")->text(), framework);
  EXPECT_THAT(spell(*call.argument("stride")), testing::HasSubstr("2"));
  EXPECT_TRUE(must(compareRuns(original, *saved)).agrees());
}

template <typename Framework>
class EachFramework : public testing::Test {};
using Frameworks = testing::Types<InOnnx, InTflite, InTensorflow, InCaffe>;
TYPED_TEST_SUITE(EachFramework, Frameworks, );

TYPED_TEST(EachFramework, APluginMergesByNames) {
  PluginRegistry registry;
  registry.add<ThreeByNames<TypeParam>>();
  expectMerges(*TypeParam::model(), registry, TypeParam::kFramework);
}

TYPED_TEST(EachFramework, APluginMergesByAPattern) {
  PluginRegistry registry;
  registry.add<ThreeByPattern<TypeParam>>();
  expectMerges(*TypeParam::model(), registry, TypeParam::kFramework);
}

}  // namespace
}  // namespace graphmatch
