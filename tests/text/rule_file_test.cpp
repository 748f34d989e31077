#include "base/text.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

TEST(RuleFile, ListsItsRulesInOrder) {
  const std::vector<Rule> rules = must(parseRules(R"(
    graph(%x): return (later(%x))
    rule named for onnx
    graph(%x):
        return (A(%x,
                  1)
                | B(%x))
    where rank(%x) == 1,
          rank(%x) != 2
    replace:
        return (%x)
    op acme.f(Tensor x,  # a comment
              int n=1) -> Tensor
    pattern later(%x): return (A(%x)))",
                                                  "some/folder/fuse.txt"));
  ASSERT_EQ(rules.size(), 2U);
  EXPECT_EQ(rules[0].name(), "fuse");
  EXPECT_TRUE(rules[0].isBare());
  EXPECT_FALSE(rules[0].dialect());
  EXPECT_EQ(rules[1].name(), "named");
  EXPECT_FALSE(rules[1].isBare());
  EXPECT_TRUE(rules[1].dialect() == Dialect::Onnx);
}

TEST(RuleFile, AnErrorHasFileLineColumnAndCaret) {
  EXPECT_EQ(
      errorOf(parseRules("rule r\ngraph(%größe):\n\treturn (F(%größe, %grüße))\nreplace: return (%größe)", "fuse.txt")),
      "fuse.txt:3:20: %grüße is not defined; did you mean '%größe'?\n"
      " return (F(%größe, %grüße))\n"
      "                   ^");
}

TEST(RuleFile, MistakesAreCaughtWhenItIsRead) {
  const std::string head = "graph(%x): return (F(%x, $k))\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "1:1: the text has no nodes"},
      {"pattern p(%x): return (F(%x))", "the file has no 'rule' or 'graph'"},
      {"rule r for torch\n" + head, "1:12: expected 'aten', 'onnx', 'tnn'"},
      {head + head, "2:1: a rule above is already called"},
      {head + "where rnak(%x) == 1", "2:7: unknown function 'rnak'; did you mean 'rank'"},
      {head + "where dim(%x) == 1", "2:7: dim() takes 2 arguments, not 1"},
      {head + "where 1 < rank(%x) < 3", "2:20: comparisons do not chain"},
      {std::string("PK\3\4") + head, "this is binary data, not a pattern"},
      {head + std::string(1 << 20, ' '), "a rule file has at most 1 MB"},
      {head + "where $j", "2:7: $j is not defined"},
      {head + "replace: return (%x, %x)", "2:18: the pattern returns 1 value, the replacement 2"},
      {head + "replace: return (G(_))", "2:20: only a pattern can have '_'"},
      {head + "replace: return (G(...r))", "2:20: ...r is not defined"},
      {head + "replace: return (AnyType(%x))", "cannot make AnyType"},
      {head + "replace:\n %x = G(%x)\n return (%x)", "3:2: %x is defined again"},
      {head + "replace:\n %y: like = G(%x)\n return (%y)", "3:6: expected a type"},
      {head + "replace: return (G(“a”))", "use a plain quote"},
      {"graph(%a):\n %a = Add(%5)\n return (%a)\nreplace: return (%a)", "2:11: %5 is not defined"},
      {"graph(%x, %y): return (F(%x))\nreplace: return (%y)", "1:11: the pattern never reads %y"},
      {"graph(%x): return (%x)", "1:20: a pattern returns results of its calls"},
      {"graph(%x, %y): return (F(%x), G(%y))", "1:31: the pattern is in separate pieces"},
      {"graph(%x): return (F(%x, $k + 1))", "1:26: a pattern cannot compute"},
      {"graph(%x): return (F(a=1, %x))", "1:27: a positional argument cannot follow"},
      {"pattern p(%x): return (p(%x))\ngraph(%x): return (p(%x))", "calls itself"},
      {"pattern p(%x): return (F(%x))\ngraph(%x): return (p(%x, %x))", "2:20: 'p' takes 1 argument"},
      {"op acme.f(Tensor x,\n   int n=) -> Tensor\n" + head, "rules.txt:2:"},
  };
  for (const auto& [text, error] : cases) EXPECT_ERROR(parseRules(text, "rules.txt"), error);
}

TEST(RuleFile, AConstantInTheHeaderMustHoldWhatItSays) {
  const std::string model = "graph(%x, const %w: f32[2, 2] = [1, 2, 3, 4]):\n %y = F(%x, %w)\n return (%y)";
  EXPECT_EQ(matched(model, model), "y");
  EXPECT_EQ(matched(model, "graph(%x, const %w: f32[2, 2] = [1, 2, 3, 5]): return (F(%x, %w))"), "");
  EXPECT_EQ(matched(model, "graph(%x, const %w: f32[2, 2]): return (F(%x, %w))"), "y");
}

TEST(RuleFile, OperatorsMayBeSpeltAsInPython) {
  EXPECT_EQ(rewritten("graph(%x):\n %y = aten.relu.default(%x)\n return (%y)",
                      "graph(%x): return (torch.ops.aten.relu.default(%x))\nreplace: return (torch.ops.aten.abs(%x))"),
            "%y = aten.abs.default(%x); return (%y)");
}

TEST(RuleFile, AMisspeltKeywordIsExplained) {
  EXPECT_THAT(explained("graph(%x):\n %y = aten.gelu.default(%x)\n return (%y)",
                        "graph(%x): return (gelu(%x, aproximate=\"none\"))\nreplace: return (%x)"),
              testing::HasSubstr("aten.gelu has no argument 'aproximate'; did you mean 'approximate'?"));
}

TEST(RuleFile, FragmentsCannotBlowUp) {
  std::string text = "pattern p0(%x): return (%x | %x)\nwhere true\n";
  for (int i = 0; i < 30; ++i) append(text, "pattern p", i + 1, "(%x): return (p", i, "(%x) | p", i, "(%x))\n");
  EXPECT_ERROR(parseRules(text + "graph(%x): return (F(p30(%x)))"), "too large once its fragments are inlined");
}

TEST(RuleFile, SinksAreCapped) {
  std::string text = "graph(%x):\n";
  for (int i = 0; i < 300; ++i) text += "F(%x)\n";
  EXPECT_ERROR(parseRules(text + "return ()"), "more than 256 calls that nothing reads");
}

std::string asUtf16(std::string_view ascii, bool bigEndian) {
  std::string bytes = bigEndian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii) append(bytes, bigEndian ? '\0' : c, bigEndian ? c : '\0');
  return bytes;
}

TEST(RuleFile, ReadsWhatEditorsSave) {
  for (const std::string rule :
       {"# it's (a) \"comment\r\ngraph(%x):\r\n\treturn (B(A(%x)))\r\nreplace:\r\n\treturn (C(%x))",
        "A  # comment\r\nB\r\nreplace:\r\n  return (C(%1))\r\n"}) {
    for (const std::string& bytes : {rule, rule + "\x1a", "\xEF\xBB\xBF" + rule, "# \xE9\xFF\a 注释\n" + rule,
                                     asUtf16(rule, false), asUtf16(rule, true)}) {
      EXPECT_EQ(rewritten("A\nB", bytes), "%3 = C(%1); return (%3)");
    }
  }
}

}  // namespace
}  // namespace graphmatch
