#include "dialect/semantics.h"
#include "support/builtin_rules.h"

namespace graphmatch {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// The rules need the shapes of inner values, which a file has and text does not.
std::string afterRope(std::string_view text) {
  const auto model = modelOf(text);
  semanticsOf(model->graph()).refineTypes(*model);
  applyVerified(*model, must(builtinRules("rope")));
  return bodyOf(model->graph());
}

bool ropeLeaves(std::string_view text) { return afterRope(text) == bodyOf(modelOf(text)->graph()); }

/// `body` turns %x by the tables %cos and %sin, which `tables` computes.
std::string rotary(std::string_view tables, std::string_view body) {
  return program(
      "onnx(23)",
      "%x: f32[2, 3, 2, 4], %f: f32[2, 2], %g: f32[2, 2], %free: f32[2, 4], %ids: i64[2], "
      "const %known: f32[2, 4] = [1, 2, 1, 2, 3, 4, 3, 4], const %k: f32[] = [2], const %zero: i64[1] = [0], "
      "const %one: i64[1] = [1], const %two: i64[1] = [2], const %end: i64[1] = [99], "
      "const %last: i64[1] = [-1], const %sizes: i64[4] = [2, 3, 2, 4], const %row: i64[2] = [2, 4]",
      cat(tables, ';', body, "; return (%y)"));
}

constexpr std::string_view kSharedAngles = "%t = Concat(%f, %f, axis=-1); %cos = Mul(Cos(%t), %k); %sin = Sin(%t)";
constexpr std::string_view kRotateHalf =
    "%a = Slice(%x, %zero, %two, %last); %b = Slice(%x, %two, %end, %last);"
    "%y = Add(Mul(%x, %cos), Mul(Concat(Neg(%b), %a, axis=3), %sin))";
constexpr std::string_view kEvenAndOdd =
    "%a = Slice(%x, %zero, %end, %last, %two); %b = Slice(%x, %one, %end, %last, %two);";

/// `model` must fuse, and must not after any one of `changes`.
void expectRopeUnless(const std::string& model, std::initializer_list<std::pair<const char*, const char*>> changes) {
  EXPECT_THAT(afterRope(model), HasSubstr("RotaryEmbedding("));
  for (const auto& [from, to] : changes) EXPECT_TRUE(ropeLeaves(with(model, from, to))) << to;
}

TEST(Rope, FusesTheHalfForm) {
  expectRopeUnless(rotary(kSharedAngles, kRotateHalf), {{"onnx(23)", "onnx(22)"},
                                                        {"%f, %f", "%f, %g"},
                                                        {"Cos(%t), %k", "Cos(%t), %free"},
                                                        {"Cos(%t), %k", "Cos(%t), %known"},
                                                        {"Sin(%t)", "Sin(%free)"},
                                                        {"Neg(%b), %a", "Neg(%a), %b"},
                                                        {"Neg(%b), %a", "%b, Neg(%a)"},
                                                        {"%two, %end", "%one, %last"},
                                                        {"%f: f32[2, 2]", "%f: f32[3, 2, 2]"}});
}

TEST(Rope, TakesHalvesThatMeetAtOneBound) {
  const std::string model = with(rotary(kSharedAngles, kRotateHalf), "%two, %end", "%two, Add(%two, %two)");
  expectRopeUnless(model, {{"%two, Add(%two, %two)", "%one, Add(%one, %two)"}});
}

TEST(Rope, BroadcastsAnInputThatTheTablesMayEnlarge) {
  const std::string model = rotary(kSharedAngles, kRotateHalf);
  EXPECT_THAT(afterRope(model), HasSubstr("RotaryEmbedding(%x"));
  EXPECT_THAT(afterRope(with(model, "%x: f32[2, 3, 2, 4]", "%x: f32[2, 3, 1, 4]")), HasSubstr("Expand(%x"));
}

TEST(Rope, ComparesTheHalvesOfAConstant) {
  expectRopeUnless(rotary("%cos = Gather(%known, %ids); %sin = Identity(%known)", kRotateHalf),
                   {{"3, 4, 3, 4]", "3, 4, 3, 4.000001]"}, {"Gather(%known", "Gather(%free"}});
  const std::string shuffled = rotary("%cos = Gather(%known, %ids, axis=1); %sin = Identity(%known)", kRotateHalf);
  EXPECT_TRUE(ropeLeaves(with(shuffled, "%ids: i64[2]", "%ids: i64[4]")));
}

TEST(Rope, FusesTheInterleavedForm) {
  const std::string model =
      rotary("%c = Unsqueeze(%f, %last); %t = Reshape(Concat(%c, %c, axis=-1), %row); %cos = Cos(%t); %sin = Sin(%t)",
             cat(kEvenAndOdd,
                 "%s = Concat(Unsqueeze(Neg(%b), %last), Unsqueeze(%a, %last), axis=-1);"
                 "%y = Add(Mul(%x, %cos), Mul(Reshape(%s, %sizes), %sin))"));
  EXPECT_THAT(afterRope(model), HasSubstr("interleaved=1"));
  expectRopeUnless(model,
                   {{"%c, %c, axis=-1", "%c, %c, axis=1"}, {"Cos(%t)", "Cos(%known)"}, {"%x, %one", "%x, %zero"}});
}

TEST(Rope, TakesAnyTablesThatHaveOneNumberForEachPair) {
  const std::string model =
      rotary("%cos = Relu(%f); %sin = Relu(%g)",
             cat(kEvenAndOdd,
                 "%u = Sub(Mul(%a, %cos), Mul(%b, %sin)); %v = Add(Mul(%a, %sin), Mul(%b, %cos));"
                 "%y = Reshape(Concat(Unsqueeze(%u, %last), Unsqueeze(%v, %last), axis=-1), %sizes)"));
  expectRopeUnless(model, {{"%v = Add", "%v = Sub"}, {"%g: f32[2, 2]", "%g: f32[2, 1]"}, {"%b, %cos", "%b, %f"}});
}

TEST(Rope, TakesInTheColumnsThatDoNotTurn) {
  const std::string model =
      program("onnx(23)", "%x: f32[1, 2, 3, 6], %c: f32[1, 3, 2], %s: f32[1, 3, 2], const %n: i64[2] = [4, 2]",
              "%a, %b = Split(%x, %n, axis=-1); %y = Concat(RotaryEmbedding(%a, %c, %s), %b, axis=-1); return (%y)");
  EXPECT_THAT(afterRope(model), HasSubstr("rotary_embedding_dim=4"));
  EXPECT_THAT(afterRope(model), Not(HasSubstr("Split")));
  EXPECT_TRUE(ropeLeaves(with(model, "%b, axis", "%a, axis")));
  EXPECT_TRUE(ropeLeaves(with(with(model, "[1, 2, 3, 6]", "[1, 3, 6]"), "%c, %s)", "%c, %s, num_heads=2)")));
}

}  // namespace
}  // namespace graphmatch
