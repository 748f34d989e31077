#include <sstream>

#include "base/text.h"
#include "frameworks/tnn/tnn.h"
#include "graphmatch/base/limits.h"
#include "graphmatch/formats/net.h"
#include "support/inspection.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string protoText(std::string_view name) {
  return readFile(projectFile(cat("tests/fixtures/tnn/", name, ".tnnproto")));
}
std::unique_ptr<Model> readProto(std::string text) { return must(tnn::read(Bytes(std::move(text)))); }

std::string dumped(const Graph& graph) {
  std::ostringstream out;
  EXPECT_OK(graph.dump(out));
  return out.str();
}

/// Replaces `first` and `last`, a chain, as a rewrite does: the new node has no name, and the origin of `last`.
void replaceChain(Node* first, Node* last, std::string_view op, const std::vector<Argument>& arguments) {
  Graph& graph = last->graph();
  const ValueSpec result{last->result()->name()};
  Node* node = graph.draft({.op = op, .arguments = arguments, .results = {&result, 1}, .origin = &last->origin()});
  graph.insert(node, last);
  graph.replaceAllUses(last->result(), node->result());
  graph.erase(last);
  if (first != last) graph.erase(first);
}

TEST(TnnProto, UntouchedComesBackByteForByte) {
  for (const std::string& text :
       {protoText("first_version"), protoText("second_version"),
        std::string("\xEF\xBB\xBF\"1 0 1 4206624770,\"\r\n\"x  1:y 2,\"\r\n\" ,\"\r\n\"z,\"\r\n"
                    "\"1,\"\r\n\r\n\"Add  add 2 1 x y z\"")}) {
    EXPECT_TRUE(tnn::recognises(text));
    EXPECT_EQ(dumped(readProto(text)->graph()), text);
  }
}

TEST(TnnProto, EncodingAnewGivesTheSameText) {
  for (const std::string& text : {protoText("first_version"), protoText("second_version")}) {
    StringOutput out;
    ASSERT_OK(tnn::write(readProto(text)->graph(), out, {.forceReencode = true}));
    EXPECT_EQ(out.take(), text);
  }
}

TEST(TnnProto, ReadsTypedInputsConstantsAndSeveralOutputs) {
  const auto model = readProto(protoText("second_version"));
  const std::vector<Value*> inputs = model->graph().inputs();
  ASSERT_EQ(inputs.size(), 3);
  EXPECT_EQ(inputs[0]->type().toString(), "i32[1, ?]");
  EXPECT_EQ(inputs[1]->type().dtype, DType::Unknown);
  EXPECT_EQ(inputs[2]->role(), Role::Constant);
  EXPECT_EQ(model->graph().outputs()[0], layerNamed(*model, "split")->result(1));
}

TEST(TnnProto, OnlyAConvolutionsTokensHaveNames) {
  const auto model = readProto(protoText("first_version"));
  const Node* conv = layerNamed(*model, "stem/conv");
  EXPECT_EQ(*conv->argument("output_channels"), Term::integer(8));
  EXPECT_EQ(*conv->argument("pad_type"), Term::integer(-1));
  EXPECT_EQ(conv->argument("dilation_h"), nullptr);
  const Argument& upper = layerNamed(*model, "block/right")->arguments()[2];
  EXPECT_EQ(upper.passing, Passing::Positional);
  EXPECT_EQ(upper.term, Term::floating(6));
}

TEST(TnnProto, NamesGiveScopes) {
  const auto model = readProto(protoText("first_version"));
  EXPECT_EQ(layerNamed(*model, "block/sum")->origin().scope->path, "block");
  EXPECT_EQ(layerNamed(*model, "pool")->origin().scope, nullptr);
}

TEST(TnnProto, AFusedConvolutionKeepsItsNameAndGetsDefaults) {
  const auto model = readProto(protoText("first_version"));
  Node* conv = layerNamed(*model, "stem/conv");
  std::vector<Argument> arguments(conv->arguments().begin(), conv->arguments().end());
  arguments.push_back(Argument::keyword("activation", Term::integer(1)));
  replaceChain(conv, layerNamed(*model, "stem/relu"), "Convolution", arguments);
  const std::string text = dumped(model->graph());
  EXPECT_THAT(text, HasSubstr("\" 6 ,\"\n\"Convolution stem/conv 1 1 image stem 1 3 8 3 3 1 1 1 1 1 -1 1 1 1 ,\"\n"));
  EXPECT_THAT(text, HasSubstr("right 0.000000 6.000000 ,"));
}

TEST(TnnProto, TheHeaderFollowsEdits) {
  const auto model = readProto(protoText("first_version"));
  Node* pool = layerNamed(*model, "pool");
  model->graph().replaceAllUses(pool->result(), pool->operands()[0]);
  model->graph().erase(pool);
  const std::string text = dumped(model->graph());
  EXPECT_THAT(text, StartsWith("\"1 6 1 4206624770 ,\"\n\"image 1 3 32 32 ,\"\n\" image left prob right stem sum ,\"\n"
                               "\"prob ,\"\n\" 6 ,\"\n"));
  EXPECT_THAT(text, HasSubstr("ReLU stem/relu 1 1 stem stem ,"));
}

