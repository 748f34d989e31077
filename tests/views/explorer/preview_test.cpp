#include "views/explorer/preview.h"

#include <array>
#include <cmath>

#include "support/testing.h"

namespace graphmatch::explorer {
namespace {

TEST(ExplorerPreview, IsNestedUpToTheLimitAndFlatBeyond) {
  const Tensor tensor = must(Tensor::fromInts(DType::I64, {2, 2}, std::array<int64_t, 4>{1, 2, 3, INT64_MAX}));
  EXPECT_EQ(must(previewOf(tensor, 4)), "[[1, 2], [3, 9223372036854775807]]");
  EXPECT_EQ(must(previewOf(tensor, -1)), must(previewOf(tensor, 4)));
  EXPECT_EQ(must(previewOf(tensor, 3)), "[1, 2, 3]");
  EXPECT_EQ(must(previewOf(tensor, 0)), "[2, 2] tensor");
}

TEST(ExplorerPreview, SpellsEachKindOfElement) {
  Tensor floats = must(Tensor::fromDoubles(DType::F32, {4}, std::array{0.5, -HUGE_VAL, std::nan(""), 2.0}));
  EXPECT_EQ(must(previewOf(floats, 16)), "[0.5, -Infinity, NaN, 2.0]");
  floats.dtype = DType::C64;
  floats.dims = {2};
  EXPECT_EQ(must(previewOf(floats, 16)), "[[0.5, -Infinity], [NaN, 2.0]]");
  EXPECT_EQ(must(previewOf(must(Tensor::fromInts(DType::Bool, {}, std::array<int64_t, 1>{1})), 16)), "true");
  EXPECT_EQ(must(previewOf({.dtype = DType::F32, .dims = {2, 0}}, 16)), "[[], []]");
  EXPECT_EQ(must(previewOf({.dtype = DType::F32, .dims = {2}}, 16)), "");
}

TEST(ExplorerPreview, AFewBytesCannotAskForEndlessText) {
  constexpr int64_t kHuge = int64_t{1} << 40;
  EXPECT_EQ(must(previewOf({.dtype = DType::F32, .dims = {kHuge, 0}}, 16)), "[]");
  const Tensor repeated{.dtype = DType::U8, .dims = {kHuge}, .strides = {0}, .storage = Storage::of(Bytes("\1"))};
  EXPECT_EQ(must(previewOf(repeated, -1)).size(), 3 << 22);
}

}  // namespace
}  // namespace graphmatch::explorer
