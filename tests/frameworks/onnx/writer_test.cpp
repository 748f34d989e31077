#include "frameworks/onnx/support.h"

namespace graphmatch::onnx {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Replaces the producer of `name` by a call on its first operand.
Node* replaceProducer(const Model& model, std::string_view name, std::string_view op, std::vector<Argument> more = {},
                      std::string_view nodeName = {}) {
  Graph& graph = model.graph();
  Node* old = graph.getNodeByTensorName(name);
  more.insert(more.begin(), Argument::positional(old->operands()[0]));
  const ValueSpec result{name, &old->result()->type()};
  Node* call = graph.draft({.op = op,
                            .name = nodeName,
                            .arguments = more,
                            .results = {&result, 1},
                            .origin = &old->origin(),
                            .rule = "swap"});
  graph.insert(call, old);
  graph.replaceAllUses(old->result(), call->result());
  graph.erase(old);
  return call;
}

std::unique_ptr<Model> reloaded(const Model& model) { return must(load(must(encode(model)))); }

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) ++count;
  return count;
}

TEST(OnnxWriter, CopiesUntouchedModelsAndReencodesThemToTheSameSize) {
  for (const std::string_view name : {"tensors", "nested", "annotated", "oldest"}) {
    const std::string bytes = fixtureBytes(name);
    const auto model = must(load(bytes));
    EXPECT_EQ(must(encode(*model)), bytes) << name;
    const std::string anew = must(encode(*model, {.forceReencode = true}));
    EXPECT_NE(anew, bytes) << name;
    EXPECT_EQ(anew.size(), bytes.size()) << name;
    EXPECT_EQ(must(encode(*must(load(anew)), {.forceReencode = true})), anew) << name;
  }
}

TEST(OnnxWriter, KeepsUnknownFieldsAndWordsThroughEdits) {
  const auto model = must(load(fixtureBytes("annotated")));
  model->graph().setName(valueIn(*model, "x"), "image");
  model->graph().setName(valueIn(*model, "l"), "leaky");
  const std::string bytes = must(encode(*model));
  EXPECT_EQ(occurrences(bytes, "future"), 6);
  for (const char* kept : {"a node's words", "an attribute's words", "DATA_BATCH", "licence", "better"})
    EXPECT_THAT(bytes, HasSubstr(kept));
  EXPECT_THAT(bytes, Not(HasSubstr("SCALE_TENSOR")));
}

TEST(OnnxWriter, NewNodesKeepTheirOriginAndRule) {
  for (const std::string_view nodeName : {"", "fused"}) {
    const auto model = must(load(fixtureBytes("annotated")));
    replaceProducer(*model, "m", "Neg", {}, nodeName);
    replaceProducer(*model, "y", "Abs", {}, nodeName);
    const auto again = reloaded(*model);
    const Node& first = *again->graph().firstNode();
    const Node& last = *again->graph().lastNode();
    EXPECT_EQ(first.name(), nodeName.empty() ? "/layer1/layer1.0/conv/Neg" : "fused");
    EXPECT_EQ(last.name(), nodeName.empty() ? "" : "fused_1");
    EXPECT_EQ(first.origin().scope->path, "layer1.0.conv");
    EXPECT_EQ(last.origin().scope->className, "torch.nn.ReLU");
    EXPECT_EQ(last.origin().sourceLine, "net.py:12");
    EXPECT_EQ(last.rule(), "swap");
  }
}

TEST(OnnxWriter, RenamesOnRequest) {
  const auto model = must(load(fixtureBytes("tensors")));
  for (const std::string_view name : {"y", "flat", "typed"})
    model->graph().setName(valueIn(*model, name), cat(name, '2'));
  const auto again = reloaded(*model);
  EXPECT_EQ(again->graph().outputs()[0]->name(), "y2");
  EXPECT_THAT(must(valueIn(*again, "flat2")->constant()->toDoubles()), testing::ElementsAre(0, 5, 7, 0));
  EXPECT_THAT(must(valueIn(*again, "typed2")->constant()->toDoubles()), testing::ElementsAre(1.5, -2));
}

TEST(OnnxWriter, NeverShadowsAnOuterValue) {
  const auto model = must(load(fixtureBytes("nested")));
  model->graph().setName(valueIn(*model, "n"), "s");
  const auto again = reloaded(*model);
  const Graph& loop = *valueIn(*again, "z")->producer()->subgraphs()[1]->firstNode()->subgraphs()[0];
  EXPECT_THAT(loop.lastNode()->operands(), testing::ElementsAre(loop.inputs()[2], loop.inputs()[3]));
}

