#include <cstring>

#include "codecs/protowire/rope.h"
#include "frameworks/caffe/support.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::caffe {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string wireField(int number, std::string_view payload) {
  protowire::Rope rope;
  rope.addText(number, payload);
  StringOutput out;
  EXPECT_OK(rope.write(out, {}));
  return out.take();
}

template <typename Number>
std::string bytesOfNumbers(std::initializer_list<Number> numbers) {
  std::string bytes(numbers.size() * sizeof(Number), '\0');
  std::memcpy(bytes.data(), numbers.begin(), bytes.size());
  return bytes;
}

std::string vectorBlob(std::initializer_list<float> numbers) {
  return wireField(5, bytesOfNumbers(numbers)) + wireField(7, cat('\x08', static_cast<char>(numbers.size())));
}

std::string entryOf(std::string_view name, std::string_view blob) {
  return wireField(100, wireField(1, name) + wireField(7, blob));
}

absl::StatusOr<std::unique_ptr<Model>> withWeights(std::string_view layers, std::string weights) {
  return read(Bytes(cat(kInput, layers)), Bytes(std::move(weights)), "m.prototxt", "m.caffemodel");
}

TEST(CaffeReader, ShowsParamsAsArguments) {
  const auto model =
      netOf(layer("p", "Pooling", "x", "p", "pooling_param { pool: 1 kernel_size: 03 stride: 2 engine: CAFFE }"),
            layer("r", "Reshape", "p", "r", "reshape_param { shape { dim: [0, -1] } }"));
  EXPECT_EQ(bodyOf(model->graph()),
            R"(%p = Pooling(%x, pool="AVE", kernel_size=3, stride=2); %r = Reshape(%p, shape=[0, -1]); return (%r))");
  EXPECT_EQ(model->graph().outputs()[0]->type().toString(), "f32[1, 8]");
}

TEST(CaffeReader, ShowsAllFieldsOfAFork) {
  const auto model = fixture("fork");
  const Node& warp = *layerNamed(*model, "warp");
  std::vector<std::string_view> names;
  for (const Argument& argument : warp.arguments()) names.push_back(argument.name);
  EXPECT_THAT(names, ElementsAre("", "", "", "layer.acme_target", "mode", "taps", "grid.0.size", "grid.1.size"));
  EXPECT_TRUE(warp.operands()[2]->isWeight());
  EXPECT_FALSE(layerNamed(*model, "conv")->result()->type().shape) << "an unknown field may change the sizes";
}

TEST(CaffeReader, PoolingRoundsUpAndClipsOnlyWithPadding) {
  const auto sizeWith = [](std::string_view params) {
    return netOf(layer("p", "Pooling", "x", "p", cat("pooling_param { ", params, " }")))
        ->graph()
        .outputs()[0]
        ->type()
        .toString();
  };
  EXPECT_EQ(sizeWith("kernel_size: 3 stride: 2"), "f32[1, 2, 2, 2]");
  EXPECT_EQ(sizeWith("kernel_size: 3 stride: 2 round_mode: FLOOR"), "f32[1, 2, 1, 1]");
  EXPECT_EQ(sizeWith("kernel_size: 1 stride: 2"), "f32[1, 2, 3, 3]");
  EXPECT_EQ(sizeWith("kernel_size: 2 stride: 3 pad: 1"), "f32[1, 2, 2, 2]");
  EXPECT_EQ(sizeWith("kernel_size: 2 stride: 0"), "f32[*]");
}

TEST(CaffeReader, BuildsTheNetOfInference) {
  const auto model = fixture("phases");
  EXPECT_EQ(model->graph().size(), 4);
  EXPECT_EQ(summarize(*model).outputs.size(), 1);
  const std::string staged = layer("a", "ReLU", "x", "x", "include { stage: 's' max_level: 0 }");
  EXPECT_EQ(netOf(staged)->graph().size(), 0);
  EXPECT_EQ(netOf("state { stage: 's' }", staged)->graph().size(), 1);
}

TEST(CaffeReader, TheDataOfTrainingIsAnInput) {
  const auto model =
      must(opened(layer("d", "Data", "", "x label", "include { phase: TRAIN }") + layer("a", "TanH", "x", "a")));
  ASSERT_EQ(summarize(*model).inputs.size(), 1);
  EXPECT_EQ(summarize(*model).inputs[0].type, "f32[*]");
  EXPECT_THAT(std::string(must(encode(*model, true)).text.view()), HasSubstr("'Data'"));
}

