#include <nlohmann/json.hpp>

#include "graphmatch/io/io.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

/// Tied weights, a weight without data, a symbolic size, a nested graph and a name that a terminal would act on.
ModelSummary sampleSummary() {
  Model model;
  model.info().symbols = {{"s0", 2, std::nullopt}};
  Graph& graph = model.graph();
  graph.addInput({"x\x1b", model.intern(Type::tensor(DType::F32, Shape{Dim::symbolic("s0"), 3}))});
  const Tensor tied = must(Tensor::fromDoubles(DType::F32, {3}, std::vector<double>{1, 2, 3}));
  graph.addWeight("embedding", tied);
  graph.addWeight("head", tied);
  graph.addWeight("meta", Tensor{.dtype = DType::F16, .dims = {1000, 1250}});
  Graph& branch = model.createGraph("branch");
  branch.getNodeOrCreatePlaceHolder("a");
  EXPECT_OK(branch.createNode("Mul", {"a", "a"}, {"b"}));
  EXPECT_OK(graph.createNode("Mul", {"x\x1b", "head"}, {"y"}));
  EXPECT_OK(graph.createNode("If", {"y"}, {"z"}, {Argument::keyword("then", Term::graph(branch))}));
  return summarize(model);
}

TEST(Summary, AsText) {
  EXPECT_EQ(sampleSummary().toText(), R"(Model
  format   text
  dialect  generic

Inputs
  x\x1b  f32["s0", 3]

Outputs
  z  ?

Symbols
  s0  2 to inf

Weights: 2 tensors, 1250003 elements, 2.5 MB
  f16  1 tensor, 1250000 elements, 2.5 MB
  f32  1 tensor, 3 elements, 12 B

Operators: 3 nodes, with 1 nested graph
  Mul  2
  If   1
)");
}

TEST(Summary, AsJson) {
  const auto json = nlohmann::json::parse(sampleSummary().toJson());
  EXPECT_EQ(json["inputs"][0]["name"], "x\x1b");
  EXPECT_EQ(json["symbols"].dump(), R"([{"max":null,"min":2,"name":"s0"}])");
  EXPECT_EQ(json["weights"]["bytes"], 2'500'012);
  EXPECT_EQ(json["weights"]["dtypes"]["f32"]["tensors"], 1);
  EXPECT_EQ(json["operators"].dump(), R"({"If":1,"Mul":2})");
  EXPECT_EQ(json["nestedGraphs"], 1);
}

}  // namespace
}  // namespace graphmatch
