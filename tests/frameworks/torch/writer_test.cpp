#include <nlohmann/json.hpp>

#include "frameworks/torch/archives.h"
#include "frameworks/torch/edits.h"

namespace graphmatch::pt2 {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::unique_ptr<Model> reread(const Model& model) { return must(read(must(written(model)))); }

nlohmann::json programOf(const Model& model) { return nlohmann::json::parse(graphText(must(written(model)))); }

Node* lastCall(const Model& model, std::string_view op) { return edits::callsOf(model, op).back(); }

class Pt2Writer : public ::testing::TestWithParam<std::string_view> {};
INSTANTIATE_TEST_SUITE_P(Layouts, Pt2Writer, ::testing::ValuesIn(kLayouts));

TEST_P(Pt2Writer, GivesBackWhatItReadCopiedOrEncodedAnew) {
  // Python's bare infinity is not JSON.
  const auto parsed = [](const Bytes& archive) {
    std::string text = graphText(archive);
    for (size_t at = 0; (at = text.find(" -Infinity", at)) != std::string::npos;) text.replace(at, 10, "\"bare\"");
    return nlohmann::json::parse(text);
  };
  for (const char* name : {"weights", "arguments", "dynamic", "selective", "branching"}) {
    const Bytes original = fixture(GetParam(), name);
    const auto model = must(read(original));
    EXPECT_EQ(entriesOf(must(written(*model))), entriesOf(original)) << name;
    EXPECT_EQ(parsed(must(written(*model, {.forceReencode = true}))), parsed(original)) << name;
  }
}

TEST_P(Pt2Writer, AddsWeightsUnderLegalKeysBeforeTheUsersInputs) {
  const auto model = open(GetParam(), "weights");
  const double numbers[] = {1, 2, 3, 4};
  Tensor turned = must(Tensor::fromDoubles(DType::F16, {2, 2}, numbers));
  turned.strides = {1, 2};
  model->graph().addWeight("first.weight.folded", turned);
  edits::addWeights(*model);
  const auto again = reread(*model);
  EXPECT_THAT(numbersOf(inputWithKey(*again, "first.weight_folded")), ElementsAre(1, 3, 2, 4));
  EXPECT_THAT(numbersOf(inputWithKey(*again, "training_1")), ElementsAre(5));
  EXPECT_THAT(numbersOf(inputWithKey(*again, "window")), ElementsAre(5, 7, 9, 11));
  EXPECT_EQ(again->graph().inputs().back()->name(), "x");
  EXPECT_EQ(inputWithKey(*again, "head")->role(), Role::Parameter);
}

TEST_P(Pt2Writer, ReplacesTheDataOfAWeight) {
  const auto model = open(GetParam(), "weights");
  const double numbers[] = {8, 9};
  const Tensor tensor = must(Tensor::fromDoubles(DType::F32, {2}, numbers));
  model->graph().setStored(inputWithKey(*model, "plain"), {"plain", &tensor, true});
  EXPECT_THAT(numbersOf(inputWithKey(*reread(*model), "plain")), ElementsAre(8, 9));
}

TEST_P(Pt2Writer, DropsAnOrphanedWeightButNotATiedOne) {
  const auto model = open(GetParam(), "weights");
  Graph& graph = model->graph();
  Value* bias = inputWithKey(*model, "second.bias");
  const std::string data(must(bias->constant()->packedBytes()).view());
  graph.replaceAllUses(bias, inputWithKey(*model, "first.bias"));
  graph.erase(bias->producer());
  graph.replaceAllUses(graph.inputs()[1], graph.inputs()[3]);
  graph.erase(graph.inputs()[1]->producer());
  const Bytes archive = must(written(*model));
  EXPECT_EQ(archive.view().find(data), std::string_view::npos);
  Entries entries = entriesOf(archive);
  const std::map<std::string_view, std::string_view> tableOfWeights = {
      {"flat", "dict.pt"}, {"pickled", "weights/model.pt"}, {"raw", "weights_config.json"}};
  const std::string_view suffix = tableOfWeights.at(GetParam());
  EXPECT_THAT(entryEnding(entries, suffix), HasSubstr("first.weight"));
  EXPECT_THAT(entryEnding(entries, suffix), Not(HasSubstr("second.bias")));
  EXPECT_EQ(entryEnding(entries, "note.txt"), "kept");
}

TEST_P(Pt2Writer, CompletesANewCallAndKeepsItsRule) {
  const auto model = open(GetParam(), "branching");
  edits::clampInsteadOfRelu(*model);
  const auto again = reread(*model);
  const Node* clamp = lastCall(*again, "aten.clamp.default");
  EXPECT_NE(clamp->graph().owner(), nullptr);
  EXPECT_EQ(clamp->rule(), "by \"hand\"");
  EXPECT_EQ(clamp->arguments()[0].name, "self");
  EXPECT_EQ(clamp->arguments()[1].passing, Passing::Named);
}

TEST_P(Pt2Writer, RestoresMergedOperatorsWithTheirParams) {
  const auto model = open(GetParam(), "branching");
  EXPECT_EQ(must(operatorModule(*model)), std::nullopt);
  const double numbers[] = {1.5, -2};
  const Tensor anchors = must(Tensor::fromDoubles(DType::F32, {2}, numbers));
  edits::merge(model->graph(), {model->graph(), 1, 3}, "graphmatch.Inner",
               {Argument::keyword("anchors", Term::tensor(anchors)), Argument::keyword("top k", Term::integer(5))});
  edits::merge(model->graph(), {model->graph(), 0, 2}, "acme.Outer");
  const auto again = reread(*model);
  EXPECT_OK(again->verify());
  EXPECT_EQ(again->graph().firstNode()->op(), "acme.Outer");
  const Node* inner = again->graph().firstNode()->body()->lastNode();
  EXPECT_EQ(inner->op(), "graphmatch.Inner");
  EXPECT_EQ(inner->body()->lastNode()->op(), "higher_order.cond");
  EXPECT_THAT(must(inner->argument("anchors")->asTensor()->toDoubles()), ElementsAre(1.5, -2));
  EXPECT_EQ(*inner->argument("top k"), Term::integer(5));
  EXPECT_EQ(must(operatorModule(*again)), must(operatorModule(*model)));
}

TEST_P(Pt2Writer, GivesAnExtractedPartSymbolsAndExamplesOfItsOwn) {
  const auto model = open(GetParam(), "dynamic");
  edits::extract(model->graph(), {model->graph(), model->graph().size() - 3, 2});
  const auto again = reread(*model);
  ASSERT_EQ(again->graph().inputs().size(), 1);
  const Value* input = again->graph().inputs()[0];
  ASSERT_EQ(again->info().symbols.size(), 1);
  EXPECT_EQ(input->type().shape->front().expression(), again->info().symbols[0].symbol);
  EXPECT_THAT(input->stored().tensor->dims, ElementsAre(25, 2));
}

TEST(Pt2Merging, EqualBodiesShareAnOverload) {
  const auto model = open("raw", "preserved");
  for (const auto& [first, count] : {std::pair(3, 3), std::pair(0, 3), std::pair(2, 2)}) {
    edits::merge(model->graph(), edits::Run(model->graph(), first, count), "graphmatch.Block");
  }
  const nlohmann::json nodes = programOf(*model)["graph_module"]["graph"]["nodes"];
  EXPECT_THAT(nodes[0]["target"].get<std::string>(), ::testing::StartsWith("torch.ops.graphmatch.Block.body_"));
  EXPECT_EQ(nodes[0]["target"], nodes[1]["target"]);
  EXPECT_NE(nodes[0]["target"], nodes[2]["target"]);
  EXPECT_EQ(reread(*model)->graph().firstNode()->next()->body()->firstNode()->origin().scope->path, "body.conv");
}

TEST(Pt2Signatures, FollowRenamedValuesAndGoWithErasedOnes) {
  const auto model = open("raw", "preserved");
  Graph& graph = model->graph();
  graph.setName(edits::callsOf(*model, "aten.relu")[0]->result(), "features");
  Node* relu = lastCall(*model, "aten.relu");
  graph.replaceAllUses(relu->result(), relu->operands()[0]);
  graph.erase(relu);
  std::map<std::string, nlohmann::json> signatures;
  const nlohmann::json program = programOf(*model);
  for (const auto& entry : program["graph_module"]["module_call_graph"]) signatures[entry["fqn"]] = entry["signature"];
  EXPECT_EQ(signatures.at("stem")["outputs"][0]["as_tensor"]["name"], "features");
  EXPECT_TRUE(signatures.at("body.relu").is_null());
}

TEST(Pt2Names, NestedGraphsOfOneNameAreToldApartOnceOneChanges) {
  const auto model = must(read(patched(fixture("raw", "branching"), "false_graph_0", "true_graph_0")));
  edits::clampInsteadOfRelu(*model);
  const auto again = reread(*model);
  const std::vector<Graph*> branches = lastCall(*again, "higher_order.cond")->subgraphs();
  EXPECT_NE(branches[0]->name(), branches[1]->name());
}

TEST(Pt2Types, UnknownStridesStayUnknownAndAMissingDeviceIsTheModels) {
  const auto model = open("raw", "dynamic");
  Value* sin = lastCall(*model, "aten.sin")->result();
  const Shape shape = *sin->type().shape;
  model->graph().setType(sin, Type::tensor(DType::F32, shape));
  const auto again = reread(*model);
  const Type& type = lastCall(*again, "aten.sin")->result()->type();
  EXPECT_FALSE(type.strides);
  EXPECT_THAT(lastCall(*again, "aten.sin")->result()->source(), HasSubstr("Mul(Integer(2), Symbol("));
  EXPECT_EQ(type.device, "cpu");
}

TEST(Pt2Refusals, NameTheNodeAndTheCause) {
  const auto withCall = [](std::string_view layout, std::string_view op, std::vector<Argument> more) {
    const auto model = open(layout, "dynamic");
    Node* cos = lastCall(*model, "aten.cos");
    more.insert(more.begin(), Argument::positional(cos->operands()[0]));
    edits::replace(cos, op, more);
    return written(*model);
  };
  const Argument one = Argument::positional(Term::integer(1));
  const Tensor tensor;
  EXPECT_OK(withCall("raw", "add", {one}));
  EXPECT_ERROR(withCall("raw", "aten.coz", {}), "cannot write 'cos': PyTorch has no operator 'aten.coz'");
  EXPECT_ERROR(withCall("raw", "aten.cos.Tensor", {}), "has no operator 'aten.cos.Tensor'");
  EXPECT_ERROR(withCall("raw", "aten.add.Tensor", {}), "needs the argument 'other'");
  EXPECT_ERROR(withCall("raw", "aten.add.Tensor", {one, Argument::keyword("alhpa", one.term)}), "'alhpa'");
  EXPECT_ERROR(withCall("raw", "aten.max.dim", {one}), "has 2 results, not 1");
  EXPECT_ERROR(withCall("raw", "acme.clip", {}), "binds arguments by name");
  EXPECT_ERROR(withCall("raw", "aten.add.Tensor", {Argument::positional(Term::tensor(tensor))}), "as a weight");
  EXPECT_ERROR(withCall("flat", "aten.to.dtype", {Argument::positional(Term::dtype(DType::F8E5M2))}), "cannot store");
  EXPECT_ERROR(written(Model()), "only a model that was read from a .pt2");
}

TEST(Pt2Refusals, NumbersCrossOnlyWherePyTorchLoadsThem) {
  const auto positionOf = [](const Model& model, const Node* node) {
    const std::vector<Node*> nodes = edits::nodesOf(model.graph());
    return static_cast<size_t>(std::find(nodes.begin(), nodes.end(), node) - nodes.begin());
  };
  const auto lastCallAlone = [&](std::string_view layout) {
    const auto model = open(layout, "dynamic");
    edits::extract(model->graph(), {model->graph(), positionOf(*model, lastCall(*model, "aten.add")), 1});
    return written(*model);
  };
  EXPECT_OK(lastCallAlone("pickled"));
  EXPECT_ERROR(lastCallAlone("flat"), "as an input; include the node that computes it");
  const auto model = open("raw", "selective");
  edits::merge(model->graph(), {model->graph(), 0, positionOf(*model, lastCall(*model, "_operator.le")) + 1}, "Part");
  EXPECT_ERROR(written(*model), "as one of several results");
}

TEST(Pt2Refusals, AValueNeedsItsTypeAndAWeightItsData) {
  const auto model = open("raw", "dynamic");
  Value* cos = lastCall(*model, "aten.cos")->result();
  const Type type = cos->type();
  model->graph().setType(cos, Type::tensor(DType::F32, Shape{Dim(), 2}));
  EXPECT_ERROR(written(*model), "'cos' has the type f32[?, 2], but a .pt2 needs its dtype and all its sizes");
  model->graph().setType(cos, Type());
  EXPECT_ERROR(written(*model), "'cos' has no type");
  model->graph().setType(cos, type);
  model->graph().addWeight("w", {.dtype = DType::F32, .dims = {1}});
  EXPECT_ERROR(written(*model), "'w': it has no data");
}

}  // namespace
}  // namespace graphmatch::pt2
