#include "frameworks/tensorflow/file/attr_value.h"
#include "frameworks/tensorflow/support.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::tensorflow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<double> numbersOfConstant(std::string_view tensor) {
  return must(must(opened(constant("k", tensor)))->graph().inputs()[0]->constant()->toDoubles());
}

TEST(TensorflowReader, TextIsReadInAnySpellingAndOrder) {
  EXPECT_EQ(textOf(*fixture("graphs/typed.pbtxt")),
            "dialect tensorflow\ngraph(%x: f32[?, 4], const %gain: f32[4] = [1.5, 2.0, 2.0, 2.0]):\n"
            "    %wave: f32[?, 4] = Sin(%x)\n    %y: f32[?, 4] = Mul(%wave, %gain)\n    return (%y)\n");
}

TEST(TensorflowReader, AConstantMayListFewerElementsThanItHas) {
  constexpr std::string_view kThree = "tensor_shape { dim { size: 3 } }";
  EXPECT_THAT(numbersOfConstant(cat("dtype: DT_INT8 int_val: [-1, 2] ", kThree)), ElementsAre(-1, 2, 2));
  EXPECT_THAT(numbersOfConstant(cat("dtype: DT_HALF half_val: 15872 ", kThree)), ElementsAre(1.5, 1.5, 1.5));
  EXPECT_THAT(numbersOfConstant(cat("dtype: DT_DOUBLE ", kThree)), ElementsAre(0, 0, 0));
  EXPECT_THAT(numbersOfConstant("dtype: DT_UINT16 tensor_content: '\\001\\002'"), ElementsAre(513));
}

TEST(TensorflowReader, AHugeConstantOfOneNumberStaysSmall) {
  const auto model =
      must(opened(constant("k", "dtype: DT_FLOAT float_val: 2 tensor_shape { dim { size: 1000000000000 } }")));
  EXPECT_LT(must(saveToString(*model, Format::GraphDef, {.forceReencode = true})).size(), 100);
}

TEST(TensorflowReader, AnUnknownOperatorHasTheResultsThatAreRead) {
  const auto model = must(opened(inputX() + node("u", "AcmeSplit", "x") + node("y", "Neg", "u:2", ofFloats())));
  EXPECT_THAT(textOf(*model), HasSubstr("%u, %\"u:1\", %\"u:2\": f32[*] = AcmeSplit(%x)"));
}

TEST(TensorflowReader, ALoopComesBeforeItsExits) {
  const std::string text = textOf(*fixture("graphs/old_conditional_and_loop.pb"));
  EXPECT_THAT(text, HasSubstr("= NextIteration(%\"while/Sin\", after feeds=%\"while/Merge_1\")"));
  EXPECT_THAT(text, HasSubstr("= Exit(%\"while/Switch_1\", after loop=%\"while/NextIteration\", after loop="));
  EXPECT_THAT(text, HasSubstr("return (%y)"));
}

TEST(TensorflowReader, AFaultOfANodeIsShownInTheText) {
  EXPECT_EQ(
      errorOf(opened(inputX() + "  node { name: 'y' op: 'Neg' input: 'xx' }")),
      "m:2:3: node 'y': there is no node 'xx'; did you mean 'x'?\n  node { name: 'y' op: 'Neg' input: 'xx' }\n  ^");
  EXPECT_ERROR(opened("node { name: 'x'\n opp: 'Neg' }"), "m:2:2: a NodeDef has no field 'opp'; did you mean 'op'?");
  EXPECT_ERROR(opened(node("x", "Placeholder", "", attribute("dtype", "type: DT_FLAOT"))), "did you mean 'DT_FLOAT'?");
  EXPECT_ERROR(opened("node { name: 'x' name: 'y' }"), "m:1:18: a NodeDef has only one name");
}

