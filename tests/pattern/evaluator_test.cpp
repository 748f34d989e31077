#include "base/text.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

constexpr std::string_view kSample = R"(dialect onnx(17)
  graph(%x: f32[2, "s0", ?], const %m: f32[2, 2] = [1, 2, 3, 4], const %v: f16[2] = [1, 4], const %empty: f32[2]):
      %y = acme.Old(%x, %m, %v, %empty, 3)
      return (%y))";
constexpr std::string_view kSamplePattern = "graph(%x): return (acme.Old(%x, $m, $v, $empty, $n, $none?))\n";

/// `true`, `false`, or why it cannot be decided.
std::string verdictOn(std::string_view guard) {
  const MatchResult result =
      must(findMatches(*modelOf(kSample), rulesOf(cat(kSamplePattern, "where ", guard)), {.explain = true}));
  if (!result.matches.empty()) return "true";
  const NearMiss& miss = result.nearMisses.at(0);
  return miss.cause.find("cannot be decided") == std::string::npos ? "false" : miss.found;
}

/// The expression as an attribute of a new node, or why it has no value.
std::string valueOf(std::string_view expr) {
  const std::string rule = cat(kSamplePattern, "replace: return (acme.New(it=", expr, "))");
  const std::string text = rewritten(kSample, rule);
  const size_t start = text.find("it=");
  return start == std::string::npos ? explained(kSample, rule)
                                    : text.substr(start + 3, text.find("); return") - start - 3);
}

TEST(Guards, AskAboutTypesAndArguments) {
  for (const char* guard :
       {"dtype(%x) == f32", "dtype($v) in [bf16, f16]", "rank(%x) == 3", "dim(%x, 1) == dim(%x, -2)", "numel($m) == 4",
        "shape($m) == [2, 2]", "is_float(%x), is_tensor(%x)", "is_scalar($n) and not is_scalar($v)",
        "is_constant($m) and not is_constant(%x)", "absent($none), present($n)", "uses(%x) == 1", "version() >= 17",
        "broadcasts_to($v, $m)", "$v == [1, 4]", "item($v, -1) == 4, len($v) == 2", "$n == ~3.00001",
        "dtype(%x) == \"f32\"", "\"torch.float16\" == dtype($v)", "$m == tensor(f32[2, 2], [1, 2, 3, 4])"}) {
    EXPECT_EQ(verdictOn(guard), "true") << guard;
  }
  for (const char* guard :
       {"dtype(%x) != f32", "$n < 3", "shape(%x) == [3, 1, 1]", "$n == 3.00001", "$m == $v", "dtype(%x) != \"f32\"",
        "$m != cast($m * 1, f32)", "$m == tensor(f32[2, 2], 1)", "true, false"}) {
    EXPECT_EQ(verdictOn(guard), "false") << guard;
  }
}

TEST(Guards, AnUnknownFailsEvenUnderNot) {
  EXPECT_EQ(verdictOn("dim(%x, 1) == 4"), "the size s0 is symbolic");
  EXPECT_EQ(verdictOn("not dim(%x, 1) == 4"), "the size s0 is symbolic");
  EXPECT_EQ(verdictOn("dim(%x, 2) == dim(%x, 2)"), "a size is unknown");
  EXPECT_EQ(verdictOn("dim(%x, 3) != 1"), "there is no position 3 among 3");
  EXPECT_EQ(verdictOn("rank($none) != 1"), "an absent argument has no shape");
  EXPECT_EQ(verdictOn("dim(%x, 2) == 1 or true"), "true");
  EXPECT_EQ(verdictOn("dim(%x, 2) == 1 and false"), "false");
}

TEST(Expressions, NumbersBehaveAsInPython) {
  EXPECT_EQ(valueOf("[1 + 2 * $n, -7 // 2, 1 / 4, -2 ** 2, 2 ** 3 ** 2, $none ?? 1 + 1, if($n > 2, 1, 1 // 0), "
                    "abs(-2), sqrt(4)]"),
            "[7, -4, 0.25, -4.0, 512.0, 2, 1, 2.0, 2.0]");
  EXPECT_THAT(valueOf("9223372036854775807 + $n"), HasSubstr("no 64-bit integer result"));
  EXPECT_THAT(valueOf("$n // 0"), HasSubstr("no 64-bit integer result"));
}

TEST(Expressions, TensorsBroadcastAndMove) {
  EXPECT_EQ(valueOf("$m * $v + 1"), "tensor(f32[2, 2], [2.0, 9.0, 4.0, 17.0])");
  EXPECT_EQ(valueOf("$m / reshape(sqrt($v), [-1, 1])"), "tensor(f32[2, 2], [1.0, 2.0, 1.5, 2.0])");
  EXPECT_EQ(valueOf("transpose($m)"), "tensor(f32[2, 2], [1.0, 3.0, 2.0, 4.0])");
  EXPECT_EQ(valueOf("concat([$m, -$m], 1)"), "tensor(f32[2, 4], [1.0, 2.0, -1.0, -2.0, 3.0, 4.0, -3.0, -4.0])");
  EXPECT_EQ(valueOf("cast($v, i64)"), "tensor(i64[2], [1, 4])");
  EXPECT_EQ(valueOf("concat([[1], shape($m)])"), "[1, 2, 2]");
}

TEST(Expressions, RoundOnlyAtTheEnd) { EXPECT_EQ(valueOf("($v + 4096) - 4096"), "tensor(f16[2], [1.0, 4.0])"); }

TEST(Expressions, RefuseWhatWouldBeWrong) {
  EXPECT_THAT(valueOf("$v * 100000"), HasSubstr("f16"));
  EXPECT_THAT(valueOf("$m + reshape($m, [4])"), HasSubstr("do not broadcast"));
  EXPECT_THAT(valueOf("reshape($m, [3, -1])"), HasSubstr("cannot reshape"));
  EXPECT_THAT(valueOf("transpose($m, [0, 0])"), HasSubstr("is no order of the axes"));
  EXPECT_THAT(valueOf("$empty + 1"), HasSubstr("has no data"));
  EXPECT_THAT(valueOf("%x + 1"), HasSubstr("at rewrite time, when %x is not known"));
  EXPECT_THAT(valueOf("shape(%x)"), HasSubstr("not static"));
}

TEST(Expressions, ReusingAResultDoesNotDoubleTheWork) {
  std::string rule = cat(kSamplePattern, "replace:\n$t0 = $m\n");
  for (int i = 0; i < 60; ++i) append(rule, "$t", i + 1, " = ($t", i, " + $t", i, ") / 2\n");
  EXPECT_THAT(rewritten(kSample, rule + "return (acme.New(it=$t60))"), HasSubstr("[1.0, 2.0, 3.0, 4.0]"));
}

}  // namespace
}  // namespace graphmatch
