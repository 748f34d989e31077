#include "frameworks/caffe/edits.h"
#include "frameworks/caffe/support.h"

namespace graphmatch::caffe {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(CaffeWriter, KeepsTheCommentsAndSpellingOfTheRest) {
  const auto textWith = [](std::string_view slope) {
    return cat("# Head\n", kInput,
               "\n# The first\nlayer: <name:'a';type:'ReLU' # why\n bottom:'\\x78' top:'a' relu_param{negative_slope:",
               slope, "}>  # beside\nlayer{name:'b'type:'Power'bottom:'a'top:'b'power_param{scale:-.5f}}\n# Foot\n");
  };
  EXPECT_EQ(prototxtOf(*swapped(must(opened(textWith("1e-1"))), "ReLU(%x, negative_slope=0.1)",
                                "ReLU(%x, negative_slope=0.2)")),
            textWith("0.2"));
}

TEST(CaffeWriter, KeepsTheCommentAboveALayerThatGoes) {
  const auto model = netOf("# Stage 1\n", layer("d", "Dropout", "x", "x"), layer("a", "TanH", "x", "a"));
  EXPECT_EQ(prototxtOf(*swapped(model->clone(), "Dropout(%x)", "%x")),
            cat(kInput, "# Stage 1\n", layer("a", "TanH", "x", "a")));
}

TEST(CaffeWriter, WorksInPlaceOnlyWhereThatIsSafe) {
  const std::string chain = layer("a", "TanH", "x", "a") + layer("b", "ReLU", "a", "a");
  EXPECT_THAT(prototxtOf(*swapped(netOf(chain), "ReLU(%x)", "Sigmoid(%x)")), HasSubstr("bottom: \"a\"\n  top: \"a\""));
  EXPECT_THAT(prototxtOf(*swapped(netOf(chain), "ReLU(%x)", "Softmax(%x)")),
              HasSubstr("bottom: \"a_1\"\n  top: \"a\""));
  const auto twoReaders = reloaded(*swapped(netOf(chain), "ReLU(%x)", "Eltwise(Sigmoid(%x), %x)"));
  EXPECT_EQ(bodyOf(twoReaders->graph()),
            "%a_1 = TanH(%x); %Sigmoid = Sigmoid(%a_1); %a = Eltwise(%Sigmoid, %a_1); return (%a)");
}

TEST(CaffeWriter, AWeightThatChangesIsNoLongerShared) {
  const auto model = reloaded(*folded(fixture("residual")));
  EXPECT_EQ(numbersOf(*model, "right", 1), numbersOf(*fixture("residual"), "right", 1));
  EXPECT_EQ(numbersOf(*model, "left", 1), numbersOf(*folded(fixture("residual")), "left", 1));
  EXPECT_NE(numbersOf(*model, "left", 1), numbersOf(*model, "right", 1));
}

TEST(CaffeWriter, WeightsFollowARenamedLayerThatHasThem) {
  const auto renamed = [](std::unique_ptr<Model> model) {
    model->graph().setName(model->graph().firstNode(), "other");
    return model;
  };
  EXPECT_EQ(numbersOf(*reloaded(*renamed(fixture("legacy"))), "other", 1), numbersOf(*fixture("legacy"), "conv", 1));
  EXPECT_ERROR(checkSavable(*renamed(must(opened(readFile(fixturePath("legacy")))))), "under its old name");
}

TEST(CaffeWriter, CannotMoveWeightsThatItLacks) {
  const auto model = netOf(layer("a", "PReLU", "x", "a"), layer("b", "PReLU", "a", "b"));
  EXPECT_ERROR(checkSavable(*swapped(model->clone(), "PReLU(PReLU(%x, $a), $b)", "Acme(%x, $a, $b)")),
               "--weights-file");
}

TEST(CaffeWriter, UpgradesV1OnlyForANewType) {
  EXPECT_THAT(prototxtOf(*swapped(fixture("legacy"), "TanH(%x)", "Sigmoid(%x)")), HasSubstr("type: SIGMOID"));
  const std::string text = prototxtOf(*swapped(fixture("legacy"), "TanH(%x)", "ELU(%x)"));
  EXPECT_THAT(text, HasSubstr("param { lr_mult: 1 } param { lr_mult: 2 }"));
  EXPECT_THAT(text, Not(HasSubstr("layers")));
  const std::string data =
      "layers { type: DATA top: 'x' data_param { scale: 2 } } layers { type: TANH bottom: 'x' top: 'y' }";
  EXPECT_THAT(prototxtOf(*swapped(must(opened(data)), "TanH(%x)", "ELU(%x)")),
              HasSubstr("transform_param { scale: 2 }"));
  EXPECT_ERROR(encode(*swapped(must(opened(data + " layers { type: BN }")), "TanH(%x)", "ELU(%x)")),
               "the type 'BN' is not known");
}

TEST(CaffeWriter, HandsOnTheFieldsOfAFork) {
  const std::string text = prototxtOf(*swapped(
      netOf(layer("w", "Warp", "x", "y", "warp_param { mode: A grid { n: 1 } grid { n: 2 } off {} } on: true")),
      "Warp(%x, ...params)", "ROIWarp(%x, ...params, label=\"a\\\"b\")"));
  EXPECT_THAT(text, HasSubstr(R"(roi_warp_param { mode: A grid { n: 1 } grid { n: 2 } off {} label: "a\"b" })"));
  EXPECT_THAT(text, HasSubstr("\n  on: true\n"));
}

TEST(CaffeWriter, NeverLeavesAPairThatDisagrees) {
  const TemporaryFolder folder;
  ASSERT_OK(saveModel(*fixture("residual"), folder / "m.prototxt"));
  const std::string weights = readFile(folder / "m.caffemodel");
  EXPECT_EQ(weights, readFile(fixturePath("residual").replace_extension(".caffemodel")));
  EXPECT_ERROR(saveModel(*netOf(layer("a", "TanH", "x", "a")), folder / "m.prototxt"), "would be read as one");
  EXPECT_ERROR(saveToString(*folded(fixture("residual")), Format::Caffe), "needs a new .caffemodel");
  EXPECT_OK(saveToString(*swapped(fixture("residual"), "TanH(%x)", "ReLU(%x)"), Format::Caffe));

  const auto borrowed = folded(must(loadModel(fixturePath("residual"), {.weightsFile = folder / "m.caffemodel"})));
  EXPECT_ERROR(saveModel(*borrowed, folder / "m.prototxt"), "would replace the input");
  EXPECT_EQ(readFile(folder / "m.caffemodel"), weights);
  ASSERT_OK(saveModel(*folded(must(loadModel(folder / "m.prototxt"))), folder / "m.prototxt"));
  EXPECT_EQ(numbersOf(*must(loadModel(folder / "m.prototxt")), "left", 1), numbersOf(*borrowed, "left", 1));
}

TEST(CaffeWriter, WritingOverTheInputSparesWeightsThatWereNotRead) {
  const TemporaryFolder folder;
  ASSERT_OK(saveModel(*fixture("residual"), folder / "m.prototxt"));
  std::filesystem::copy(folder / "m.caffemodel", folder / "other.caffemodel");
  const auto model = folded(must(loadModel(folder / "m.prototxt", {.weightsFile = folder / "other.caffemodel"})));
  EXPECT_ERROR(saveModel(*model, folder / "m.prototxt"), "which was not read");

  std::filesystem::remove(folder / "m.caffemodel");
  const CapturedLog log;
  ASSERT_OK(saveModel(*model, folder / "m.prototxt"));
  EXPECT_THAT(log.text(), HasSubstr("other.caffemodel no longer fits"));
}

}  // namespace
}  // namespace graphmatch::caffe
