#include "dialect/size.h"

#include <random>

#include "support/testing.h"

namespace graphmatch {
namespace {

Size parsed(const std::string& text, std::optional<int64_t> hint = std::nullopt) {
  const std::vector<SymbolRange> ranges = {{"s0", 2, std::nullopt}, {"s1", 4, 64}};
  return Size::parse(Dim::symbolic(text, hint), ranges);
}

TEST(Size, ComparesFormulasByValueAndKeepsTheirSpelling) {
  EXPECT_TRUE(parsed("s1*(s0 + 1)").is(parsed("s0*s1 + s1")));
  EXPECT_TRUE(parsed("s0**2 - 1").is(parsed("s0 - 1") * parsed("s0 + 1")));
  EXPECT_TRUE(parsed("8*((s0//2))").is(parsed("(s0//2)") * 8));
  EXPECT_FALSE(parsed("2*s0//2").is(parsed("2*(s0//2)")));
  EXPECT_EQ(parsed("s1*(s0 + 1)").toDim().expression(), "s1*(s0 + 1)");
  EXPECT_FALSE(Size().is(Size()));
}

TEST(Size, OrdersByTheRangesOfItsSymbols) {
  EXPECT_TRUE(parsed("s0").isAtLeast(2));
  EXPECT_FALSE(parsed("s0").isAtLeast(3));
  EXPECT_TRUE(Size(64).isAtLeast(parsed("s1")));
  EXPECT_EQ(smaller(parsed("s1"), 100).toDim().expression(), "s1");
  EXPECT_EQ(smaller(parsed("s0"), 100).toDim().expression(), "min(s0, 100)");
}

TEST(Size, DiffersOnlyWhereThatIsCertain) {
  EXPECT_TRUE(parsed("s0 + 1").differsFrom(parsed("s0")));
  EXPECT_TRUE(parsed("s0", 4).differsFrom(parsed("s1", 5)));
  EXPECT_FALSE(parsed("s0").differsFrom(parsed("s1")));
  EXPECT_FALSE(Size().differsFrom(1));
}

TEST(Size, DividesAProductByEitherFactor) {
  std::mt19937 random(1);
  const auto polynomial = [&] {
    const auto coefficient = [&] { return Size(static_cast<int64_t>(random() % 3)); };
    // One draw a statement, since compilers differ in the order of operands.
    const Size first = parsed("s0", 5) * (coefficient() + 1);
    const Size second = parsed("s1", 7) * coefficient();
    return first + second + coefficient();
  };
  for (int trial = 0; trial < 100; ++trial) {
    const Size a = polynomial();
    const Size b = polynomial();
    EXPECT_TRUE(quotient(a * b, b).is(a)) << (a * b).toDim().toString();
    EXPECT_EQ(quotient(a * b + 1, b).hint(), a.hint());
  }
}

TEST(Size, OverflowIsUnknown) {
  EXPECT_FALSE((Size(INT64_MAX) + 1).isKnown());
  EXPECT_FALSE((parsed("s0") * INT64_MAX * 2).isKnown());
}

}  // namespace
}  // namespace graphmatch
