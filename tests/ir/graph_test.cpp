#include <iterator>
#include <random>

#include "graphmatch/ir/model.h"
#include "ir/names.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

static_assert(std::ranges::forward_range<LinkedRange<Node>> && std::ranges::forward_range<LinkedRange<Use>>);

Node* draftCall(Graph& graph, Value* operand, std::string_view name = "y") {
  const Argument argument = Argument::positional(operand);
  const ValueSpec result{name};
  return graph.draft({.op = "Abs", .arguments = {&argument, 1}, .results = {&result, 1}});
}

TEST(Model, KnowsWhichOperatorsAreLeft) {
  Model model;
  Node* node = draftCall(model.graph(), model.graph().addInput({"x"}));
  EXPECT_FALSE(model.mayHaveOp(node->opId()));
  model.graph().insert(node);
  EXPECT_TRUE(model.mayHaveOp(node->opId()));
  model.graph().erase(node);
  EXPECT_FALSE(model.mayHaveOp(node->opId()));
}

TEST(Graph, BuildsByNameAndReturnsWhatIsUnused) {
  Graph graph;
  graph.getNodeOrCreatePlaceHolder("x");
  ASSERT_OK(graph.createNode("Abs", {"x"}, {"a"}));
  ASSERT_OK(graph.createNode("Split", {"a"}, {"b", "c"}));
  EXPECT_ERROR(graph.createNode("Abs", {"nope"}, {"d"}), "no value is called 'nope'");
  EXPECT_ERROR(graph.createNode("Abs", {"x"}, {"a"}), "'a' is taken");
  EXPECT_EQ(graph.outputs().size(), 2);
  ASSERT_OK(graph.markOutput("a"));
  EXPECT_THAT(graph.outputs(), ::testing::ElementsAre(graph.getNodeByTensorName("a")->result()));
  EXPECT_OK(graph.verify());
}

TEST(Graph, ADraftIsNotAUse) {
  Graph graph;
  Value* x = graph.addInput({"x"});
  Node* node = draftCall(graph, x);
  EXPECT_EQ(x->useCount(), 0);
  graph.insert(node);
  EXPECT_EQ(x->useCount(), 1);
  graph.erase(node);
  EXPECT_EQ(x->useCount(), 0);
  EXPECT_FALSE(node->attached());
}

TEST(Graph, VerifyFindsUseBeforeDefinition) {
  Graph graph;
  Node* first = draftCall(graph, graph.addInput({"x"}), "a");
  graph.insert(first);
  graph.insert(draftCall(graph, first->result(), "b"), first);
  EXPECT_ERROR(graph.verify(), "'b' reads 'a' before it is defined");
}

TEST(Graph, KeepsOrderUnderInsertionAtHotSpots) {
  Graph graph;
  Value* x = graph.addInput({"x"});
  std::mt19937 random(1);
  Node* spot = nullptr;
  for (int i = 0; i < 50'000; ++i) {
    Node* node = draftCall(graph, x);
    graph.insert(node, i % 7 == 0 ? graph.firstNode() : spot);
    if (!spot || random() % 3 == 0) spot = node;
  }
  EXPECT_OK(graph.verify());
}

TEST(Graph, AnEditMarksEveryOwner) {
  Model model;
  Graph& inner = model.createGraph("inner");
  Value* x = inner.addInput({"x"});
  const Argument branch = Argument::keyword("branch", Term::graph(inner));
  const Node* owner = model.graph().append({.op = "If", .arguments = {&branch, 1}});
  const Node* bystander = model.graph().append({.op = "Nop"});
  model.markUnedited();
  EXPECT_FALSE(model.edited());
  inner.setName(x, "renamed");
  EXPECT_TRUE(owner->edited() && model.edited());
  EXPECT_FALSE(bystander->edited());
}

TEST(ValueNames, OutputsWinTheirNames) {
  Graph graph;
  Node* inner = draftCall(graph, graph.addInput({""}));
  Node* last = draftCall(graph, inner->result());
  graph.insert(inner);
  graph.insert(last);
  graph.setOutputs(last->results());
  UniqueNames taken;
  const ValueNames names(graph, taken);
  EXPECT_EQ(names[last->result()], "y");
  EXPECT_EQ(names[inner->result()], "y_1");
  EXPECT_EQ(names[graph.inputs()[0]], "v");
  EXPECT_EQ(graph.model().freshName("y"), "y_1");
}

}  // namespace
}  // namespace graphmatch
