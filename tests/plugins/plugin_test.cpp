#include "subgraph/support.h"

namespace graphmatch {
namespace {

/// What the two modes of the example share: the result is the three inputs' channels side by side.
class BranchesOp : public ParserOp {
 public:
  static constexpr std::string_view opType = "MySubgraphPlugin";

  BranchesOp(std::string_view framework, const OpInfo& deconv, const OpInfo& concat) {
    params["framework"] = std::string(framework);
    params["stride"] = deconv.attributes.at("stride");
    params["axis"] = concat.attributes.at("axis");
    constants["table"] = must(Tensor::fromInts(DType::I64, {2}, std::vector<int64_t>{4, 2}));
  }

  absl::StatusOr<std::vector<Type>> inferShape(const std::vector<Type>& inputs) override {
    Type type = inputs.at(0);
    type.shape->at(1) = 3 + 4 + inputs.at(2).shape->at(1).size();
    return std::vector{type};
  }

  absl::Status nchwToNhwc() override {
    params["axis"] = 3;
    return absl::OkStatus();
  }

  absl::Status multiBatchTransform(int64_t originBatchSize, int64_t newBatchSize) override {
    params["batch"] = std::vector{originBatchSize, newBatchSize};
    return absl::OkStatus();
  }
};

struct NamedBranches : BranchesOp {
  static inline const Plugin::Names startNodes = {"Conv0", "Deconv0", "MaxPool0"};
  static inline const Plugin::Names endNodes = {"Concat0"};

  NamedBranches(std::string_view framework, const OpInfos& opInfos)
      : BranchesOp(framework, opInfos.at("Deconv0"), opInfos.at("Concat0")) {}
};

struct PatternBranches : BranchesOp {
  static inline const std::vector<PatternNode> patternNodes = {
      {"n0", "Conv"}, {"n1", "Deconv"}, {"n2", "MaxPool"}, {"n3", "Concat"}};
  static inline const std::vector<PatternEdge> patternEdges = {{"n0", "n3"}, {"n1", "n3", 0, 1}, {"n2", "n3", 0, 2}};

  PatternBranches(std::string_view framework, const OpInfos& opInfos)
      : BranchesOp(framework, opInfos.at("n1"), opInfos.at(3)) {}
};

template <typename Op>
absl::StatusOr<std::vector<PluginReport>> applyOne(Model& model, const PluginOptions& options = {}) {
  PluginRegistry registry;
  registry.add<Op>();
  return registry.apply(model, options);
}

template <typename Op>
class BothModes : public testing::Test {};
using Modes = testing::Types<NamedBranches, PatternBranches>;
TYPED_TEST_SUITE(BothModes, Modes, );

TYPED_TEST(BothModes, MergeTheFourNodes) {
  const auto model = modelOf(kBranches);
  const Node& call = *must(applyOne<TypeParam>(*model)).at(0).operators.at(0);
  EXPECT_EQ(callsOf(model->graph()), "a=Relu(x); Concat0=MySubgraphPlugin(a y z); out=Softmax(Concat0)");
  EXPECT_EQ(call.body()->size(), 4U);
  EXPECT_EQ(call.rule(), "MySubgraphPlugin");
  EXPECT_EQ(call.argument("framework")->text(), "Text");
  EXPECT_EQ(call.argument("stride")->asInt(), 2);
  EXPECT_EQ(call.argument("axis")->asInt(), 1);
  EXPECT_EQ(call.argument("batch"), nullptr);
  EXPECT_THAT(must(call.argument("table")->asTensor()->toInts()), testing::ElementsAre(4, 2));
}

TYPED_TEST(BothModes, CallTheHooks) {
  const auto model = modelOf(kBranches);
  const Node& call = *must(applyOne<TypeParam>(*model, {Layout::Nhwc, 8})).at(0).operators.at(0);
  EXPECT_OK(model->verify());
  EXPECT_EQ(namesOf(call.operands()), "a_nhwc y_nhwc z_nhwc");
  EXPECT_EQ(call.argument("axis")->asInt(), 3);
  EXPECT_THAT(call.argument("batch")->items(), testing::ElementsAre(Term::integer(1), Term::integer(8)));
}

std::string withConcatType(std::string_view annotation) {
  constexpr std::string_view kOwn = "%Concat0: f32[1, 9, 8, 8]";
  return std::string(kBranches).replace(kBranches.find(kOwn), kOwn.size(), cat("%Concat0", annotation));
}

TEST(Plugin, InferShapeGivesTheResultTypes) {
  const auto model = modelOf(withConcatType(""));
  EXPECT_EQ(must(applyOne<NamedBranches>(*model)).at(0).operators.at(0)->result()->type().toString(),
            "f32[1, 9, 8, 8]");
}

TEST(Plugin, InferShapeMayNotContradictTheModel) {
  const auto model = modelOf(withConcatType(": f32[1, 10, 8, 8]"));
  EXPECT_EQ(errorOf(applyOne<NamedBranches>(*model)),
            "plugin 'MySubgraphPlugin': inferShape: it gives f32[1, 9, 8, 8] for 'Concat0', which is f32[1, 10, 8, 8]");
  EXPECT_FALSE(model->edited());
}

struct SinglePool : ParserOp {
  static constexpr std::string_view opType = "Pool";
  static inline const Plugin::Names alias = {"MaxPool", "AveragePool"};

