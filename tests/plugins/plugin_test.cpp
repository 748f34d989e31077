// Plugins that are written in C++.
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
  return with(std::string(kBranches), "%Concat0: f32[1, 9, 8, 8]", cat("%Concat0", annotation));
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

}  // namespace
}  // namespace graphmatch
