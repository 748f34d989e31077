#include "frameworks/tensorflow/support.h"
#include "graphmatch/simplify/simplify.h"

namespace graphmatch::tensorflow {
namespace {

TEST(SavedModels, VariablesAreWeightsThatAreNoConstants) {
  const auto model = fixture("saved/second");
  const Value& kernel = *valueIn(*model, "kernel");
  EXPECT_EQ(kernel.stored().tensor->type().toString(), "f32[4, 4]");
  EXPECT_FALSE(kernel.constant());
  EXPECT_EQ(freezeWeights(*model), 1);
  EXPECT_ERROR(saveToString(*model, Format::GraphDef), "cannot hold the variable 'calls'");
}

TEST(SavedModels, OnlyAnUntouchedFolderKeepsItsFingerprint) {
  const TemporaryFolder folder;
  const auto model = fixture("saved/second");
  ASSERT_OK(saveModel(*model, folder / "same"));
  applyVerified(*model, ruleOf("Sin(%x)", "Cos(%x)"));
  ASSERT_OK(saveModel(*model, folder / "edited"));
  EXPECT_TRUE(std::filesystem::exists(folder / "same/fingerprint.pb"));
  EXPECT_FALSE(std::filesystem::exists(folder / "edited/fingerprint.pb"));
  EXPECT_EQ(readFile(folder / "edited/variables/variables.index"),
            readFile(pathOf("saved/second/variables/variables.index")));
}

TEST(SavedModels, AFolderThatCannotBeWrittenLeavesNothing) {
  const TemporaryFolder folder;
  const auto model = fixture("saved/first");
  EXPECT_ERROR(saveModel(*model, folder / "saved_model.pb"), "a SavedModel is a folder");
  ASSERT_OK(fixSizes(*model, {.shapes = {{"features", {2, 4}}}}));
  EXPECT_ERROR(saveModel(*model, folder / "fixed"), "'x' is no longer as the signatures");
  EXPECT_THAT(folder.list(), testing::IsEmpty());
}

TEST(SavedModels, ADamagedCheckpointIsAnError) {
  const TemporaryFolder folder;
  ASSERT_OK(saveModel(*fixture("saved/first"), folder / "m"));
  const std::filesystem::path data = folder / "m/variables/variables.data-00000-of-00001";
  writeFile(data, std::string(readFile(data).size(), 'a'));
  EXPECT_ERROR(saveToString(*must(loadModel(folder / "m")), Format::GraphDef), "does not have its checksum");
  writeFile(data, "a");
  EXPECT_ERROR(loadModel(folder / "m"), "is truncated");
  writeFile(folder / "m/variables/variables.index", "a");
  EXPECT_ERROR(loadModel(folder / "m"), "variables/variables.index: it is truncated or corrupt");
}

TEST(SavedModels, AGraphDefCannotBecomeOne) {
  EXPECT_ERROR(saveToString(*fixture("graphs/layers.pb"), Format::SavedModel),
               "a SavedModel needs more than a GraphDef has");
}

TEST(SavedModels, TagsPickAGraph) {
  EXPECT_OK(loadModel(pathOf("saved/first"), {.program = "serve"}));
  EXPECT_ERROR(loadModel(pathOf("saved/first"), {.program = "serve,gpu"}),
               "has no graph with the tags 'gpu,serve'; pick one with --model: 'serve'");
}

TEST(SavedModels, ATensorThatASignatureFeedsIsNoFunctionOfItsOperands) {
  const std::string graph = constant("k", "dtype: DT_FLOAT float_val: 2") + node("a", "Neg", "k", ofFloats()) +
                            node("y", "Neg", "a", ofFloats());
  const std::string signature =
      "inputs { key: 'in' value { name: 'a:0' } } outputs { key: 'out' value { name: 'y:0' } }";
  const auto model =
      must(opened(cat("meta_graphs { graph_def {", graph, "} signature_def { key: 's' value {", signature, "} } }")));
  ASSERT_OK(simplify(*model));
  EXPECT_FALSE(model->edited());
}

}  // namespace
}  // namespace graphmatch::tensorflow
