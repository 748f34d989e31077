#include "base/text.h"
#include "graphmatch/io/io.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

std::unique_ptr<Model> bundledModel() { return must(loadModel(projectFile("docs/examples/model.pt2"))); }

std::string nodesWhere(std::string_view guard) {
  const std::unique_ptr<Model> model = bundledModel();
  const std::vector<Rule> rules = rulesOf(cat("graph(%x):\n %y = AnyType(%x, ...)\n return (%y)\nwhere ", guard));
  return join(must(findMatches(*model, rules)).matches, " ",
              [](const AnchorGraph& match) { return match.nodes()[0]->label(); });
}

TEST(NameGuards, CompareWithGlobs) {
  EXPECT_EQ(nodesWhere(R"(name(%y) == "*_1")"), "conv2d_1 batch_norm_1 relu_1");
  EXPECT_EQ(nodesWhere(R"(module(%y) == "stem", op(%y) != "conv?d")"), "batch_norm relu");
  EXPECT_EQ(nodesWhere(R"(module(%y) in ["Linear", "*.bn"])"), "batch_norm batch_norm_1 linear");
  EXPECT_EQ(nodesWhere(R"("" == module(%y), op(%y) == "aten.mean.dim")"), "mean");
  EXPECT_EQ(nodesWhere("not (op(%y) == 3)"), "");
}

TEST(NameGuards, LeaveOperatorsOfThoseNamesAlone) {
  EXPECT_EQ(rewritten("graph(%x): return (name(%x))",
                      "graph(%x): return (name(%x))\nreplace:\n %m = module(%x)\n return (%m)"),
            "%v = module(%x); return (%v)");
}

std::string keysAfter(std::string_view name) {
  const std::unique_ptr<Model> model = bundledModel();
  applyVerified(*model,
                rulesOf(cat("graph(%x, %b): return (linear(%x, $w, %b))\nreplace: return (linear(%x, named($w * 2, ",
                            name, "), %b))")));
  return std::string(model->graph().lastNode()->operands()[1]->stored().key);
}

TEST(NamedWeights, TakeAFreeNameOrThatOfTheirPredecessor) {
  EXPECT_EQ(keysAfter(R"(name($w) + "_doubled")"), "head.weight_doubled");
  EXPECT_EQ(keysAfter("name($w)"), "head.weight");
  EXPECT_EQ(keysAfter("name(%b)"), "head.bias_1");
}

}  // namespace
}  // namespace graphmatch
