#include "frameworks/torch/archive/symbolic.h"

#include "base/text.h"
#include "frameworks/torch/status_of.h"
#include "support/testing.h"

namespace graphmatch::pt2 {
namespace {

using namespace std::string_view_literals;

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

}  // namespace
}  // namespace graphmatch::pt2
