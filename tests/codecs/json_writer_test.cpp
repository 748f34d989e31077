#include <cmath>
#include <limits>

#include "codecs/json/writer.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

std::string sampleJson(JsonStyle style) {
  StringOutput out;
  JsonWriter json(out, style);
  json.beginObject().member("name", "é").key("sizes").beginArray().value(1).value(2.0).endArray();
  json.key("none").beginArray().endArray().key("kept").raw("{ }").endObject();
  return out.take();
}

TEST(JsonWriter, SpellsEachStyle) {
  EXPECT_EQ(sampleJson({}), R"({"name":"é","sizes":[1,2.0],"none":[],"kept":{ }})");
  EXPECT_EQ(sampleJson(JsonStyle::python()), R"({"name": "\u00e9", "sizes": [1, 2.0], "none": [], "kept": { }})");
  EXPECT_EQ(sampleJson(JsonStyle::pretty()),
            "{\n  \"name\": \"é\",\n  \"sizes\": [\n    1,\n    2.0\n  ],\n  \"none\": [],\n  \"kept\": { }\n}");
}

TEST(JsonWriter, KeepsEveryScalarLegal) {
  StringOutput out;
  JsonWriter json(out);
  json.beginArray().value(std::numeric_limits<int64_t>::min()).value(std::numeric_limits<uint64_t>::max());
  json.value(1e-5).value(-HUGE_VAL).value(std::nan("")).value(true).null().endArray();
  EXPECT_EQ(out.take(), R"([-9223372036854775808,18446744073709551615,1e-05,"-Infinity","NaN",true,null])");
}

TEST(JsonWriter, EscapesControlCharacters) {
  EXPECT_EQ(jsonString(std::string_view("\"\\\n\t\0\x1f\x7f/", 8)), R"("\"\\\n\t\u0000\u001f\u007f/")");
}

TEST(JsonWriter, WritesAstralCharactersAsSurrogatePairs) {
  EXPECT_EQ(jsonString("层\U0001F600"), "\"层\U0001F600\"");
  EXPECT_EQ(jsonString("层\U0001F600", true), R"("\u5c42\ud83d\ude00")");
}

TEST(JsonWriter, RepairsMalformedUtf8) {
  EXPECT_EQ(jsonString("a\xff-\xc3"), "\"a\uFFFD-\uFFFD\"");
  EXPECT_EQ(jsonString("\xed\xa0\x80", true), R"("\ufffd\ufffd\ufffd")");
}

}  // namespace
}  // namespace graphmatch
