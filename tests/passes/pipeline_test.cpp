#include "graphmatch/passes/pipeline.h"

#include "passes/support.h"
#include "subgraph/support.h"

namespace graphmatch {
namespace {

/// Changes nothing, but says that it did on its first `count` runs.
std::shared_ptr<Pass> busyFor(int count) {
  return functionPass("busy", [count](Model& /*model*/) mutable { return count-- > 0; });
}

/// Adds the name of each pass that runs to `trace`, with a star if it changed the model.
PipelineOptions tracedInto(std::string& trace, PipelineOptions options = {}) {
  options.afterPass = [&trace](const Pass& pass, bool changed) { append(trace, pass.name(), changed ? "* " : " "); };
  return options;
}

TEST(Pipeline, RunsEachPassOnceInOrder) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  std::string trace;
  EXPECT_TRUE(must(
      pipeline("p", {renaming("B", "C"), renaming("A", "B"), renaming("X", "Y")}, tracedInto(trace))->run(*model)));
  EXPECT_EQ(trace, "B>C A>B* X>Y ");
  EXPECT_FALSE(must(pipeline("p", {renaming("A", "B")})->run(*model)));
  EXPECT_FALSE(must(pipeline("p", {}, {.toFixedPoint = true})->run(*model)));
}

TEST(Pipeline, StopsOnceEachPassHasSeenTheFinalModel) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  std::string trace;
  const std::shared_ptr<Pass> passes = pipeline("p", {renaming("B", "C"), renaming("A", "B"), renaming("X", "Y")},
                                                tracedInto(trace, {.toFixedPoint = true}));
  EXPECT_TRUE(must(passes->run(*model)));
  EXPECT_EQ(trace, "B>C A>B* X>Y B>C* A>B X>Y B>C ");
  EXPECT_EQ(callsOf(model->graph()), "y=C(x)");
  EXPECT_FALSE(must(passes->run(*model)));
}

TEST(Pipeline, BoundsTheRoundsThatChangeSomething) {
  Model model;
  const PipelineOptions threeRounds{.toFixedPoint = true, .maxRounds = 3};
  EXPECT_TRUE(must(pipeline("p", {busyFor(3)}, threeRounds)->run(model)));
  EXPECT_EQ(errorOf(pipeline("p", {busyFor(4)}, threeRounds)->run(model)),
            "the passes do not settle: 'busy' is still changing the model after 3 rounds");
}

TEST(Pipeline, NamesThePassesThatUndoEachOther) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  // In this order the cycle takes two rounds, so the last round does not show all of it.
  const std::vector<std::shared_ptr<Pass>> passes = {busyFor(2), renaming("C", "A"), renaming("B", "C"),
                                                     renaming("A", "B"), renaming("X", "Y")};
  EXPECT_EQ(errorOf(pipeline("p", passes, {.toFixedPoint = true, .maxRounds = 10})->run(*model)),
            "the passes do not settle: 'C>A', 'B>C', 'A>B' are still changing the model after 10 rounds; "
            "they may be undoing each other");
  EXPECT_OK(model->verify());
}

TEST(Pipeline, StopsAModelThatKeepsGrowing) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  const std::shared_ptr<Pass> doubling = functionPass("double", [](Model& grown) {
    for (size_t count = grown.graph().size(); count > 0; --count) grown.graph().append({.op = "A"});
    return true;
  });
  EXPECT_ERROR(pipeline("p", {doubling}, {.toFixedPoint = true})->run(*model),
               "'double' is still changing the model as it grows past 10064 nodes");
}

TEST(Pipeline, EndsAtAnErrorAndNamesItsPass) {
  const std::unique_ptr<Model> model = modelOf(kOneCall);
  const std::shared_ptr<Pass> failing =
      functionPass("failing", [](Model& /*model*/) -> absl::StatusOr<bool> { return absl::NotFoundError("no luck"); });
  const std::shared_ptr<Pass> inner = pipeline("inner", {renaming("A", "B"), failing});
  EXPECT_EQ(pipeline("outer", {inner, renaming("B", "C")})->run(*model).status(),
            absl::NotFoundError("pass 'inner': pass 'failing': no luck"));
  EXPECT_EQ(callsOf(model->graph()), "y=B(x)");
}

TEST(Pipeline, BlamesABrokenGraphOnThePassThatBrokeIt) {
  const std::shared_ptr<Pass> careless = functionPass("careless", [](Model& model) {
    Node* call = model.graph().firstNode();
    model.graph().setOperand(call->use(0), call->result());
    return true;
  });
  EXPECT_ERROR(pipeline("p", {careless})->run(*modelOf(kOneCall)), "pass 'careless': the graph is broken");
  EXPECT_OK(pipeline("p", {careless}, {.verify = false})->run(*modelOf(kOneCall)));
}

}  // namespace
}  // namespace graphmatch