TEST(CaffeReader, MarksOnlyTheWritesThatShow) {
  EXPECT_TRUE(layerNamed(*fixture("aliases"), "clip")->argument("in_place"));
  const auto unseen =
      netOf(layer("a", "TanH", "x", "a"), layer("f", "Flatten", "a", "f"), layer("clip", "ReLU", "f", "f"));
  EXPECT_FALSE(layerNamed(*unseen, "clip")->argument("in_place"));
}

TEST(CaffeReader, ReadsEachWayToStoreABlob) {
  const std::string shape = wireField(7, "\x08\x02");
  const std::string one = bytesOfNumbers({1.0F});
  const std::string two = bytesOfNumbers({2.0F});
  for (const std::string& blob :
       {vectorBlob({1, 2}), shape + wireField(8, bytesOfNumbers({1.0, 2.0})),
        wireField(5, one) + shape + wireField(5, two), cat(shape, '\x2d', one, '\x2d', two),
        "\x08\x01\x10\x01\x18\x01\x20\x02" + wireField(5, one + two) + wireField(6, two + two)}) {
    const auto model = must(withWeights(layer("s", "PReLU", "x", "y"), entryOf("other", "junk") + entryOf("s", blob)));
    EXPECT_EQ(layerNamed(*model, "s")->operands()[1]->type().toString(), "f32[2]");
    EXPECT_THAT(numbersOf(*model, "s", 1), ElementsAre(1, 2));
  }
}

TEST(CaffeReader, TheLastEntryFillsASharedWeight) {
  const std::string layers =
      layer("a", "PReLU", "x", "a", "param { name: 'w' }") + layer("b", "PReLU", "a", "b", "param { name: 'w' }");
  const auto model = must(withWeights(layers, entryOf("b", vectorBlob({1, 2})) + entryOf("a", vectorBlob({3, 4}))));
  EXPECT_THAT(numbersOf(*model, "a", 1), ElementsAre(3, 4));
  EXPECT_THAT(numbersOf(*model, "b", 1), ElementsAre(3, 4));
}

TEST(CaffeReader, TheFileOverridesTheWeightsOfTheText) {
  const std::string text = layer("s", "Scale", "x", "y", "blobs { shape { dim: 2 } data: [5, 6] }");
  EXPECT_THAT(numbersOf(*netOf(text), "s", 1), ElementsAre(5, 6));
  EXPECT_THAT(numbersOf(*must(withWeights(text, entryOf("s", vectorBlob({1, 2})))), "s", 1), ElementsAre(1, 2));
}

TEST(CaffeReader, SaysWhereTheTwoFilesDisagree) {
  const std::string weights = entryOf("s", vectorBlob({1, 2, 3}));
  EXPECT_ERROR(withWeights(layer("s", "PReLU", "x", "y"), weights),
               "2:1: the layer 's': its blob 0 must be f32[2], but m.caffemodel has f32[3]");
  EXPECT_ERROR(withWeights(layer("s", "BatchNorm", "x", "y"), weights), "it takes 3 blobs, but m.caffemodel has 1");
  EXPECT_ERROR(withWeights(layer("s", "PReLU", "x", "y"), entryOf("s", wireField(7, "\x08\x02"))),
               "a blob of the shape [2] has 0 numbers");
  const std::string sharing =
      layer("a", "PReLU", "x", "a", "param { name: 'w' }") +
      layer("b", "Convolution", "x", "b", "param { name: 'w' } convolution_param { num_output: 1 kernel_size: -1 }");
  EXPECT_ERROR(withWeights(sharing, entryOf("a", vectorBlob({1, 2}))), "it shares 'w' with a blob of another size");
  EXPECT_ERROR(withWeights("", weights.substr(0, 9)), "its weights m.caffemodel: it is truncated");
  EXPECT_ERROR(withWeights("", "\x89HDF\r\n"), "it is HDF5");
  const CapturedLog log;
  const auto renamed = must(withWeights(layer("renamed", "PReLU", "x", "y"), weights));
  EXPECT_FALSE(layerNamed(*renamed, "renamed")->operands()[1]->constant()->storage);
  EXPECT_THAT(log.text(), HasSubstr("m.caffemodel lacks the weights of 'renamed'"));
}