TEST(TensorflowReader, BadWiringIsAnError) {
  EXPECT_ERROR(opened(inputX() + inputX()), "another node has that name too");
  EXPECT_ERROR(opened(node("a", "Neg", "b") + node("b", "Neg", "a")), "it depends on itself");
  EXPECT_ERROR(opened(inputX() + node("y", "Neg", "x:1")), "'x' has no result 1");
  EXPECT_ERROR(opened(node("n", "NoOp") + node("y", "Neg", "n")), "'n' has no result 0");
  EXPECT_ERROR(opened(inputX() + node("y", "Neg", "^x x")), "a control input comes before an operand");
  EXPECT_ERROR(opened(inputX() + node("y", "Unpack", "x")), "it lacks the attribute num");
  EXPECT_ERROR(opened(constant("k", "dtype: DT_FLOAT tensor_content: 'abc'")), "has 3 bytes, not 4");
}

TEST(TensorflowReader, WhatAFewBytesDeclareIsLimited) {
  EXPECT_ERROR(opened(inputX() + node("y", "Unpack", "x", attribute("num", "i: 1000000000"))),
               "more than 1000000 results");
  EXPECT_ERROR(opened(node("u", "Acme") + node("y", "Neg", "u:1000000000")), "more than 1000000 results");
  EXPECT_ERROR(opened(inputX() + node(std::string(10'000, 'y'), "Unpack", "x", attribute("num", "i: 100000"))),
               "more than 24000000");
  std::string loops = inputX() + node("e0", "Enter", "x");
  for (int depth = 1; depth < 70; ++depth) loops += node(cat('e', depth), "Enter", cat('e', depth - 1));
  EXPECT_ERROR(opened(loops), "loops nest deeper than 64 levels");
}

TEST(TensorflowReader, ItemsAreCountedBeforeAnyNodeIsBuilt) {
  Rope list;
  list.addText(attr_value::kFloat, std::string(sizeof(float) * limits::kTensorflowItems, '\0'));
  Rope def;
  def.addText(node_def::kName, "y");
  def.addText(node_def::kOp, "Acme");
  def.addText(node_def::kInput, "missing");
  addEntry(def, node_def::kAttribute, "_note", messageAttribute(attr_value::kList, std::move(list)));
  Rope graph;
  graph.addMessage(graph_def::kNode, std::move(def));
  EXPECT_ERROR(opened(graph.flatten()), "more than 24000000 operands");
}

TEST(TensorflowReader, ATruncatedFileIsReadOrRefusedInOneLine) {
  const std::string whole = readFile(pathOf("graphs/functions.pb"));
  for (size_t size = 0; size < whole.size(); size += 37)
    EXPECT_THAT(errorOf(opened(whole.substr(0, size))), testing::Not(HasSubstr("\n")));
  EXPECT_ERROR(opened(whole.substr(0, whole.size() - 1)), "the TensorFlow model is truncated or corrupt");
}

TEST(TensorflowReader, AnEmptyTextIsNoGraph) {
  EXPECT_ERROR(loadModel(Bytes("# Nothing.\n"), "m.pbtxt"), "the file is empty");
}

TEST(TensorflowReader, OtherFilesOfTheFrameworkAreNamed) {
  EXPECT_ERROR(loadModel(pathOf("saved/first/variables/variables.index")), "the index of a TensorFlow checkpoint");
  EXPECT_ERROR(loadModel(pathOf("saved/second/fingerprint.pb")), "this is the fingerprint of a SavedModel");
  EXPECT_ERROR(opened("model_checkpoint_path: \"model.ckpt-9\"\n"), "the list of TensorFlow checkpoints");
  EXPECT_ERROR(opened("model { ssd { num_classes: 90 } }"), "the configuration of a training pipeline");
  EXPECT_ERROR(opened(readFile(pathOf("saved/first/saved_model.pb")).substr(5)), "the .meta file");
}

TEST(TensorflowReader, AGenericFunctionIsOnlyCopied) {
  const std::string library =
      "library { function { signature { name: 'f' input_arg { name: 'a' type_attr: 'T' } } } }\n";
  const auto model = must(opened(inputX() + node("s", "Sin", "x", ofFloats()) + node("y", "f", "s") + library));
  EXPECT_TRUE(model->functions().empty());
  applyVerified(*model, ruleOf("Sin(%x)", "Cos(%x)"));
  EXPECT_THAT(must(saveToString(*model, Format::GraphDefText)),
              testing::AllOf(HasSubstr("op: \"Cos\""), HasSubstr("type_attr: \"T\"")));
}

}  // namespace
}  // namespace graphmatch::tensorflow
