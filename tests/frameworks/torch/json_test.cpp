#include <cmath>

#include "codecs/json/document.h"
#include "frameworks/torch/status_of.h"
#include "support/testing.h"

namespace graphmatch::pt2 {
namespace {

using namespace std::string_view_literals;

TEST(Pt2Json, KeepsSpellingAndTakesPythonsNonFiniteNumbers) {
  const JsonDocument document(R"( {"a" : [ -Infinity , NaN,{ } ] ,"\u00f6\"": null, "ab": 1} )"sv);
  const Json root = document.root();
  EXPECT_EQ(root["a"].raw(), "[ -Infinity , NaN,{ } ]");
  EXPECT_EQ(root["a"].size(), 3);
  EXPECT_TRUE(std::isinf((*root["a"].begin()).number()));
  EXPECT_EQ((*++root.begin()).key(), "ö\"");
  EXPECT_EQ(root["ab"].integer(), 1);
  EXPECT_FALSE(root["b"].exists());
}

TEST(Pt2Json, JoinsSurrogatePairsAndKeepsLoneHalves) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"(["\ud83d\ude00"])", "\xF0\x9F\x98\x80"},
      {R"(["\ud83d\ud83d\ude00"])", "\xED\xA0\xBD\xF0\x9F\x98\x80"},
      {R"(["\ude00\ud83d"])", "\xED\xB8\x80\xED\xA0\xBD"},
      {R"(["\ud83d\n\ude00"])", "\xED\xA0\xBD\n\xED\xB8\x80"},
      {R"(["\u0041\\u0041"])", R"(A\u0041)"}};
  for (const auto& [text, decoded] : cases) {
    const JsonDocument document(text);
    EXPECT_EQ((*document.root().begin()).text(), decoded) << text;
  }
}

TEST(Pt2Json, RefusesMalformedEscapes) {
  for (const std::string_view text : {R"(["\x"])", R"(["\u12"])", R"(["\u-123"])", R"(["\ud83d\u12g4"])"}) {
    const JsonDocument document(text);
    EXPECT_ERROR(statusOf([&] { (*document.root().begin()).text(); }),
                 "the archive is corrupt: its JSON has a malformed")
        << text;
  }
}

TEST(Pt2Json, WhatFollowsTheTextIsNoPartOfIt) {
  for (const std::string_view text : {R"({"a":[{})", R"({"a":{"b":{})", R"([[[])", R"([{"a":[])"}) {
    for (const char next : std::string_view(R"(,:"{}[]1 )")) {
      const Bytes file(std::string(text) + std::string(256, next));
      EXPECT_ERROR(statusOf([&] { const JsonDocument document(file.slice(0, text.size())); }), "corrupt")
          << text << next;
    }
  }
}

TEST(Pt2Json, RefusesWhatIsNotJson) {
  for (const std::string_view text : {"", "1", "{", "[1,]", "[1 2]", "[}", R"({"a"})", R"({"a":})", "[nul]", "{} {}",
                                      R"(["a":1])", R"({"a":1,})", "[[]", "[1x]", R"(["a" "b"])", "[\"\xff\"]"}) {
    EXPECT_ERROR(statusOf([&] { const JsonDocument document(text); }), "corrupt") << text;
  }
}

}  // namespace
}  // namespace graphmatch::pt2
