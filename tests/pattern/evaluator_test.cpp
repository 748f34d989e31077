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

TEST(Guards, AMisspeltStringIsNotJustUnequal) {
  EXPECT_THAT(verdictOn(R"(dtype(%x) != "fp32")"), HasSubstr("is no dtype"));
  EXPECT_THAT(verdictOn(R"(not (dtype(%x) in ["f16", "fp32"]))"), HasSubstr("is no dtype"));
  EXPECT_THAT(verdictOn(R"($n != "3")"), HasSubstr("leave out the quotes"));
  EXPECT_THAT(verdictOn(R"(10 != "f16")"), HasSubstr("leave out the quotes"));
  EXPECT_THAT(verdictOn(R"(is_float(%x) != "true")"), HasSubstr("leave out the quotes"));
  EXPECT_THAT(verdictOn(R"([dtype(%x)] != ["fp32"])"), HasSubstr("is no dtype"));
  EXPECT_EQ(verdictOn(R"("i" + "j" != "I" + "J")"), "true");
  EXPECT_THAT(verdictOn(R"("RELU6" != "relu6")"), HasSubstr("differ only in case"));
  EXPECT_EQ(verdictOn(R"(dtype(%x) != "f16", $n != "same", "RELU" != "RELU6")"), "true");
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

TEST(Guards, PrecedesOrdersTwoValues) {
  const std::string_view model = "graph(%x):\n%a = Relu(%x)\n%b = Neg(%x)\n%y = Sub(%b, %a)\nreturn (%y)";
  const auto count = [&](std::string_view guard) {
    return must(findMatches(*modelOf(model), rulesOf(cat("graph(%l, %r): return (Sub(%l, %r))\nwhere ", guard))))
        .matches.size();
  };
  EXPECT_EQ(count("precedes(%r, %l)"), 1U);
  EXPECT_EQ(count("precedes(%l, %r) or precedes(%l, %l)"), 0U);
  EXPECT_EQ(count("not precedes(%l, 1)"), 0U);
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
  EXPECT_EQ(valueOf("[3 ** 39, abs(-9007199254740993), 1 // 0.1]"), "[4052555153018976267, 9007199254740993, 9.0]");
  EXPECT_EQ(valueOf("1 * abs(cast(-$v, i64))"), "tensor(i64[2], [1, 4])");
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

TEST(Expressions, RoundClampAndReduce) {
  EXPECT_EQ(valueOf("[round(2.5), round(-3.5), floor(-0.5), ceil(0.5), clamp($n, 0, 2), min(4, $n), max([1, 7, 2])]"),
            "[2, -4, -1, 1, 2, 3, 7]");
  EXPECT_EQ(valueOf("[sum([1, 2]), prod(shape($m)), mean([1, 2]), item(sum($m))]"), "[3, 4, 1.5, 10.0]");
  EXPECT_EQ(valueOf("1 * clamp($m, none, 2.5)"), "tensor(f32[2, 2], [1.0, 2.0, 2.5, 2.5])");
  EXPECT_EQ(valueOf("1 * max($m, [1], true)"), "tensor(f32[2, 1], [2.0, 4.0])");
  EXPECT_EQ(valueOf("1 * mean($m, 0)"), "tensor(f32[2], [2.0, 3.0])");
  EXPECT_EQ(valueOf("1 * min($m, $v)"), "tensor(f32[2, 2], [1.0, 2.0, 1.0, 4.0])");
}

TEST(Guards, AskAboutEachElement) {
  for (const char* guard : {"all($m > 0)", "any($m == 3)", "not any($m > $m)", "sum($m >= 2) == 3", "all([])",
                            "allclose($m, $m + 1e-9)", "allclose($v, [1, 4.1], 0.1)", "max($m) == 4"}) {
    EXPECT_EQ(verdictOn(guard), "true") << guard;
  }
  for (const char* guard : {"all($m > 1)", "any($m < 0)", "allclose($m, $m + 0.01)", "allclose(nan, nan)"}) {
    EXPECT_EQ(verdictOn(guard), "false") << guard;
  }
}

TEST(Expressions, IndexAndSliceAsInPython) {
  EXPECT_EQ(valueOf("range(5)[::-2]"), "[4, 2, 0]");
  EXPECT_EQ(valueOf("[range(2, 9, 3)[-1], shape($m)[0], $m[1, 0]]"), "[8, 2, 3.0]");
  EXPECT_EQ(valueOf("range(4)[1:99]"), "[1, 2, 3]");
  EXPECT_EQ(valueOf("$m[:, 1]"), "tensor(f32[2], [2.0, 4.0])");
  EXPECT_EQ(valueOf("$m[[1, 1], :1]"), "tensor(f32[2, 1], [3.0, 3.0])");
  EXPECT_THAT(valueOf("$m[2]"), HasSubstr("no position 2 among 2"));
  EXPECT_THAT(valueOf("$m[0, 0, 0]"), HasSubstr("cannot take 3 subscripts"));
  EXPECT_THAT(valueOf("range(4)[::0]"), HasSubstr("step"));
}

TEST(Expressions, IntegersAreExactAt64Bits) {
  EXPECT_EQ(valueOf("tensor(i64[2], [9007199254740993, 3]) * 3 + 2"), "tensor(i64[2], [27021597764222981, 11])");
  EXPECT_THAT(valueOf("tensor(i64[1], [9223372036854775807]) + 1"), HasSubstr("64-bit"));
  EXPECT_EQ(verdictOn("9007199254740993 > 9007199254740992"), "true");
}

TEST(Expressions, ComposeTwoPermutations) {
  EXPECT_EQ(rewritten(R"(dialect onnx(17)
      graph(%x: f32[2, 3, 4]):
          %y = Transpose(Transpose(%x, perm=[1, 2, 0]), perm=[0, 2, 1])
          return (%y))",
                      R"(
      graph(%x): return (Transpose(Transpose(%x, perm=$p), perm=$q))
      replace: return (Transpose(%x, perm=$p[$q])))"),
            "%y = Transpose(%x, perm=[1, 0, 2]); return (%y)");
}

TEST(Expressions, QuantiseAWeight) {
  const CapturedLog log;
  EXPECT_THAT(rewritten(kSample, cat(kSamplePattern, R"(replace:
      $scale = max(abs($m), [1], true) / 127
      $q = cast(clamp(round($m / $scale), -127, 127), i8)
      return (acme.New(it=$q)))")),
              HasSubstr("tensor(i8[2, 2], [64, 127, 95, 127])"));
  EXPECT_EQ(log.text(), "");
}

TEST(Expressions, RoundOnlyAtTheEnd) { EXPECT_EQ(valueOf("($v + 4096) - 4096"), "tensor(f16[2], [1.0, 4.0])"); }

TEST(Expressions, RefuseWhatWouldBeWrong) {
  EXPECT_THAT(valueOf("$v * 100000"), HasSubstr("f16"));
  EXPECT_THAT(valueOf("$m + reshape($m, [4])"), HasSubstr("do not broadcast"));
  EXPECT_THAT(valueOf("reshape($m, [3, -1])"), HasSubstr("cannot reshape"));
  EXPECT_THAT(valueOf("transpose($m, [0, 0])"), HasSubstr("is no order of the axes"));
  EXPECT_THAT(valueOf("$empty + 1"), HasSubstr("has no data"));
  EXPECT_THAT(valueOf("%x + 1"), HasSubstr("at rewrite time, when %x is not known"));
  EXPECT_THAT(valueOf("shape(%x)"), HasSubstr("a size that is unknown cannot be an argument"));
}

TEST(Expressions, ReusingAResultDoesNotDoubleTheWork) {
  std::string rule = cat(kSamplePattern, "replace:\n$t0 = $m\n");
  for (int i = 0; i < 60; ++i) append(rule, "$t", i + 1, " = ($t", i, " + $t", i, ") / 2\n");
  EXPECT_THAT(rewritten(kSample, rule + "return (acme.New(it=$t60))"), HasSubstr("[1.0, 2.0, 3.0, 4.0]"));
}

}  // namespace
}  // namespace graphmatch
