#include "dialect/broadcast.h"

#include "support/testing.h"

namespace graphmatch {
namespace {

TEST(Broadcast, AlignsTheLastAxesAndStretchesOnes) {
  const Size n = Size::symbol("n");
  const Broadcast common = broadcastTogether(Sizes{n, 1}, Sizes{0, n, 5});
  EXPECT_TRUE(common.alwaysFits);
  ASSERT_EQ(common.sizes.size(), 3U);
  EXPECT_TRUE(common.sizes[0].is(0));
  EXPECT_TRUE(common.sizes[1].is(n));
  EXPECT_TRUE(common.sizes[2].is(5));
}

TEST(Broadcast, TellsWhatMayNotFitFromWhatNeverDoes) {
  const Broadcast doubtful = broadcastTogether(Sizes{Size::symbol("n")}, Sizes{4});
  EXPECT_FALSE(doubtful.alwaysFits);
  EXPECT_FALSE(doubtful.clash);
  EXPECT_TRUE(doubtful.sizes[0].is(4));

  const Broadcast impossible = broadcastTogether(Sizes{2, 3}, Sizes{4});
  EXPECT_FALSE(impossible.alwaysFits);
  EXPECT_EQ(impossible.clash, (std::pair<int64_t, int64_t>(3, 4)));
}

}  // namespace
}  // namespace graphmatch