TEST(OnnxWriter, KeepsTheInterfacesOfNestedGraphs) {
  const std::string step = cat(input("x"), node("Neg", {"x"}, "r"), output("r"));
  const std::string search = node("Search", {"a"}, "r", subgraph("first", step) + subgraph("later", step));
  const auto model = must(load(modelBytes(cat(input("x"), node("Relu", {"x"}, "a"), search, output("r")))));
  replaceProducer(*model, "a", "Abs");
  const auto again = reloaded(*model);
  const std::vector<Graph*> steps = again->graph().lastNode()->subgraphs();
  ASSERT_EQ(steps.size(), 2);
  for (const Graph* nested : steps) {
    EXPECT_EQ(nested->inputs()[0]->name(), "x");
    EXPECT_EQ(nested->outputs()[0]->name(), "r");
  }
}

TEST(OnnxWriter, RefusesToRenameAnInputThatItsOwnerMayLookUp) {
  const std::string step = subgraph("step", cat(input("i"), node("Add", {"i", "x"}, "r"), output("r")));
  const auto model = must(load(modelBytes(cat(input("x"), node("Search", {}, "y", step), output("y")))));
  model->graph().setName(valueIn(*model, "x"), "i");
  EXPECT_ERROR(encode(*model), "would have two values called 'i'");
}

TEST(OnnxWriter, StatesOnlyTheTypesThatCannotBeInferredAgain) {
  const std::string bytes = modelBytes(
      cat(input("x"), node("Neg", {"x"}, "a"), node("Abs", {"a"}, "b"), node("Exp", {"b"}, "y"), output("y")));
  for (const std::string_view op : {"Relu", "acme.Negate"}) {
    const auto model = must(load(bytes));
    replaceProducer(*model, "a", op);
    const auto again = reloaded(*model);
    EXPECT_EQ(valueIn(*again, "b")->type().toString(), "f32[]");
    EXPECT_EQ(valueIn(*again, "a")->source().empty(), op == "Relu");
    EXPECT_TRUE(valueIn(*again, "b")->source().empty());
  }
}

TEST(OnnxWriter, DeclaresAValueOnceWhenTheOutputsChange) {
  const std::string nodes = cat(node("Custom", {"x"}, "a"), node("Neg", {"a"}, "b"));
  const auto model = must(load(modelBytes(cat(input("x"), nodes, field(13, scalar("b")), output("a")))));
  model->graph().setOutputs(std::vector{valueIn(*model, "b")});
  const std::string bytes = must(encode(*model));
  EXPECT_EQ(occurrences(bytes, scalar("a")), 1);
  EXPECT_EQ(occurrences(bytes, scalar("b")), 1);
}

TEST(OnnxWriter, WritesAChangedInputType) {
  const auto model = must(load(fixtureBytes("nested")));
  model->graph().setType(valueIn(*model, "x"), Type::tensor(DType::F32, Shape{8, 4}));
  EXPECT_EQ(valueIn(*reloaded(*model), "x")->type().toString(), "f32[8, 4]");
}

TEST(OnnxWriter, WritesAModelThatWasBuiltByHand) {
  Model model;
  model.info().dialect = Dialect::Onnx;
  model.graph().addInput({"x", model.intern(Type::tensor(DType::F16, Shape{3}))});
  ASSERT_OK(model.graph().createNode("Relu", {"x"}, {"y"}));
  EXPECT_ERROR(encode(model), "states no version");
  model.info().opsets[""] = 21;
  const auto again = reloaded(model);
  EXPECT_EQ(again->info().formatVersion, "IR 10");
  EXPECT_EQ(again->graph().outputs()[0]->type().toString(), "f16[3]");
}

TEST(OnnxWriter, RefusesWhatCouldNotLoad) {
  const auto errorAfter = [](std::string_view op, const std::vector<Argument>& more) {
    const auto model = must(load(fixtureBytes("annotated")));
    replaceProducer(*model, "y", op, more);
    return encode(*model);
  };
  EXPECT_ERROR(errorAfter("Gelu", {}), "calls Gelu, which opset 18 lacks");
  EXPECT_ERROR(errorAfter("Add", {Argument::positional(Term::integer(1))}), "ONNX inputs are values");
  EXPECT_ERROR(errorAfter("Softmax", {Argument::keyword("axis", Term::floating(0.5))}), "axis=0.5");

  const auto model = must(load(fixtureBytes("annotated")));
  model->graph().setName(valueIn(*model, "m"), "other");
  EXPECT_ERROR(encode(*model), "training information needs 'm'");
}

}  // namespace
}  // namespace graphmatch::onnx