  SinglePool(std::string_view /*framework*/, const OpInfos& opInfos) { params = opInfos.at(0).attributes; }
};

TEST(Plugin, WithNeitherGroupTakesSingleOperators) {
  const auto model = modelOf(kBranches);
  const PluginReport report = must(applyOne<SinglePool>(*model)).at(0);
  EXPECT_EQ(sketchOf(report.regions.at(0)), "z -> MaxPool0 -> MaxPool0");
  EXPECT_EQ(report.operators.at(0)->op(), "Pool");
  EXPECT_EQ(report.operators.at(0)->argument("kernel")->items().size(), 2U);
  EXPECT_EQ(report.operators.at(0)->result()->type().toString(), "f32[1, 2, 8, 8]");
  EXPECT_THAT(must(applyOne<SinglePool>(*model)).at(0).regions, testing::IsEmpty());
}

TEST(Plugin, AMissingHookIsAnErrorThatNamesIt) {
  const auto model = modelOf(kBranches);
  EXPECT_EQ(errorOf(applyOne<SinglePool>(*model, {.layout = Layout::Nhwc})),
            "plugin 'Pool': nchwToNhwc: not implemented");
  EXPECT_EQ(errorOf(applyOne<SinglePool>(*model, {.batch = 2})), "plugin 'Pool': multiBatchTransform: not implemented");
  EXPECT_FALSE(model->edited());
}

TEST(Plugin, AnExceptionInALaterRegionChangesNothing) {
  const auto model = modelOf("graph(%x):\n %a = MaxPool(%x, kernel=2)\n %b = MaxPool(%a, kernels=2)\n return (%b)");
  PluginRegistry registry;
  registry.add({.opType = "MaxPool", .create = [](std::string_view, const OpInfos& infos) {
                  auto op = std::make_unique<ParserOp>();
                  op->params["k"] = infos.at(0).attributes.at("kernel");
                  return op;
                }});
  EXPECT_EQ(errorOf(registry.apply(*model)),
            "plugin 'MaxPool': it threw: nothing is called 'kernel'; did you mean 'kernels'?");
  EXPECT_FALSE(model->edited());
}

/// The calls after the plugins of `json`, or the error, which must have changed nothing.
std::string afterJson(std::string_view json, std::string_view text = kBranches) {
  const auto model = modelOf(text);
  PluginRegistry registry;
  absl::Status status = registry.addJson(json, "p.json");
  if (status.ok()) status = registry.apply(*model).status();
  EXPECT_TRUE(status.ok() || !model->edited());
  return status.ok() ? callsOf(model->graph()) : errorOf(status);
}

TEST(Plugin, PortsAreExact) {
  constexpr std::string_view kText =
      "graph(%x):\n %l, %r = Split(%x)\n %a = Add(%x, %r)\n %b = Add(%l, %a)\n return (%b)";
  const auto withPorts = [&](std::string_view ports) {
    return afterJson(
        cat(R"({"op_type": "M", "pattern_nodes": [["add", "Add"], ["s", "Split"]], "pattern_edges": [["s", "add", )",
            ports, "]]}"),
        kText);
  };
  EXPECT_EQ(withPorts(R"({"src_out_port": 1, "dst_in_port": 1})"), "a l=M(x); b=Add(l a)");
  EXPECT_EQ(withPorts(R"({"src_out_port": 1})"), "l r=Split(x); a=Add(x r); b=Add(l a)");
  EXPECT_EQ(withPorts("{}"), "plugin 'M': merging would make a cycle: 'l' -> 'a' -> 'b'");
}

TEST(Plugin, APatternMayHaveSeveralSinks) {
  EXPECT_EQ(afterJson(R"({"op_type": "M", "pattern_nodes": [["s", "Split"], ["v", "V"], ["u", "U"]],
                          "pattern_edges": [["s", "u"], ["s", "v", {"src_out_port": 1}]]})",
                      "graph(%x):\n %l, %r = Split(%x)\n %u = U(%l)\n %v = V(%r)\n return (%u, %v)"),
            "v u=M(x)");
}

