#include <cmath>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/failure.h"
#include "codecs/prototext/counting.h"
#include "codecs/prototext/fields.h"
#include "codecs/prototext/message_editor.h"
#include "codecs/prototext/scalars.h"
#include "support/testing.h"

namespace graphmatch::prototext {
namespace {

std::string outlineOfFields(const Fields& fields) {
  std::string text;
  for (const Field& field : fields) {
    const bool isMessage = field.kind == Field::Kind::Message;
    append(text, field.name, '=', isMessage ? cat('(', outlineOfFields(field.fields()), ')') : std::string(field.value),
           ';');
  }
  return text;
}

std::string syntaxErrorOf(std::string_view text) {
  return errorOf(guarded([&] {
    checkSyntax(Fields(text));
    return absl::OkStatus();
  }));
}

std::string changed(std::string_view body, const MessageEditor::Change& change) {
  MessageEditor editor(body);
  change(editor);
  return editor.body();
}

TEST(Prototext, ReadsEverySpellingOfAField) {
  EXPECT_EQ(outlineOfFields(Fields("a: 1, b{c:-.5f;d:'}'}e: <f: X> # g: 2\n[x.y/z] { }")),
            "a=1;b=(c=-.5f;d='}';);e=(f=X;);[x.y/z]=();");
  EXPECT_EQ(outlineOfFields(Fields("a: [1, 2e-3] none: [] b [{c: 1}, <c: 2>]")), "a=1;a=2e-3;b=(c=1;);b=(c=2;);");
}

TEST(Prototext, KeepsTheCommentsAroundAField) {
  const Field field = Fields("a: 1  # of a\n# of b\nb: 2;  # after\n").findAll("b").at(0);
  EXPECT_EQ(field.lead, "\n# of b\n");
  EXPECT_EQ(field.whole, "b: 2;");
  EXPECT_EQ(field.trail, "  # after");
}

TEST(Prototext, DecodesStrings) {
  const auto textOf = [](std::string_view field) { return (*Fields(field).begin()).text(); };
  EXPECT_EQ(textOf("s: 'a\"' # between\n \"b\\'\""), "a\"b'");
  EXPECT_EQ(textOf(R"(s: "\x6f\157\n\0011\u00e9\ud83d\ude00\U0001F600")"), "oo\n\0011é😀😀");
  std::string all;
  for (int byte = 0; byte < 256; ++byte) all += static_cast<char>(byte);
  EXPECT_EQ(textOf("s: " + spellString(all)), all);
}

TEST(Prototext, DecodesNumbers) {
  EXPECT_EQ(parseInteger("0x1F"), 31);
  EXPECT_EQ(parseInteger("-010"), -8);
  EXPECT_EQ(parseInteger("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(parseInteger("9223372036854775808"), std::nullopt);
  EXPECT_EQ(parseUnsigned("18446744073709551615"), UINT64_MAX);
  EXPECT_EQ(parseReal("1.5f"), 1.5);
  EXPECT_EQ(parseReal("-Infinity"), -INFINITY);
  EXPECT_EQ(parseReal("1e999"), INFINITY);
  EXPECT_EQ(parseReal("1e-999"), 0);
  EXPECT_TRUE(std::isnan(parseReal("nan").value_or(0)));
  for (const std::string_view bad : {"", "-", ".", "1.2.3", "0x", "1e", "f"})
    EXPECT_EQ(parseReal(bad), std::nullopt) << bad;
  EXPECT_EQ(spellFloat(0.1F), "0.1");
  EXPECT_EQ(spellFloat(2), "2.0");
}

TEST(Prototext, PointsAtAFault) {
  EXPECT_EQ(syntaxErrorOf("a {\n  b 1\n}"), "2:5: expected ':' or '{' after 'b', not '1'\n  b 1\n    ^");
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"a { b { }", "1:3: this '{' is never closed"},
      {"a { b: 1 >", "1:10: expected '}', not '>'"},
      {"a: 1 }", "1:6: expected the name of a field, not '}'"},
      {"a: \"x\nb: 1", "1:4: this string is not closed"},
      {"a: 'C:\\data'", "1:7: this is no escape"},
      {"a: [1 2]", "1:7: expected ',' or ']'"},
      {"a: [1,]", "1:7: expected a value, not ']'"},
      {"a:", "1:3: expected a value for 'a', not the end of the file"},
      {"a:\u00a0 1", "1:3: expected a value for 'a', not '\u00a0', which is not ASCII"},
      {"a: 1x", "1:4: '1x' is neither a number nor a name"},
      {"a" + std::string(100'000, '{'), "nest more than 200 deep"},
  };
  for (const auto& [text, error] : faults) EXPECT_THAT(syntaxErrorOf(text), testing::HasSubstr(error));
}

TEST(Prototext, FindsTheFirstFieldsOfTextThatIsCutOff) {
  const std::vector<Field> fields = leadingFields("name: 'n' layer { type: 'A' top: 'x", 5);
  ASSERT_EQ(fields.size(), 2);
  EXPECT_EQ(fields[1].name, "layer");
  EXPECT_EQ(leadingFields(fields[1].body(), 5).at(0).text(), "A");
  EXPECT_EQ(leadingFields("a: 1 b: 2 c: 3", 2).size(), 2);
  EXPECT_TRUE(leadingFields("graph(%x):", 5).empty());
}

TEST(Prototext, EditsKeepTheRestOfAMessage) {
  constexpr std::string_view kBody = "\n  # above\n  a: 0x1  # beside\n  b: 'x'\n";
  EXPECT_EQ(changed(kBody, [](MessageEditor& m) { m.set("a", "2"); }), "\n  # above\n  a: 2  # beside\n  b: 'x'\n");
  EXPECT_EQ(changed(kBody, [](MessageEditor& m) { m.remove("a"); }), "\n  # above\n  b: 'x'\n");
  EXPECT_EQ(changed(kBody, [](MessageEditor& m) { m.add("a", "3"); }),
            "\n  # above\n  a: 0x1  # beside\n  a: 3\n  b: 'x'\n");
  EXPECT_EQ(changed(kBody, [](MessageEditor& m) { m.edit("c", [](MessageEditor& c) { c.set("d", "1"); }); }),
            cat(kBody, "  c { d: 1 }\n"));
  EXPECT_EQ(changed(" a: [1, 2] b: 1 ", [](MessageEditor& m) { m.set("a", "3"); }), " a: [3] b: 1 ");
  EXPECT_EQ(changed(" a: [1, 2] b: 1 ", [](MessageEditor& m) { m.rename("a", "c"); }), " c: [1, 2] b: 1 ");
}

TEST(Prototext, NoEditEndsUpInAComment) {
  for (const std::string_view body :
       {" # only\n", "a: 1 # c\n", " # c\n a: 1 b: 2 # d\n", "b:1 a:2#c\n", "a:'x'b:'y'"}) {
    const std::string text = changed(body, [](MessageEditor& message) {
      message.remove("b");
      message.set("z", "9");
      message.remove("a");
    });
    EXPECT_EQ(outlineOfFields(Fields(cat("m {", text, '}'))), "m=(z=9;);") << body;
  }
}

TEST(Prototext, CountsValuesAtAnyDepthByTheirFields) {
  std::vector<std::string_view> names;
  countValues("a: 1 # b: 2\n c { d: 'x{' 'y' e < f: -1e-3 > } g: [{ h: T }, {}], i: [] j [1, 2];",
              [&](std::string_view name) { names.push_back(name); });
  EXPECT_EQ(join(names, " "), "a c d e f g h g j j");
}

}  // namespace
}  // namespace graphmatch::prototext
