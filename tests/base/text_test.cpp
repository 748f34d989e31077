#include "base/text.h"

#include <limits>

#include "base/encoding.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

using namespace std::string_view_literals;

TEST(Text, FormatsDoublesAsPythonDoes) {
  EXPECT_EQ(formatDouble(1), "1.0");
  EXPECT_EQ(formatDouble(-0.0), "-0.0");
  EXPECT_EQ(formatDouble(0.0001), "0.0001");
  EXPECT_EQ(formatDouble(1e-5), "1e-05");
  EXPECT_EQ(formatDouble(1e15), "1000000000000000.0");
  EXPECT_EQ(formatDouble(-1e30), "-1e+30");
  EXPECT_EQ(formatDouble(-std::numeric_limits<double>::infinity()), "-inf");
}

TEST(Text, ParsesWholeNumbersOnly) {
  EXPECT_EQ(parseInt("-9223372036854775808"), std::numeric_limits<int64_t>::min());
  EXPECT_EQ(parseInt("9223372036854775808"), std::nullopt);
  EXPECT_EQ(parseInt("12a"), std::nullopt);
  EXPECT_EQ(parseDouble("1e-3"), 0.001);
  EXPECT_EQ(parseDouble("1,5"), std::nullopt);
}

TEST(Text, DecodesWhatWindowsEditorsSave) {
  EXPECT_EQ(decodeText("\xEF\xBB\xBFx\r\ny\rz"), "x\ny\nz");
  EXPECT_EQ(decodeText("\xFF\xFEx\0\xE9\0\x3D\xD8\x00\xDE"sv), "xé😀");
  EXPECT_EQ(decodeText("\xFE\xFF\0x\0\r\0\n"sv), "x\n");
  EXPECT_EQ(decodeText("x\0y\0"sv), "xy");
}

TEST(Text, KeepsHalfASurrogatePairAndWhatFollowsIt) {
  EXPECT_EQ(decodeText("\xFF\xFE\x3D\xD8\n\0x\0"sv), "\xED\xA0\xBD\nx");
  EXPECT_EQ(decodeText("\xFF\xFE\x00\xDE\x3D\xD8"sv), "\xED\xB8\x80\xED\xA0\xBD");
  EXPECT_EQ(decodeText("\xFF\xFE\x3D\xD8\x3D\xD8\x00\xDE!"sv), "\xED\xA0\xBD😀");
}

TEST(Text, MeasuresOnlyWellFormedUtf8) {
  EXPECT_EQ(utf8SequenceLength("a\xFF"), 1);
  EXPECT_EQ(utf8SequenceLength("é😀"), 2);
  EXPECT_EQ(utf8SequenceLength("层层"), 3);
  EXPECT_EQ(utf8SequenceLength("😀a"), 4);
  for (const char* bad : {"", "\x80", "\xC0\x80", "\xE5\xB1", "\xED\xA0\xBD", "\xF4\x90\x80\x80"}) {
    EXPECT_EQ(utf8SequenceLength(bad), 0) << printable(bad);
  }
}

TEST(Text, PrintableDisarmsControlsAndBadUtf8) {
  EXPECT_EQ(printable("a\x1b[0m\né\xff\xc2\x9b"), "a\\x1b[0m\\x0aé\\xff\\xc2\\x9b");
}

TEST(Text, MatchesGlobs) {
  EXPECT_TRUE(globMatches("/head/*/Conv?", "/head/m.0/Conv1"));
  EXPECT_TRUE(globMatches("a?c*", "aéc"));
  EXPECT_FALSE(globMatches("*a*b", "aaac"));
}

TEST(Text, SuggestsOnlyNearNames) {
  EXPECT_EQ(didYouMean("conv0", {"Relu", "Conv0"}), "; did you mean 'Conv0'?");
  EXPECT_EQ(didYouMean("softmax", {"Relu", "Conv0"}), "");
}

}  // namespace
}  // namespace graphmatch