TEST(CaffeReader, PointsAtAFault) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {layer("a", "ReLU", "y", "a"), "m.prototxt:2:40: no earlier layer of the TEST net has the top 'y'"},
      {layer("a", "ReLU", "x", "a") + layer("b", "Eltwise", "x a", "a"), "'a' is written twice"},
      {layer("a", "ReLU", "x", "a") + "layers { type: RELU }", "3:1: a net has `layer` or `layers`, not both"},
      {layer("a", "ReLU", "x", "a", "include {} exclude {}"), "`include` or `exclude`, not both"},
      {layer("a", "ReLU", "x", "a", "include { phase: 'TEST' }"), "a phase is TRAIN or TEST"},
      {layer("a", "ReLU", "x", "a", "relu_param { negative_slope: '1' }"), "'negative_slope' must be a number"},
      {layer("a", "Pooling", "x", "a", "pooling_param { pool: 'MAX' }"), "'pool' is a word without quotes"},
      {layer("a", "Convolution", "", "a"), "the layer 'a': it needs a bottom"},
      {"layer { name: 'a' }", "the layer 'a': it has no type"},
      {"layer { type: RELU }", "'type' must be a string in quotes"},
      {"layers { layer { type: 'relu' } }", "V0; convert the file"},
      {std::string("layer\0{}", 8), "2:6: expected ':' or '{' after 'layer'"},
      {"input: 'y'", "each input needs one input_shape"},
      {"layer { name: 'a'", "2:7: this '{' is never closed"},
  };
  for (const auto& [text, error] : faults) EXPECT_ERROR(opened(cat(kInput, text)), error);
  EXPECT_ERROR(opened("name: my net\nlayer {}"), "m.prototxt:2:1: expected ':' or '{' after 'net'");
}

TEST(CaffeReader, RefusesWhatExceedsALimit) {
  std::string params;
  for (size_t i = 0; i <= limits::kCaffeParams; ++i) append(params, 'p', i, ": 1 ");
  EXPECT_ERROR(opened(cat(kInput, layer("a", "Acme", "x", "a", params))), "at most 1000 params");
  EXPECT_ERROR(opened("input: 'x' input_shape { dim: 4294967296 }"), "a size is between 0 and");
}

TEST(CaffeReader, FieldsThatAreNoParamsDoNotCountAsSuch) {
  std::string fields = "acme_param {} ";
  for (size_t i = 0; i < limits::kCaffeParams; ++i) append(fields, "param {} p", i, ": 1 ");
  EXPECT_EQ(layerNamed(*netOf(layer("a", "Acme", "x", "a", fields)), "a")->arguments().size(),
            1 + limits::kCaffeParams);
}

TEST(CaffeReader, NamesTheFilesThatAreNoNets) {
  EXPECT_ERROR(opened("# Training\nnet: 'train.prototxt'\nbase_lr: 0.01"), "a Caffe solver");
  EXPECT_ERROR(opened("item { name: 'cat' label: 1 }"), "a label map");
  EXPECT_ERROR(loadModel(Bytes("item {\n  id: 1\n  name: 'cat'\n}"), "labels.pbtxt"), "a label map");
  for (const std::string_view name : {"residual", "legacy"})
    EXPECT_ERROR(loadModel(fixturePath(name).replace_extension(".caffemodel")), "pass its .prototxt");
}

TEST(CaffeReader, TakesTheWeightsFileThatIsNamed) {
  const Bytes text(readFile(fixturePath("residual")));
  const auto model = must(
      loadModel(text, "deploy.prototxt", {.weightsFile = fixturePath("residual").replace_extension(".caffemodel")}));
  EXPECT_EQ(numbersOf(*model, "left", 1), numbersOf(*fixture("residual"), "left", 1));
  EXPECT_ERROR(loadModel(text, "deploy.prototxt", {.weightsFile = "absent.caffemodel"}), "absent.caffemodel");
}

TEST(CaffeReader, WarnsOfLikelyMistakes) {
  const auto warningsOf = [](const std::string& layers) {
    const CapturedLog log;
    netOf(layer("a", "TanH", "x", "a"), layers);
    return log.text();
  };
  EXPECT_THAT(warningsOf("layr { name: 'b' }"), HasSubstr("did you mean 'layer'"));
  EXPECT_THAT(warningsOf(layer("b", "Concat", "a", "b", "botom: 'x'")), HasSubstr("did you mean 'bottom'"));
  EXPECT_THAT(warningsOf(layer("b", "Eltwise", "a x", "a")), HasSubstr("which Caffe's own Eltwise cannot"));
  EXPECT_EQ(warningsOf(layer("b", "Eltwise", "a x", "a", "eltwise_param { operation: PROD }")), "");
  EXPECT_EQ(warningsOf(layer("b", "ReLU", "a", "a", "phase: TEST loss_weight: 1 param { }") + "state { }"), "");
}

}  // namespace
}  // namespace graphmatch::caffe
