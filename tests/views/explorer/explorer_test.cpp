// Graphs built by hand, for what the archives do not show.

#include <array>

#include "base/status.h"
#include "views/explorer/python_text.h"
#include "views/explorer/viewer.h"

namespace graphmatch::explorer {
namespace {

TEST(Explorer, OnnxHasPortsAndKeepsWeightsBesideTheirUser) {
  const auto model = emptyModel(Format::Onnx, Dialect::Onnx);
  model->info().opsets[""] = 17;
  Graph& graph = model->graph();
  Value* x = graph.addInput({.name = "x"});
  Value* weight = graph.addInput({.name = "onnx::Conv_7"}, Role::Parameter);
  const Node* split = call(graph, "Split", {x}, {"a", "b"});
  const Origin* origin = model->intern(Origin{.scope = model->intern(Scope{.path = "layer1.0"})});
  const Node* conv = call(graph, "Conv", {split->result(1), weight, nullptr}, {"y"},
                          {Argument::keyword("group", Term::integer(2))}, {.name = "conv", .origin = origin});
  graph.setOutputs(conv->results());

  const Viewer view(*model, {.edgeIds = ViewOptions::EdgeIds::User});
  EXPECT_THAT(view.ids(), ElementsAre("x", "onnx::Conv_7", "a", "conv", "output"));
  EXPECT_EQ(view.place("conv"), "Conv in layer1/0");
  EXPECT_EQ(view.place("onnx::Conv_7"), "onnx::Conv_7 in layer1/0");
  EXPECT_THAT(view.edges("conv"), ElementsAre("a:1>0", "onnx::Conv_7:0>1"));
  EXPECT_THAT(view.inputNames("conv"), ElementsAre("0:X", "1:W"));
  EXPECT_EQ(view.attributes("conv"), (Attributes{{"auto_pad", "NOTSET"}, {"group", "2"}}));
  EXPECT_EQ(view.groups().at("").at("opset"), "17");
}

TEST(Explorer, IdsStayDistinctWhenNamesRepeatOrAreMissing) {
  const auto model = emptyModel(Format::Text, Dialect::Generic);
  Graph& graph = model->graph();
  Value* input = graph.addInput({.name = "output"});
  call(graph, "Op", {input}, {"v_1"}, {}, {.rule = "late"});
  call(graph, "Op", {input}, {"v_1"});
  call(graph, "Op", {input}, {""});
  call(graph, "Op", {input}, {});
  EXPECT_THAT(Viewer(*model).ids(), ElementsAre("output", "v_2", "v_1", "Op", "Op_1", "output_1"));
}

TEST(Explorer, IdsStayDistinctWhenNamesAreMalformedOrEndless) {
  const auto model = emptyModel(Format::Text, Dialect::Generic);
  const std::string stem(1024, 'n');
  for (const std::string& name : {cat("\xfe"), cat("\xff"), cat("层"), cat(stem, 'a'), cat(stem, 'b')}) {
    call(model->graph(), "Op", {}, {name});
  }
  EXPECT_THAT(Viewer(*model).ids(), ElementsAre("\\xfe", "\\xff", "层", stem, stem + "_1", "output"));
}

TEST(Explorer, RebuildsTheNodesThatAnArchiveLeavesOut) {
  const auto model = emptyModel(Format::Pt2, Dialect::Aten);
  Graph& graph = model->graph();
  Value* x = graph.addInput({.name = "x"});
  const std::array edges = {Term::integer(1), Term::integer(2)};
  const std::array tree = {Term::integer(0), Term::list(edges)};
  call(graph, "aten.histogramdd.default", {x}, {"getitem", "getitem_2", "getitem_3"}, {},
       {.resultTree = Term::list(tree)});
  const Node* max = call(graph, "aten.max.dim", {x}, {"values", ""});
  graph.setType(max->result(1), {.kind = Type::Kind::None});
  for (int i = 0; i < 2; ++i) {
    Graph& body = model->createGraph("submod_1");
    call(graph, "higher_order.wrap", {}, {}, {Argument::positional(Term::graph(body))});
  }

  const Viewer view(*model);
  EXPECT_THAT(view.ids(),
              ElementsAre("x", "histogramdd_default", "getitem", "getitem_1", "getitem_2", "getitem_3", "max_dim",
                          "values", "as_none", "submod_1", "wrap", "submod_2", "wrap_1", "output"));
  EXPECT_THAT(view.edges("getitem_1"), ElementsAre("histogramdd_default:1>0"));
  EXPECT_THAT(view.edges("getitem_3"), ElementsAre("getitem_1:1>0"));
}

TEST(Explorer, TextHasTheNamesOfItsDialectButIsNotDrawnAsFx) {
  const auto model = emptyModel(Format::Text, Dialect::Aten);
  Graph& graph = model->graph();
  Value* x = graph.addInput({.name = "x"});
  const Node* max = call(graph, "aten.max.dim", {x}, {"values", "indices"});
  call(graph, "aten.contiguous.default", {max->result(1)}, {"y"});

  const Viewer view(*model);
  EXPECT_THAT(view.ids(), ElementsAre("x", "values", "y", "output"));
  EXPECT_EQ(view.place("values"), "max in ");
  EXPECT_THAT(view.edges("y"), ElementsAre("values:1>0"));
  EXPECT_EQ(view.attributes("y"), (Attributes{{"memory_format", "0"}, {"overload", "default"}}));
  EXPECT_EQ(Viewer(*model, {.style = ViewOptions::Style::Adapter}).place("values"), "aten.max in ");
}

TEST(Explorer, TheDialectSaysWhatGoesBeforeADtype) {
  const Type type = Type::tensor(DType::F32, Shape{2});
  EXPECT_EQ(PythonText("").typeText(type, ViewOptions::Style::Adapter), "float32[2]");
  EXPECT_EQ(PythonText("acme.").typeText(type, ViewOptions::Style::Adapter), "acme.float32[2]");
  EXPECT_EQ(PythonText("acme.").typeText(type, ViewOptions::Style::Readable), "Float[2]");
}

TEST(Explorer, TextTakesItsHierarchyFromNames) {
  const auto model = emptyModel(Format::Text, Dialect::Generic);
  call(model->graph(), "Conv", {}, {"/layer1/layer1.0/y"});
  EXPECT_EQ(Viewer(*model).place("/layer1/layer1.0/y"), "Conv in layer1/layer1.0");
}

TEST(Explorer, OldReleasesRenameOperatorsThatReturnNumbers) {
  const auto model = emptyModel(Format::Pt2, Dialect::Aten);
  Graph& graph = model->graph();
  graph.setType(call(graph, "aten.item.default", {}, {"count"})->result(), {.kind = Type::Kind::Int});
  graph.setType(call(graph, "_operator.neg", {}, {"minus"})->result(), {.kind = Type::Kind::Int});
  model->info().opsets["torch"] = 204;
  EXPECT_THAT(Viewer(*model).ids(), ElementsAre("item_default", "minus", "output"));
  model->info().opsets["torch"] = 205;
  EXPECT_THAT(Viewer(*model).ids(), ElementsAre("count", "minus", "output"));
}

TEST(Explorer, ARepeatedGraphIsShownOnceUntilAnEditPartsItsCopies) {
  const auto model = emptyModel(Format::Pt2, Dialect::Aten);
  Graph* body = nullptr;
  for (int i = 0; i < 2; ++i) {
    body = &model->createGraph("block", "same bytes");
    call(model->graph(), "higher_order.wrap", {}, {}, {Argument::positional(Term::graph(*body))});
  }
  model->markUnedited();
  EXPECT_EQ(Viewer(*model).graphs().size(), 2);
  EXPECT_EQ(Viewer(*model).node("wrap_1").at("subgraphIds"), Json{"block"});
  call(*body, "aten.rand.default", {}, {"rand"});
  EXPECT_EQ(Viewer(*model).node("wrap_1").at("subgraphIds"), Json{"block_1"});
}

TEST(Explorer, ArgumentsReadAsInPython) {
  const auto model = emptyModel(Format::Pt2, Dialect::Aten);
  Graph& graph = model->graph();
  Value* x = graph.addInput({.name = "x", .type = model->intern(Type::tensor(DType::F32, Shape{}))}, Role::Buffer);
  const std::array mixed = {Term::string("it's"), Term::boolean(true), Term::floating(1e-5), Term()};
  const std::array parts = {Term::floating(1), Term::floating(-0.5)};
  const std::array tensors = {Term(), Term::value(x)};
  call(graph, "acme.mix.default", {x}, {"mix"},
       {Argument::keyword("mixed", Term::list(mixed)), Argument::keyword("to", Term::dtype(DType::BF16)),
        Argument::keyword("z", Term::list(parts, Term::ListKind::Complex)),
        Argument::keyword("at", Term::list(tensors))});
  call(graph, "aten.contiguous.default", {x}, {"contiguous"});

  const Viewer view(*model);
  EXPECT_EQ(view.place("mix"), "acme.mix in ");
  EXPECT_EQ(view.attributes("mix"), (Attributes{{"arg0", "Tensor"},
                                                {"mixed", R"(["it's", True, 1e-05, None])"},
                                                {"to", "torch.bfloat16"},
                                                {"z", "(1-0.5j)"},
                                                {"at", "List[Optional[Tensor]]"},
                                                {"overload", "default"}}));
  EXPECT_EQ(view.attributes("contiguous")["memory_format"], "0");
  EXPECT_EQ(Viewer(*model, {.style = ViewOptions::Style::Adapter}).attributes("mix")["at"], "[None, x]");
}

TEST(Explorer, ShowsNoDefaultThatTheFilesReleaseLacks) {
  const auto model = emptyModel(Format::Pt2, Dialect::Aten);
  call(model->graph(), "aten.scaled_dot_product_attention.default", {}, {"attention"});
  for (const int64_t release : {204, 205}) {
    model->info().opsets["torch"] = release;
    EXPECT_EQ(Viewer(*model).attributes("attention").contains("enable_gqa"), release == 205);
  }
}

TEST(Explorer, OddNamesCannotBreakTheDocumentOrTheHierarchy) {
  const auto model = emptyModel(Format::Pt2, Dialect::Aten);
  const Scope* scope = model->intern(Scope{.path = "a/b.c;d.e\\.\"\xff"});
  call(model->graph(), "x\"\n", {}, {"\"},\t"}, {}, {.origin = model->intern(Origin{.scope = scope})});
  EXPECT_EQ(Viewer(*model).place("\"},\t"), "x\"\n in a\\/b/c_d/e_/\"\uFFFD");
}

TEST(Explorer, BodiesAndFunctionsAreSubgraphs) {
  const auto model = emptyModel(Format::Onnx, Dialect::Onnx);
  model->addFunction(model->createGraph("graph"));
  Graph& body = model->createGraph("");
  call(body, "Relu", {body.addInput({.name = "in"})}, {"inner"});
  Value* x = model->graph().addInput({.name = "x"});
  call(model->graph(), "graph", {x}, {"called"});
  call(model->graph(), "graphmatch.Head", {x}, {"head"}, {{.passing = Passing::Body, .term = Term::graph(body)}});

  const Viewer view(*model);
  EXPECT_EQ(view.node("called").at("subgraphIds"), Json{"graph_1"});
  EXPECT_EQ(view.node("head").at("subgraphIds"), Json{"head/body"});
  EXPECT_THAT(view.edges("head"), ElementsAre("x:0>0"));
  EXPECT_THAT(view.ids(2), ElementsAre("in", "inner", "output"));
}

TEST(Explorer, EachHighlightedGroupHasItsOwnColour) {
  const auto model = emptyModel(Format::Text, Dialect::Generic);
  const Node* a = call(model->graph(), "A", {}, {"a"});
  const Node* b = call(model->graph(), "B", {}, {"b"});
  call(model->graph(), "C", {}, {"c"}, {}, {.rule = "fuse"});

  const Viewer view(*model, {.highlights = {{a}, {b}}});
  EXPECT_NE(view.node("a").at("style"), view.node("b").at("style"));
  EXPECT_FALSE(view.node("c").contains("style"));
  EXPECT_EQ(view.attributes("c")["made by"], "fuse");
  EXPECT_TRUE(Viewer(*model, {.highlightNew = true}).node("c").contains("style"));
}

TEST(Explorer, UnreadableDataIsAnErrorOnlyInAnArchive) {
  const auto model = emptyModel(Format::Onnx, Dialect::Onnx);
  const auto fail = []() -> absl::StatusOr<Bytes> { return invalid("gone"); };
  model->graph().addWeight("w", {.dtype = DType::F32, .storage = Storage::deferred(4, fail)});

  const CapturedLog log;
  EXPECT_FALSE(Viewer(*model).attributes("w").contains("__value"));
  EXPECT_EQ(log.text(), "some constants are shown without their values: 'w': gone\n");
  model->info().format = Format::Pt2;
  StringOutput out;
  EXPECT_ERROR(write(*model, {}, out), "'w': gone");
}

}  // namespace
}  // namespace graphmatch::explorer
