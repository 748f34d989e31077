#include "graphmatch/diff/diff.h"

#include <absl/strings/str_replace.h>

#include "analysis/dependencies.h"
#include "ir/lookup.h"
#include "subgraph/support.h"
#include "support/random_programs.h"

namespace graphmatch {
namespace {

std::string differencesBetween(const Model& first, const Model& second) {
  return join(must(compareModels(first, second)).differences, "; ", [](const ModelDiff::Difference& difference) {
    return cat(nameOf(difference.kind), ' ', difference.text);
  });
}

constexpr std::string_view kCompared = R"(dialect onnx(17)
graph(%x: f32[2], const %w: f32[2] = [1, 2]):
    %a = LeakyRelu(%x)
    %b = Mul(%a, %w)
    %c = Erf(%b)
    %y: f32[2] = Sub(%c, %a)
    return (%y)
)";

std::string differencesAfter(std::string_view from, std::string_view to) {
  const std::string changed = absl::StrReplaceAll(std::string(kCompared), {{std::string(from), std::string(to)}});
  return differencesBetween(*modelOf(kCompared), *modelOf(changed));
}

TEST(Diff, IgnoresInnerNamesAndSpeltOutDefaults) {
  EXPECT_EQ(differencesAfter("%b", "%other"), "");
  EXPECT_EQ(differencesAfter("%w", "%v"), "");
  EXPECT_EQ(differencesAfter("LeakyRelu(%x)", "LeakyRelu(%x, alpha=0.01)"), "");
}

TEST(Diff, NamesOnlyWhatChanged) {
  EXPECT_EQ(differencesAfter("LeakyRelu(%x)", "LeakyRelu(%x, alpha=0.5)"),
            "changed LeakyRelu 'a': alpha is 0.5, not 0.01");
  EXPECT_EQ(differencesAfter("[1, 2]", "[1, 2.5]"), "weight weight 'w' differs in 1 of 2 numbers, by up to 0.5");
  EXPECT_EQ(differencesAfter("Erf", "Tanh"), "removed Erf 'c'; changed Sub 'y': A is another %c; added Tanh 'c'");
  EXPECT_EQ(differencesAfter("%c, %a", "%c, %b"), "changed Sub 'y': B is %b, not %a");
  EXPECT_EQ(differencesAfter("%x", "%z"), "interface input 0 is 'z': f32[2], not 'x': f32[2]");
  EXPECT_EQ(differencesAfter("(17)", "(18)"), "model the opset of 'ai.onnx' is 18, not 17");
}

TEST(Diff, SeesAWriteThatMoved) {
  const auto program = [](std::string_view first, std::string_view second) {
    return modelOf(cat("graph(%x):\n", first, '\n', second, "\nreturn (%y)"));
  };
  constexpr std::string_view kWrite = "%w = aten.relu_.default(%x)";
  constexpr std::string_view kRead = "%y = aten.neg.default(%x)";
  EXPECT_THAT(differencesBetween(*program(kWrite, kRead), *program(kRead, kWrite)),
              testing::HasSubstr("follows another write"));
}

/// Swaps neighbours, or only those that do not depend on each other, and gives the inner values other names.
void shuffle(Graph& graph, Dice& dice, bool mindsWrites) {
  Operators operators(graph.model());
  for (size_t turn = 0; turn < 2 * graph.size(); ++turn) {
    Node* node = *std::next(graph.nodes().begin(), static_cast<ptrdiff_t>(dice.below(graph.size())));
    GraphFacts facts(graph, operators);
    bool isTied = node->previous() == nullptr;
    Dependencies(graph, facts)
        .forEachBefore(*node, mindsWrites ? Dependencies::Tie::Sequence : Dependencies::Tie::Operand,
                       [&](const Node* earlier) { isTied = isTied || earlier == node->previous(); });
    if (!isTied) graph.move(node, node->previous());
  }
  forEachValue(graph, [&](Value& value) {
    if (value.role() == Role::Result && std::ranges::count(graph.outputs(), &value) == 0)
      graph.setName(&value, cat('v', dice.below(8)));
  });
}

TEST(Diff, ReorderedProgramsAreTheSameOnlyIfTheyComputeTheSame) {
  size_t falseAlarms = 0;
  size_t caught = 0;
  const uint32_t seeds = seedCount(1000, /*fewest=*/20);
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    const std::unique_ptr<Model> original = modelOf(randomProgram(dice));
    const std::unique_ptr<Model> harmless = original->clone();
    shuffle(harmless->graph(), dice, true);
    if (!differencesBetween(*original, *harmless).empty()) ++falseAlarms;
    const std::unique_ptr<Model> reckless = original->clone();
    shuffle(reckless->graph(), dice, false);
    if (resultsOf(*reckless) == resultsOf(*original)) continue;
    ASSERT_NE(differencesBetween(*original, *reckless), "") << "seed " << seed;
    ++caught;
  }
  EXPECT_EQ(falseAlarms, 0);
  EXPECT_GT(caught, seeds / 25);
}

}  // namespace
}  // namespace graphmatch
