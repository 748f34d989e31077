#include "graphmatch/formats/view.h"
#include "views/explorer/viewer.h"

namespace graphmatch::explorer {
namespace {

/// `x`, `w` -> `mul` -> `split` -> `relu` -> `tanh`, and two assertions, which have no names.
class Diff : public testing::Test {
 protected:
  Diff() {
    graph.setOutputs(tanh->results());
    diff.emplace(*model);
  }

  /// Puts a call of `op` on `operand` in the place of `removed`, the last of which gives it its name and users.
  Node* replace(const std::vector<Node*>& removed, std::string_view op, Value* operand) {
    Value* old = removed.back()->result();
    Node* added = call(graph, op, {operand}, {old->name()}, {}, {.rule = "rule"});
    graph.move(added, removed.back());
    graph.replaceAllUses(old, added->result());
    remove(removed, {added});
    return added;
  }

  void remove(const std::vector<Node*>& removed, const std::vector<const Node*>& added = {}) {
    for (auto node = removed.rbegin(); node != removed.rend(); ++node) graph.erase(*node);
    diff->record(std::vector<const Node*>(removed.begin(), removed.end()), added);
  }

  /// Writes the files, and returns each entry as `left ids = right ids`.
  std::vector<std::string> entries() const {
    EXPECT_OK(diff->write(folder / "diff"));
    const Json mapping = Json::parse(readFile(folder / "diff/mapping.json"));
    EXPECT_EQ(mapping.at("type"), "sync_navigation");
    EXPECT_EQ(mapping.at("showDiffHighlights"), true);
    std::vector<std::string> entries;
    for (const Json& entry : mapping.at("mappingEntries")) {
      const auto side = [&](const char* key) { return join(entry.at(key).get<std::vector<std::string>>(), " "); };
      entries.push_back(cat(side("leftNodeIds"), " = ", side("rightNodeIds")));
    }
    return entries;
  }

  Viewer side(std::string_view name) const { return Viewer(readFile(folder / cat("diff/", name, ".json"))); }

  TemporaryFolder folder;
  std::unique_ptr<Model> model = emptyModel(Format::Pt2, Dialect::Aten);
  Graph& graph = model->graph();
  Value* x = graph.addInput({.name = "x"});
  Value* w = graph.addInput({.name = "w"}, Role::Parameter);
  Node* firstAssertion = call(graph, "aten._assert_async.default", {x}, {});
  Node* secondAssertion = call(graph, "aten._assert_async.default", {x}, {});
  Node* mul = call(graph, "aten.mul.Tensor", {x, w}, {"mul"});
  Node* split = call(graph, "aten.split.Tensor", {mul->result()}, {"getitem", "getitem_1"});
  Node* relu = call(graph, "aten.relu.default", {split->result()}, {"relu"});
  Node* tanh = call(graph, "aten.tanh.default", {relu->result()}, {"tanh"});
  std::optional<ExplorerDiff> diff;
};

TEST_F(Diff, AnUntouchedModelIsTheSameOnBothSides) {
  EXPECT_THAT(entries(), ElementsAre());
  EXPECT_EQ(readFile(folder / "diff/before.json"), readFile(folder / "diff/after.json"));
}

TEST_F(Diff, LinksOldNodesAndTheirGetitemsToTheNewOnes) {
  replace({w->producer(), mul, split, relu}, "aten.silu.default", x);
  EXPECT_THAT(entries(), ElementsAre("w mul split_tensor getitem getitem_1 relu = relu"));
  EXPECT_EQ(side("before").place("relu"), "relu in ");
  EXPECT_EQ(side("after").place("relu"), "silu in ");
  EXPECT_TRUE(side("after").node("relu").contains("style"));
  EXPECT_FALSE(side("after").node("tanh").contains("style"));
}

TEST_F(Diff, ACascadeIsOneEntry) {
  Node* first = replace({split, relu}, "aten.silu.default", mul->result());
  replace({first, tanh}, "aten.mish.default", mul->result());
  EXPECT_THAT(entries(), ElementsAre("split_tensor getitem getitem_1 relu tanh = tanh"));
}

TEST_F(Diff, InventedIdsDoNotShiftWhenANodeGoes) {
  remove({firstAssertion});
  EXPECT_THAT(entries(), ElementsAre("_assert_async_default = "));
  EXPECT_THAT(side("after").ids(), testing::Contains("_assert_async_default_1"));
}

TEST_F(Diff, ANodeThatInheritsAnOutputsNameJoinsTheEntry) {
  graph.replaceAllUses(tanh->result(), relu->result());
  graph.setName(relu->result(), "tanh");
  remove({tanh});
  EXPECT_THAT(entries(), ElementsAre("relu tanh = tanh"));
}

TEST_F(Diff, AFailureReplacesNoFile) {
  writeFile(folder / "before.json", "old");
  std::filesystem::create_directory(folder / "mapping.json");
  EXPECT_ERROR(diff->write(folder.path()), "mapping.json");
  EXPECT_EQ(readFile(folder / "before.json"), "old");
  EXPECT_THAT(folder.list(), ElementsAre("before.json", "mapping.json"));
  EXPECT_ERROR(diff->write(folder / "before.json/diff"), "cannot make the folder");
}

}  // namespace
}  // namespace graphmatch::explorer
