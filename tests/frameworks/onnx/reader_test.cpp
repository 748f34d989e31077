#include "frameworks/onnx/support.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::onnx {
namespace {

using testing::ElementsAre;

std::vector<double> constantIn(const Model& model, std::string_view name) {
  return must(valueIn(model, name)->constant()->toDoubles());
}

TEST(OnnxReader, RecognisesModelsWithTheirFieldsInAnyOrder) {
  EXPECT_TRUE(recognises(fixtureBytes("nested").substr(0, 9)));
  EXPECT_TRUE(recognises(field(7, input("x")) + integer(1, 8)));
  EXPECT_FALSE(recognises("graph(%x):\n  return (%x)\n"));
  EXPECT_FALSE(recognises(""));
}

TEST(OnnxReader, ReadsEveryFormOfConstant) {
  const auto model = must(load(fixtureBytes("tensors")));
  EXPECT_THAT(constantIn(*model, "typed"), ElementsAre(1.5, -2));
  EXPECT_THAT(constantIn(*model, "narrow"), ElementsAre(-1, 2, 3));
  EXPECT_THAT(constantIn(*model, "raw"), ElementsAre(1, -0.5));
  EXPECT_THAT(constantIn(*model, "flat"), ElementsAre(0, 5, 7, 0));
  EXPECT_THAT(constantIn(*model, "pairs"), ElementsAre(5, 0, 0, 7));
  EXPECT_THAT(constantIn(*model, "tensor"), ElementsAre(0.5, 8));
  EXPECT_THAT(constantIn(*model, "one_int"), ElementsAre(-3));
  EXPECT_THAT(constantIn(*model, "many_ints"), ElementsAre(1, 2));
  EXPECT_THAT(constantIn(*model, "one_float"), ElementsAre(0.25));
  EXPECT_THAT(constantIn(*model, "many_floats"), ElementsAre(1, 2.5));
  EXPECT_EQ(valueIn(*model, "many_strings")->constant()->type().toString(), "string[2]");
}

TEST(OnnxReader, WeightsThatCanChangeAreNotConstant) {
  EXPECT_EQ(valueIn(*must(load(fixtureBytes("tensors"))), "preset")->constant(), nullptr);
  EXPECT_EQ(valueIn(*must(load(fixtureBytes("annotated"))), "w")->constant(), nullptr);
}

TEST(OnnxReader, ClosesNestedGraphs) {
  const auto model = must(load(fixtureBytes("nested")));
  ASSERT_OK(model->verify());
  const Node* branch = valueIn(*model, "z")->producer();
  EXPECT_EQ(namesOf(branch->operands()), "flag n count x");
  for (const Graph* graph : branch->subgraphs()) EXPECT_EQ(namesOf(graph->inputs()), "n count x");
  EXPECT_EQ(namesOf(branch->subgraphs()[1]->firstNode()->subgraphs()[0]->inputs()), "i go s n");
  ASSERT_EQ(model->functions().size(), 1);
  EXPECT_EQ(model->functions()[0]->name(), valueIn(*model, "a")->producer()->op());
  EXPECT_EQ(valueIn(*model, "a")->type().toString(), R"(f32["N", 4])");
}

TEST(OnnxReader, FindsScopesInNamesAndMetadata) {
  const auto model = must(load(fixtureBytes("annotated")));
  const Scope* named = valueIn(*model, "m")->producer()->origin().scope;
  EXPECT_EQ(named->path, "layer1.0.conv");
  EXPECT_EQ(named->parent->path, "layer1.0");
  const Origin& described = valueIn(*model, "y")->producer()->origin();
  EXPECT_EQ(described.scope->path, "a/b");
  EXPECT_EQ(described.scope->className, "torch.nn.ReLU");
  EXPECT_EQ(described.scope->parent->className, "demo.Net");
  EXPECT_EQ(described.sourceLine, "net.py:12");
}

TEST(OnnxReader, ReadsTheFirstIrVersion) {
  const auto model = must(load(fixtureBytes("oldest")));
  EXPECT_EQ(model->info().opsets.at(""), 1);
  EXPECT_EQ(*model->graph().firstNode()->argument("alpha"), Term::floating(0.5));
}

TEST(OnnxReader, GuessesAMissingKindWhateverTheOrderOfFields) {
  const std::string number = integer(3, 1);
  const std::string text = field(4, "a");
  for (const std::string& values : {number + text, text + number}) {
    const auto model = must(load(modelBytes(node("Op", {}, "y", field(5, field(1, "k") + values)))));
    EXPECT_EQ(*model->graph().firstNode()->argument("k"), Term::string("a"));
  }
}

TEST(OnnxReader, SortsNodesAlsoByWhatTheirGraphsRead) {
  const std::string branch = subgraph("then_branch", node("Abs", {"n"}, "t") + output("t"));
  const std::string bytes = modelBytes(
      cat(input("x"), node("Relu", {"z"}, "y"), node("If", {"x"}, "z", branch), node("Neg", {"x"}, "n"), output("y")));
  const auto model = must(load(bytes));
  EXPECT_EQ(opsOf(model->graph()), "Neg If Relu");
  EXPECT_EQ(must(encode(*model)), bytes);
}

TEST(OnnxReader, RefusesBrokenGraphs) {
  EXPECT_ERROR(load(modelBytes(node("Neg", {"b"}, "a") + node("Neg", {"a"}, "b"))), "has a cycle through");
  EXPECT_ERROR(load(modelBytes(node("Neg", {"x"}, "y"))), "'x' is used but never defined");
  EXPECT_ERROR(load(modelBytes(node("", {}, "x"))), "has no operator");
  EXPECT_ERROR(load(modelBytes(floats("w", 2, field(9, "1234")))), "initializer 'w': a tensor of f32[2]");
  EXPECT_ERROR(load(modelBytes(floats("w", UINT64_MAX, ""))), "impossible sizes");
}

TEST(OnnxReader, ShowsAValueThatIsDefinedTwiceButWritesNoEdit) {
  const CapturedLog log;
  const std::string bytes = modelBytes(cat(input("x"), node("Neg", {"x"}, "x"), node("Abs", {"x"}, "y"), output("y")));
  const auto model = must(load(bytes));
  EXPECT_THAT(log.text(), testing::HasSubstr("'x' is defined twice"));
  EXPECT_EQ(model->graph().lastNode()->operands()[0], model->graph().firstNode()->result());
  EXPECT_EQ(must(encode(*model)), bytes);
  model->graph().setName(valueIn(*model, "y"), "z");
  EXPECT_ERROR(encode(*model), "'x' is defined twice, so the model cannot be edited");
}

TEST(OnnxReader, WarnsOfAnInitializerThatIsDefinedTwiceAndTakesTheLast) {
  const CapturedLog log;
  const std::string twice = floats("w", 1, field(9, "lost")) + floats("w", 1, field(9, "kept"));
  const auto model = must(load(modelBytes(cat(twice, node("Neg", {"w"}, "y"), output("y")))));
  EXPECT_THAT(log.text(), testing::HasSubstr("the initializer 'w' is defined twice"));
  model->graph().setName(valueIn(*model, "y"), "z");
  const std::string edited = must(encode(*model));
  EXPECT_THAT(edited, testing::HasSubstr("kept"));
  EXPECT_THAT(edited, testing::Not(testing::HasSubstr("lost")));
}

TEST(OnnxReader, ReadsAModelWithoutAnIrVersion) {
  const CapturedLog log;
  const std::string graph = cat(input("w"), floats("w", 1, field(9, "1234")), node("Neg", {"w"}, "y"), output("y"));
  const std::string bytes = field(7, graph) + field(8, integer(2, 21));
  ASSERT_TRUE(recognises(bytes));
  EXPECT_FALSE(recognises(field(7, field(1, "another message"))));
  const auto model = must(load(bytes));
  EXPECT_THAT(log.text(), testing::HasSubstr("has no IR version"));
  EXPECT_EQ(valueIn(*model, "w")->constant(), nullptr);
  model->graph().setName(valueIn(*model, "y"), "z");
  EXPECT_EQ(must(load(must(encode(*model))))->info().formatVersion, "IR 10");
}

TEST(OnnxReader, RefusesEveryTruncation) {
  const std::string bytes = modelBytes(cat(input("x"), node("Neg", {"x"}, "y"), output("y")));
  for (size_t size = 1; size < bytes.size(); ++size) EXPECT_ERROR(load(bytes.substr(0, size)), "truncated");
}

TEST(OnnxReader, CapsNesting) {
  std::string graph;
  for (int depth = 0; depth < limits::kGraphNesting; ++depth)
    graph = node("If", {}, "y", subgraph("then_branch", graph));
  EXPECT_ERROR(load(modelBytes(graph)), "nested more than 64 deep");
}

TEST(OnnxReader, CountsNodesAndFieldsBeforeItBuildsAny) {
  // These nodes have no operator, which reading the first would find.
  std::string nodes(2 * limits::kNodes + 2, '\0');
  for (size_t i = 0; i < nodes.size(); i += 2) nodes[i] = field(1, "")[0];
  EXPECT_ERROR(load(modelBytes(nodes)), "more than 4000000 nodes");
  const std::string items = field(5, field(8, std::string(limits::kOnnxFields, '\1')));
  EXPECT_ERROR(load(modelBytes(node("", {}, "y", items))), "more than 24000000 operands, attributes and other fields");
}

TEST(OnnxReader, RefusesAFieldOfTheWrongTypeEvenIfALaterOneOverridesIt) {
  EXPECT_ERROR(load(modelBytes(field(13, integer(1, 3) + field(1, "name")))), "corrupt");
  EXPECT_ERROR(load(modelBytes(field(5, field(2, "text") + integer(2, 1) + field(9, "1234")))), "corrupt");
}

TEST(OnnxReader, RefusesEndlessShapes) {
  EXPECT_ERROR(load(modelBytes(field(5, field(1, std::string(limits::kRank + 1, '\1'))))), "more than 64 dimensions");
  EXPECT_ERROR(load(modelBytes(input(std::string(1 << 20, 'x')))), "longer than 1 MB");
}

TEST(OnnxReader, SurvivesFunctionsThatCallThemselves) {
  const std::string call = field(7, cat(field(1, "a"), field(2, "b"), field(4, "F")));
  const std::string again = field(7, cat(field(1, "b"), field(2, "c"), field(4, "F")));
  const std::string function = field(25, cat(field(1, "F"), field(4, "a"), field(5, "c"), call, again));
  const auto model = must(load(modelBytes(input("x") + node("F", {"x"}, "y")) + function));
  EXPECT_EQ(valueIn(*model, "y")->type().toString(), "?");
}

}  // namespace
}  // namespace graphmatch::onnx