TEST(Registry, OrdersByPriorityThenByHowSpecificAPluginIs) {
  const auto withPriority = [](int priority) {
    return afterJson(cat(R"([{"op_type": "One", "pattern_nodes": [["r", "Relu"]], "pattern_edges": [], "priority": )",
                         priority, R"(},
      {"op_type": "Two", "pattern_nodes": [["r", "Relu"], ["t", "Tanh"]], "pattern_edges": [["r", "t"]]},
      {"op_type": "Named", "start_nodes": ["c"], "end_nodes": ["d"]}])"),
                     "graph(%x):\n %a = Relu(%x)\n %b = Tanh(%a)\n %c = Relu(%b)\n %d = Tanh(%c)\n return (%d)");
  };
  EXPECT_EQ(withPriority(0), "b=Two(x); d=Named(b)");
  EXPECT_EQ(withPriority(1), "a=One(x); b=Tanh(a); d=Named(b)");
}

TEST(Registry, APatternMayNameAnEarlierPluginByItsAlias) {
  EXPECT_EQ(afterJson(R"([{"op_type": "One", "alias": "Relu", "priority": 1},
      {"op_type": "Two", "pattern_nodes": [["r", "Relu"], ["t", "Tanh"]], "pattern_edges": [["r", "t"]]}])",
                      "graph(%x):\n %a = Relu(%x)\n %b = Tanh(%a)\n return (%b)"),
            "b=Two(x)");
}

TEST(Registry, RefusesInconsistentPlugins) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"("start_nodes": ["a"])", "plugin 'M': start_nodes and end_nodes go together"},
      {R"("start_nodes": ["a"], "end_nodes": [])", "neither may be empty"},
      {R"("pattern_nodes": [["a", "A"]])", "pattern_nodes and pattern_edges go together"},
      {R"("start_nodes": ["a"], "end_nodes": ["a"], "pattern_edges": [])", "but not both"},
      {R"("pattern_nodes": [["a", "A"], ["a", "B"]], "pattern_edges": [])", "two pattern nodes are called 'a'"},
      {R"("pattern_nodes": [["a", "A"], ["b", "B"]], "pattern_edges": [])", "separate pieces"},
      {R"("pattern_nodes": [["conv", "A"]], "pattern_edges": [["conv", "cnov"]])", "did you mean 'conv'?"},
      {R"("pattern_nodes": [["a", "A"]], "pattern_edges": [["a", "a"]])", "pattern_edges make a cycle"},
      {R"("pattern_nodes": [["a", "A"], ["b", "B"]], "pattern_edges": [["a", "b"], ["a", "b"]])",
       "two edges lead to input 0"},
      {R"("pattern_edges": [["a", "b", {"dst_inport": 1}]])", "did you mean 'dst_in_port'?"},
      {R"("pattern_edges": [["a", "b", {"dst_in_port": -1}]])", "dst_in_port must be an integer from 0 up"},
      {R"("start_node": ["a"])", "p.json: unknown field 'start_node'; did you mean 'start_nodes'?"},
      {R"("layout": "HWC")", "layout must be"},
      {R"("op_type": "N")", "the field 'op_type' is given twice"},
      {R"("params": {"k": [1, "x"]})", "the param 'k' must be"},
      {R"("priority": 1e999)", "a number is too large"},
  };
  for (const auto& [fields, message] : cases) {
    EXPECT_THAT(afterJson(cat(R"({"op_type": "M", )", fields, '}')), testing::HasSubstr(std::string(message)));
  }
  EXPECT_EQ(afterJson("[]"), "p.json: it has no plugin");
  EXPECT_THAT(afterJson(std::string(100'000, '[')), testing::HasSubstr("nests more than"));
}

TEST(Registry, ShowsWhereJsonIsBroken) {
  EXPECT_EQ(afterJson("\xEF\xBB\xBF{\r\n  \"op_type\": \"é\",\r\n  \"é\" 1\r\n}"),
            "p.json:3:7: unexpected number literal; expected ':'\n  \"é\" 1\n      ^");
}

}  // namespace
}  // namespace graphmatch
