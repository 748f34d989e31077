#include "analysis/graph_facts.h"

#include "base/text.h"
#include "support/graphs.h"
#include "support/inspection.h"

namespace graphmatch {
namespace {

/// The facts about some statements on the inputs %x and %y and the constant %k.
class Analysis {
 public:
  explicit Analysis(std::string_view statements, std::string_view rest = "return ()")
      : model_(modelOf(cat("dialect aten\ngraph(%x: f32[2], %y: f32[2], const %k: f32[2] = [1, 2]):\n", statements,
                           '\n', rest))) {}

  Value* operator[](std::string_view name) const { return valueIn(*model_, name); }
  bool aliasesX() { return facts_.mayAlias((*this)["v"], (*this)["x"]); }
  bool isWritten(std::string_view name) { return facts_.isWritten((*this)[name]); }
  bool isConstant() { return facts_.constant((*this)["v"]) != nullptr; }
  bool isHarmless() { return facts_.writesHarmlessly(*(*this)["w"]->producer()); }

 private:
  std::unique_ptr<Model> model_;
  Operators operators_{*model_};
  GraphFacts facts_{model_->graph(), operators_};
};

TEST(GraphFacts, KnowsWhatMayAlias) {
  for (const char* call : {"aten.t.default(aten.view.default(%x, [2]))", "aten.reshape.default(%x, [2])",
                           "aten.relu_.default(%x)", "aten.dropout.default(%x, 0.5, false)",
                           "aten.type_as.default(%x, %y)", "aten.brand_new.default(%x)", "acme.f.default(%x)"}) {
    EXPECT_TRUE(Analysis(cat("%v = ", call)).aliasesX()) << call;
  }
  for (const char* statement :
       {"%v = aten.clone.default(%x)", "%v = aten.add_.Tensor(%y, %x)", "%v: f16[2] = aten.to.dtype(%x, f16)"}) {
    EXPECT_FALSE(Analysis(statement).aliasesX()) << statement;
  }
}

TEST(GraphFacts, KnowsWhatWrites) {
  for (const char* call :
       {"aten.copy_.default(aten.t.default(%x), %y)", "aten.add.out(%y, %y, out=%x)", "aten.brand_new_.default(%x)",
        "acme.f.default(%x)", "aten.batch_norm.default(%y, none, none, %x, %x, true, 0.1, 0.1, true)"}) {
    EXPECT_TRUE(Analysis(cat("%v = ", call)).isWritten("x")) << call;
  }
  for (const char* call : {"aten.copy_.default(%y, %x)", "aten.dropout_.default(%x, 0.5, false)",
                           "aten.batch_norm.default(%y, none, none, %x, %x, false, 0.1, 0.1, true)"}) {
    EXPECT_FALSE(Analysis(cat("%v = ", call)).isWritten("x")) << call;
  }
}

TEST(GraphFacts, SeesIntoNestedGraphs) {
  Analysis merged("%v = acme.m(%x, %k, body @g)",
                  "return ()\nsubgraph g(%a, const %b: f32[2] = 1): return (aten.add_.Tensor(%a, %b))");
  EXPECT_TRUE(merged.isWritten("x") && merged.aliasesX());
  EXPECT_FALSE(merged.isWritten("k"));
}

TEST(GraphFacts, TheResultsOfANestedGraphMayShareStorage) {
  Analysis merged("%a, %b = acme.m(%x, body @g)\n%w = aten.relu_.default(%a)",
                  "return (%b)\nsubgraph g(%x):\n%n = aten.neg.default(%x)\nreturn (%n, aten.t.default(%n))");
  EXPECT_TRUE(merged.isWritten("b"));
  EXPECT_FALSE(merged.isWritten("x") || merged.isHarmless());
}

TEST(GraphFacts, TheEffectsOfANestedGraphFollowANewOperand) {
  const std::unique_ptr<Model> model =
      modelOf("graph(%x, %y): return (acme.m(%x, body @g))\nsubgraph g(%a): return (aten.relu_.default(%a))");
  Graph& graph = model->graph();
  Operators operators(*model);
  EXPECT_EQ(operators.effectsOf(*graph.firstNode()).written.at(0)->name(), "x");
  graph.replaceAllUses(graph.inputs()[0], graph.inputs()[1]);
  EXPECT_EQ(operators.effectsOf(*graph.firstNode()).written.at(0)->name(), "y");
}

TEST(GraphFacts, AWriteIsHarmlessIfNothingElseShowsIt) {
  const std::string fresh = "%n = aten.neg.default(%x)\n";
  const std::string write = "%w = aten.relu_.default(%n)\n";
  EXPECT_TRUE(Analysis(fresh + write).isHarmless());
  EXPECT_TRUE(Analysis(fresh + "%e = aten.exp.default(%n)\n" + write).isHarmless());
  EXPECT_FALSE(Analysis(fresh + write + "%e = aten.exp.default(%n)").isHarmless());
  EXPECT_FALSE(Analysis(fresh + "%e = aten.t.default(%n)\n" + write).isHarmless());
  EXPECT_FALSE(Analysis(fresh + write, "return (%n)").isHarmless());
  EXPECT_FALSE(Analysis("%n = aten.t.default(%x)\n" + write).isHarmless());
}

TEST(GraphFacts, AConstantIsOneThatNothingWrites) {
  EXPECT_TRUE(Analysis("%v = aten.detach.default(aten.clone.default(%k))").isConstant());
  EXPECT_TRUE(Analysis("%v: f32[] = aten.full.default([], 3.0)").isConstant());
  EXPECT_TRUE(Analysis("%v: i64[] = aten.full.default([], 3)").isConstant());
  EXPECT_FALSE(Analysis("%v = aten.clone.default(%k)\n%w = aten.relu_.default(%v)").isConstant());
  EXPECT_FALSE(Analysis("%v = aten.clone.default(%k)\n%w = aten.relu_.default(aten.t.default(%k))").isConstant());
  EXPECT_FALSE(Analysis("%v: i64[2] = aten.to.dtype(%k, i64)").isConstant());
}

}  // namespace
}  // namespace graphmatch