TEST(TnnProto, ABlobIsNotRewrittenInPlaceWhileItIsStillNeeded) {
  const auto model = readProto(protoText("first_version"));
  Graph& graph = model->graph();
  graph.setOperand(layerNamed(*model, "block/right")->use(0), layerNamed(*model, "stem/conv")->result());
  const auto again = readProto(dumped(graph));
  EXPECT_EQ(layerNamed(*again, "block/right")->operands()[0]->producer()->name(), "stem/conv");
  EXPECT_EQ(layerNamed(*again, "block/left")->operands()[0]->producer()->name(), "stem/relu");
}

TEST(TnnProto, AnOutputKeepsItsNameWhenItsInPlaceWriterIsReplaced) {
  const auto model = readProto("1 2 1 4206624770, x 1, x y, y, 2, Abs abs 1 1 x y, ReLU relu 1 1 y y,");
  Node* relu = layerNamed(*model, "relu");
  replaceChain(relu, relu, LAYER_TANH, {relu->arguments()[0]});
  EXPECT_THAT(dumped(model->graph()), HasSubstr("\"y ,\"\n\" 2 ,\"\n\"Abs abs 1 1 x y_1 ,\"\n\"Tanh y 1 1 y_1 y ,\""));
}

TEST(TnnProto, AMergedOperatorIsOneLayerWithItsParams) {
  const auto model = readProto(protoText("first_version"));
  Graph& body = model->createGraph("head");
  body.getNodeOrCreatePlaceHolder("x");
  ASSERT_OK(body.createNode(LAYER_SOFTMAX, {"x"}, {"y"}));
  Node* softmax = layerNamed(*model, "softmax");
  const std::vector<Term> anchors = {Term::integer(10), Term::integer(13)};
  replaceChain(softmax, softmax, "Head",
               {softmax->arguments()[0],
                Argument::keyword("threshold", Term::floating(0.25)),
                Argument::keyword("anchors", Term::list(anchors)),
                {"", Passing::Body, Term::graph(body)}});
  EXPECT_THAT(dumped(model->graph()), HasSubstr("\"Head prob 1 1 pooled prob 0.25 2 10 13 ,\"\n"));
}

TEST(TnnProto, RefusesToWriteALayerThatWouldNotLoad) {
  const auto model = readProto(protoText("first_version"));
  Node* pool = layerNamed(*model, "pool");
  replaceChain(pool, pool, LAYER_CONVOLUTION, {pool->arguments()[0], Argument::keyword("group", Term::integer(1))});
  std::ostringstream out;
  EXPECT_ERROR(model->graph().dump(out), "without a number for input_channels");
  EXPECT_EQ(out.str(), "");
}

TEST(TnnProto, AnyOtherGraphIsAViewWithAWarning) {
  Graph graph;
  graph.model().info().dialect = Dialect::Onnx;
  graph.getNodeOrCreatePlaceHolder("in:0");
  ASSERT_OK(graph.createNode("Resize", {"in:0"}, {"a, \"b\""}, {Argument::positional(Term())}));
  const CapturedLog log;
  const auto view = readProto(dumped(graph));
  EXPECT_THAT(log.text(), HasSubstr("only a view: it keeps the onnx operators"));
  EXPECT_THAT(log.text(), HasSubstr("absent arguments"));
  EXPECT_EQ(view->graph().inputs().size(), 1);
  EXPECT_EQ(view->graph().outputs()[0]->name(), "a___b_");
}

TEST(TnnProto, SizesAreCapped) {
  std::string text = cat("1 0 1 4206624770, x 1, , x, 1, Concat c ", limits::kTnnInputs, " 0");
  for (size_t i = 0; i < limits::kTnnInputs; ++i) append(text, " c", i);
  EXPECT_ERROR(tnn::read(Bytes(text + ',')), "more than 100000 inputs and constants");
  for (size_t i = 0; i < limits::kTnnWords / 4; ++i) text += " 0 0 0 0";
  EXPECT_ERROR(tnn::read(Bytes(text + ',')), "more than 3000000 words");
}

TEST(TnnProto, BadInputIsLocated) {
  const std::string head = "\"1 2 1 4206624770 ,\"\n\"x 1 ,\"\n\" ,\"\n\"y ,\"\n\" 1 ,\"\n";
  const auto errorIn = [](const std::string& text) { return errorOf(tnn::read(Bytes(text))); };
  EXPECT_THAT(errorIn("\"1 2 1 7 ,\""), StartsWith("1:1: the header's fourth number"));
  EXPECT_THAT(errorIn(head.substr(0, 25)), HasSubstr("cut short in its inputs"));
  EXPECT_THAT(errorIn("1 2 1 4206624772, x 3 1 0,"), StartsWith("1:19: expected a rank"));
  EXPECT_THAT(errorIn(head), HasSubstr("is it cut short?"));
  EXPECT_THAT(errorIn(head + "\"Clip a 1 1 x y 0.0"), StartsWith("6:2: the file is cut short"));
  EXPECT_THAT(errorIn(head + "\"Abs a one 1 x y ,\""), StartsWith("6:8: expected the number of inputs, found 'one'"));
  EXPECT_THAT(errorIn(head + "\"Abs a 1 9223372036854775807 x y ,\""), HasSubstr("2 words follow"));
  EXPECT_THAT(errorIn(head + "\"Abs a 1 1 x z ,\""), StartsWith("4:2: no layer writes the output 'y'"));
  EXPECT_THAT(errorIn(head + "Abs a 1 1 t y, Abs b 1 1 x t,"), HasSubstr("in the order in which they run"));
  EXPECT_OK(tnn::read(Bytes(head + "Abs a 1 1 x y,")));
}

}  // namespace
}  // namespace graphmatch
