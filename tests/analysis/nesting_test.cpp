#include "analysis/nesting.h"

#include "base/text.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

/// A model whose one call runs `body` on the inputs %a and %b.
std::unique_ptr<Model> nesting(std::string_view dialect, std::string_view call, std::string_view body = "%a") {
  return modelOf(cat("dialect ", dialect, "\ngraph(%x, const %k: f32[] = 2): return (", call,
                     ")\nsubgraph g(%a, %b): return (", body, ')'));
}

Graph& nestedIn(const Model& model) { return *model.graphs().at(1); }

TEST(Nesting, SharedOperandsCarryTheirConstantsIn) {
  EXPECT_TRUE(
      nestedIn(*nesting("aten", "higher_order.wrap_with_set_grad_enabled(false, @g, %x, %k)")).inputs()[1]->constant());
  EXPECT_TRUE(nestedIn(*nesting("onnx", "Loop(%x, body=@g, captures %k)")).inputs()[1]->constant());
}

TEST(Nesting, LoopStateAndWrittenOperandsAreNotConstant) {
  EXPECT_FALSE(nestedIn(*nesting("onnx", "Loop(%k, body=@g, captures %x)")).inputs()[0]->constant());
  EXPECT_FALSE(nestedIn(*nesting("aten", "higher_order.map_impl(@g, [%k], [%x])")).inputs()[0]->constant());
  const auto written = nesting("aten", "higher_order.wrap_with_autocast(@g, %x, %k)", "aten.relu_.default(%b)");
  EXPECT_FALSE(nestedIn(*written).inputs()[1]->constant());
}

TEST(Nesting, AConstantThatNoGraphReadsIsDropped) {
  const std::unique_ptr<Model> model = nesting("onnx", "Loop(%x, body=@g, captures %k)");
  settleSharedOperands(*model->graph().firstNode());
  EXPECT_OK(model->verify());
  EXPECT_EQ(toText(model->graph()),
            "graph(%x):\n    %v = Loop(%x, body=@g)\n    return (%v)\n\nsubgraph g(%a):\n    return (%a)\n");
}

TEST(Nesting, OnlyKnownOwnersCanPassNewWeightsIn) {
  EXPECT_TRUE(canHoldNewWeights(nestedIn(*nesting("aten", "higher_order.map_impl(@g, [%x], [%k])"))));
  EXPECT_FALSE(canHoldNewWeights(nestedIn(*nesting("aten", "higher_order.brand_new(@g, %x, %k)"))));
}

}  // namespace
}  // namespace graphmatch
