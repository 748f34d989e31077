#include "simplify/folding_allowance.h"

#include "base/failure.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

absl::Status afterFolding(int64_t bytes, std::string_view model) {
  return guarded([&] {
    FoldingAllowance allowance(*modelOf(model));
    allowance.spendOn({.dtype = DType::U8, .dims = {bytes}});
    allowance.checkSomeIsLeft();
    return absl::OkStatus();
  });
}

TEST(FoldingAllowance, GrowsWithTheConstantsOfTheModel) {
  constexpr int64_t kBase = 256 << 20;
  constexpr std::string_view kWithoutConstants = "graph(%x): return (%x)";
  constexpr std::string_view kWithEightBytes = "graph(const %w: f32[2] = [1, 2]): return (%w)";
  EXPECT_OK(afterFolding(kBase - 1, kWithoutConstants));
  EXPECT_ERROR(afterFolding(kBase, kWithoutConstants), "folding has computed its limit of 256 MB");
  EXPECT_OK(afterFolding(kBase + 31, kWithEightBytes));
  EXPECT_ERROR(afterFolding(kBase + 32, kWithEightBytes), "its limit");
}

}  // namespace
}  // namespace graphmatch
