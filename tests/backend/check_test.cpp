#include "graphmatch/backend/backend.h"
#include "subgraph/support.h"

namespace graphmatch {
namespace {

/// `nodes: reason` for each group of unsupported calls.
std::string lacking(std::string_view model, std::string_view supported) {
  const std::unique_ptr<Model> loaded = modelOf(model);
  const SupportReport report = must(checkSupport(*loaded, must(parseSupported(supported, "chip"))));
  return join(report.unsupported, "; ", [](const SupportReport::Unsupported& group) {
    return cat(join(group.nodes, " ", std::mem_fn(&Node::label)), ": ", group.reason);
  });
}

constexpr std::string_view kGated = R"(dialect onnx(17)
graph(%x: f32[4], %z: f32[4]):
    %s = Sigmoid(%x)
    %m = Mul(%x, %s)
    %t = Sigmoid(%z)
    %k = Constant(value=tensor(f32[], [2]))
    %y = Add(%m, Mul(%t, %k))
    return (%y)
)";

TEST(Checking, AListHasALimitedNumberOfPatterns) {
  std::string list;
  for (int i = 0; i < 2001; ++i) append(list, "rule r", i, ":\ngraph(%x): return (Sigmoid(%x))\n");
  EXPECT_ERROR(checkSupport(*modelOf(kGated), must(parseSupported(list))),
               "has 2001 patterns, and may have at most 2000");
}

TEST(Checking, NamesGoByLinesOrCommas) {
  EXPECT_EQ(lacking(kGated, "Mul, Add,\n\n# no more\n\"Sigmoid\"  # but this\n"), "");
  EXPECT_EQ(lacking(kGated, "Mul\nAdd"), "s t: not listed");
}

TEST(Checking, AMisspeltNameGetsTheNearest) {
  const CapturedLog log;
  lacking(kGated, "Mul\nAdd, Sigmod");
  EXPECT_EQ(log.text(), "chip:2:6: no operator is called 'Sigmod'; did you mean 'Sigmoid'?\n");
}

TEST(Checking, RefusesWhatIsNoList) {
  EXPECT_ERROR(parseSupported("# nothing yet\n"), "lists no operator");
  EXPECT_ERROR(parseSupported("Relu(%x)"), "a pattern starts with");
  EXPECT_ERROR(parseSupported("graph(%x): return (A(%x))\nreplace: return (%x)"), "has no replacements");
}

TEST(Checking, AGuardSaysWhy) {
  EXPECT_EQ(lacking(kGated, "Mul, Add\ngraph(%x): return (Sigmoid(%x))\nwhere name(%x) == \"x\""),
            "t: chip:3: the guard name(%x) == \"x\" is false: expected \"x\", found \"z\"");
}

TEST(Checking, SomeCallsAreSupportedOnlyTogether) {
  constexpr std::string_view kChip = "Mul, Add\ngraph(%x): return (Mul(%x, Sigmoid(%x)))";
  EXPECT_EQ(lacking(kGated, kChip), "t: supported only within the pattern at chip:2");
  constexpr std::string_view kShared = "dialect onnx\ngraph(%x):\n %s = Sigmoid(%x)\n return (Mul(%x, %s), %s)";
  EXPECT_THAT(lacking(kShared, kChip), testing::StartsWith("s: "));
  EXPECT_EQ(lacking(kShared, "graph(%x):\n keep %s = Sigmoid(%x)\n return (Mul(%x, %s))"), "");
}

TEST(Checking, AGlobListsManyOperators) {
  EXPECT_EQ(lacking(kGated,
                    "Add\ngraph(%all):\n %y = AnyType(%all..., ...)\n return (%y)\nwhere op(%y) in [\"M*\", \"Sig*\"]"),
            "");
}

TEST(Checking, AWriteInPlaceCountsOnlyIfItIsHidden) {
  EXPECT_EQ(lacking("graph(%x):\n %y = aten.relu_.default(aten.neg.default(%x))\n return (%y)", "neg, relu"), "");
  EXPECT_THAT(lacking("graph(%x):\n %y = aten.relu_.default(%x)\n return (%y)", "relu"),
              testing::HasSubstr("in place"));
}

TEST(Checking, LooksIntoAFunctionUnlessItIsListed) {
  constexpr std::string_view kCalling = R"(dialect onnx(17)
graph(%x):
    %y = acme.F(%x)
    return (%y)
function acme.F(%a):
    %inner = Erf(%a)
    return (%inner)
function acme.Uncalled(%a):
    return (Tan(%a))
)";
  EXPECT_EQ(lacking(kCalling, "acme.F"), "");
  EXPECT_THAT(lacking(kCalling, "Relu"),
              testing::AllOf(testing::HasSubstr("--inline"), testing::EndsWith("inner: not listed")));
}

}  // namespace
}  // namespace graphmatch
