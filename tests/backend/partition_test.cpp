#include <set>

#include "backend/random_chip.h"
#include "graphmatch/backend/backend.h"
#include "subgraph/support.h"
#include "support/random_programs.h"

namespace graphmatch {
namespace {

/// The operators of the main graph, with those of each region in brackets.
std::string partitioned(std::string_view model, std::string_view supported, const PartitionOptions& options = {}) {
  const std::unique_ptr<Model> loaded = modelOf(model);
  must(partition(*loaded, must(parseSupported(supported)), options));
  EXPECT_OK(loaded->verify());
  return join(loaded->graph().nodes(), " ", [](const Node* node) {
    return node->body() ? cat('[', opsOf(*node->body()), ']') : std::string(node->op());
  });
}

TEST(Partitioning, GoesAroundWhatIsUnsupported) {
  constexpr std::string_view kSkip = "graph(%x):\n %a = B(A(%x))\n return (C(X(%a), %a), A(%x))";
  EXPECT_EQ(partitioned(kSkip, "A, B, C"), "[A B A] X [C]");
  EXPECT_EQ(partitioned(kSkip, "A, B, C", {.minNodes = 2}), "[A B A] X C");
  EXPECT_EQ(partitioned(kSkip, "Z"), "A B X C A");
}

TEST(Partitioning, RepeatsConstantsAndDequantisedWeights) {
  constexpr std::string_view kShared = R"(dialect onnx(17)
graph(%x: f32[2], const %q: i8[2] = [1, 2]):
    %s = Constant(value=tensor(f32[], [0.5]))
    %w = DequantizeLinear(%q, %s)
    return (Mul(Pow(Mul(%x, %w), %s), %w))
)";
  EXPECT_EQ(partitioned(kShared, "Mul, DequantizeLinear"),
            "Constant [Constant DequantizeLinear Mul] Pow [Constant DequantizeLinear Mul]");
  EXPECT_EQ(partitioned(kShared, "Mul"), "Constant DequantizeLinear [Mul] Pow [Mul]");
}

TEST(Partitioning, WorkOnAWeightGoesToItsReader) {
  EXPECT_EQ(partitioned("graph(%x, const %w: f32[1] = [1]):\n %t = T(%w)\n return (A(X(A(%x)), %t))", "A, T"),
            "[A] X [T A]");
}

TEST(Partitioning, CallsThatAreSupportedTogetherStayTogether) {
  constexpr std::string_view kLate = "graph(%x):\n %s = S(%x)\n return (M(%s, X(A(%x))))";
  EXPECT_EQ(partitioned(kLate, "A, S, M"), "[S A] X [M]");
  EXPECT_EQ(partitioned(kLate, "A\ngraph(%x, %y): return (M(S(%x), %y))"), "[A] X [S M]");
  constexpr std::string_view kPair = "graph(%x, %y): return (S(%x), M(%x, %y))";
  EXPECT_EQ(partitioned("graph(%x):\n %u = X(S(%x))\n return (%u, M(%x, X(%x)))", kPair), "X [S M] X");
  EXPECT_EQ(partitioned("graph(%x): return (M(%x, X(S(%x))))", kPair), "S X M");
}

TEST(Partitioning, ABranchJoinsARegionOnlyAsAWhole) {
  constexpr std::string_view kNested = "graph(%x): return (A(Loop(A(%x), @g)))\nsubgraph g(%a): return (X(B(%a)))";
  EXPECT_EQ(partitioned(kNested, "A, B, X, Loop"), "[A Loop A]");
  EXPECT_EQ(partitioned(kNested, "A, B, Loop"), "[A] Loop [A]");
  EXPECT_EQ(must(partition(*modelOf(kNested), must(parseSupported("A, B, Loop")))).size(), 3);
}

TEST(Partitioning, ABadNameChangesNothing) {
  const std::unique_ptr<Model> model = modelOf("graph(%x): return (A(%x))");
  EXPECT_ERROR(partition(*model, must(parseSupported("A")), {.op = "two words"}), "cannot name an operator");
  EXPECT_FALSE(model->edited());
}

/// Merging refuses a cycle, and nothing else could be wrong with these two.
void expectNoTwoJoin(const Model& model, const std::vector<Node*>& regions) {
  for (Node* first : regions) {
    for (Node* second : regions) {
      if (&first->graph() != &second->graph() || !precedes(first, second)) continue;
      const std::unique_ptr<Model> copy = model.clone();
      EXPECT_ERROR(mergeRegions({Region{{copy->nodeWithId(first->id()), copy->nodeWithId(second->id())}}}, "both"),
                   "cycle");
    }
  }
}

TEST(Partitioning, RandomProgramsGetTheLargestRegionsAndKeepTheirResults) {
  size_t regionCount = 0;
  const uint32_t seeds = seedCount(1500);
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    const std::string program = randomProgram(dice);
    const std::set<std::string_view> chip = randomChip(dice);
    SCOPED_TRACE(cat("seed ", seed, ": ", join(chip, ", "), '\n', program));
    const std::unique_ptr<Model> model = modelOf(program);
    const auto expected = resultsOf(*model);
    const std::vector<Node*> regions = must(partition(*model, must(parseSupported(join(chip, "\n")))));
    ASSERT_OK(model->verify());
    ASSERT_TRUE(resultsOf(*model) == expected) << toText(model->graph());
    expectNoTwoJoin(*model, regions);
    for (const Node* node : model->graph().nodes()) {
      EXPECT_TRUE(node->hasSubgraphs() || !chip.contains(node->op())) << node->label() << " is left outside";
    }
    const OperatorNames& names = semanticsOf(Dialect::Aten).names();
    for (const Node* region : regions) {
      for (const Node* member : region->body()->nodes())
        EXPECT_TRUE(chip.contains(member->op()) || chip.contains(names.outOfPlace(member->op()))) << member->op();
    }
    ASSERT_FALSE(HasFailure());
    regionCount += regions.size();
  }
  EXPECT_GT(regionCount, seeds);
}

}  // namespace
}  // namespace graphmatch
