#include <cmath>

#include "codecs/json/document.h"
#include "codecs/pickle/pickle.h"
#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/archive/symbolic.h"
#include "graphmatch/base/limits.h"
#include "support/testing.h"

namespace graphmatch::pt2 {
namespace {

using namespace std::string_view_literals;

template <typename Work>
absl::Status statusOf(const Work& work) {
  return guarded(corruptArchive, [&] {
    work();
    return absl::OkStatus();
  });
}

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

TEST(Pt2Json, RefusesWhatIsNotJson) {
  for (const std::string_view text : {"", "1", "{", "[1,]", "[1 2]", "[}", R"({"a"})", R"({"a":})", "[nul]", "{} {}",
                                      R"(["a":1])", R"({"a":1,})", "[[]", "[1x]", R"(["a" "b"])", "[\"\xff\"]"}) {
    EXPECT_ERROR(statusOf([&] { const JsonDocument document(text); }), "corrupt") << text;
  }
}

TEST(Pt2Symbolic, PrintsSreprAsSympyDoes) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"Add(Mul(Integer(2), S), Integer(1))", "2*s0 + 1"},
      {"Add(S, Integer(-1))", "s0 - 1"},
      {"Mul(Integer(-1), Integer(2), S)", "-2*s0"},
      {"Add(Integer(3), Mul(Integer(-1), S))", "3 - s0"},
      {"Mul(Integer(-1), Add(S, Integer(1)))", "-(s0 + 1)"},
      {"Mul(S, Add(S, Integer(-1)))", "s0*(s0 - 1)"},
      {"Pow(S, Integer(2))", "s0**2"},
      {"Pow(Add(S, S), Integer(-1))", "(s0 + s0)**(-1)"},
      {"Mul(Float('1.5', precision=53), ToFloat(S))", "1.5*ToFloat(s0)"},
      {"Mul(Rational(1, 2), S)", "(1/2)*s0"},
      {"FloorDiv(Add(S, Integer(1)), Integer(2))", "((s0 + 1)//2)"},
      {"Add(FloorDiv(S, Integer(2)), Integer(1))", "((s0//2)) + 1"},
      {"And(GreaterThan(S, Integer(0)), Not(Equality(S, Integer(3))))", "(s0 >= 0) & ~Eq(s0, 3)"},
      {"Max(Integer(1), S)", "Max(1, s0)"},
      {"2*s0 + 1", "2*s0 + 1"},
      {"Max(1, s0 - 1)", "Max(1, s0 - 1)"},
      {"-u5", "-u5"}};
  for (const auto& [srepr, infix] : cases) {
    const std::string spelt = join(split(srepr, 'S'), "Symbol('s0', positive=True, integer=True)");
    EXPECT_EQ(toInfix(spelt), infix);
  }
  EXPECT_THAT(symbolsIn("Max(1, 2*s0 + u11)"), ::testing::ElementsAre("s0", "u11"));
}

TEST(Pt2Symbolic, RefusesDeepNesting) {
  EXPECT_ERROR(statusOf([] { toInfix(join(std::vector(1000, "Max("sv), "")); }), "levels deep");
}

TEST(Pt2Pickle, ACallStaysData) {
  PyHeap heap;
  size_t items = 0;
  const PyObject* call = unpickle(
      "\x80\x02"
      "cmath\nsqrt\nJ\xfe\xff\xff\xff\x85R."sv,
      heap, items);
  ASSERT_TRUE(call->is(PyObject::Kind::Call));
  EXPECT_TRUE(call->parts[0]->isGlobal("math", "sqrt"));
  EXPECT_EQ(call->parts[1]->parts[0]->number, -2);
}

TEST(Pt2Pickle, SharingAndCyclesSurviveBeingWritten) {
  PyHeap heap;
  size_t items = 0;
  PyObject* list = heap.make(PyObject::Kind::List);
  const PyObject* word = heap.string("word");
  list->added = {word, list, word, heap.integer(int64_t{1} << 40)};
  const Pickle pickle = toPickle(list);
  const PyObject* again = unpickle(pickle.bytes, heap, items);
  ASSERT_EQ(again->added.size(), 4);
  EXPECT_EQ(again->added[0]->text, "word");
  EXPECT_EQ(again->added[1], again);
  EXPECT_EQ(again->added[2], again->added[0]);
  EXPECT_EQ(again->added[3]->number, int64_t{1} << 40);
}

TEST(Pt2Pickle, ItemsCountAcrossPickles) {
  PyHeap heap;
  size_t items = limits::kPickleItems - 1;
  EXPECT_OK(statusOf([&] { unpickle("N.", heap, items); }));
  EXPECT_ERROR(statusOf([&] { unpickle("N.", heap, items); }), "the pickles have more than 2000000 items");
}

TEST(Pt2Pickle, RefusesWhatIsMalformed) {
  for (const std::string_view pickle :
       {""sv, "."sv, "N"sv, "h\1."sv, "Nt."sv, "}(Nu."sv, "X\xff\xff\xff\xff"sv, "cx"sv, "?"sv}) {
    PyHeap heap;
    size_t items = 0;
    EXPECT_ERROR(statusOf([&] { unpickle(pickle, heap, items); }), "a pickle");
  }
}

}  // namespace
}  // namespace graphmatch::pt2
