// Plugins share what is known of the model. So each must see what it would if it were the only one.
#include "subgraph/support.h"
#include "support/seeds.h"

namespace graphmatch {
namespace {

constexpr size_t kCallsInProgram = 16;

/// Calls with views and writes, whose results are `%v0`, `%v1` and so on.
std::string programWithWrites(Dice& dice) {
  const std::vector<std::string> unary = {"sin", "relu_", "alias", "cos"};
  std::string text = "graph(%x: f32[1, 2, 3, 3]):\n";
  for (size_t i = 0; i < kCallsInProgram; ++i) {
    const auto operand = [&] { return i == 0 || dice.oneIn(8) ? "%x" : cat("%v", dice.recent(i)); };
    const std::string first = operand();
    append(text, "%v", i, ": f32[1, 2, 3, 3] = aten.");
    if (dice.oneIn(3)) {
      append(text, "add.Tensor(", first, ", ", operand(), ")\n");
    } else {
      append(text, dice.pick(unary), ".default(", first, ")\n");
    }
  }
  return cat(text, "return (%v", kCallsInProgram - 1, ')');
}

class LayoutBlindOp : public ParserOp {
 public:
  absl::Status nchwToNhwc() override { return absl::OkStatus(); }
};

Plugin randomPluginByName(Dice& dice, size_t number) {
  const size_t start = dice.below(kCallsInProgram);
  const size_t end = std::min(start + dice.below(4), kCallsInProgram - 1);
  return {.opType = cat('P', number),
          .startNodes = Plugin::Names{cat('v', start, dice.oneIn(6) ? "*" : "")},
          .endNodes = Plugin::Names{cat('v', end)},
          .create = [](std::string_view, const OpInfos&) { return std::make_unique<LayoutBlindOp>(); }};
}

TEST(PluginSequence, GivesWhatOneRegistryForEachPluginGives) {
  size_t merged = 0;
  const uint32_t seeds = seedCount(200);
  for (uint32_t seed = 0; seed < seeds; ++seed) {
    Dice dice(seed);
    const std::string text = programWithWrites(dice);
    const PluginOptions options{.layout = dice.oneIn(3) ? Layout::Nhwc : Layout::Nchw};
    const std::unique_ptr<Model> oneByOne = modelOf(text);
    PluginRegistry all;
    for (size_t number = 0; number < 10; ++number) {
      const Plugin plugin = randomPluginByName(dice, number);
      PluginRegistry single;
      single.add(plugin);
      if (!single.apply(*oneByOne, options).ok()) continue;
      all.add(plugin);
      ++merged;
    }
    const std::unique_ptr<Model> together = modelOf(text);
    ASSERT_OK(all.apply(*together, options)) << "seed " << seed;
    ASSERT_OK(together->verify()) << "seed " << seed;
    ASSERT_EQ(textOf(*together), textOf(*oneByOne)) << "seed " << seed;
  }
  EXPECT_GT(merged, seeds);
}

}  // namespace
}  // namespace graphmatch
