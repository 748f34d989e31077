#include "graphmatch/ir/tensor.h"

#include "support/testing.h"

namespace graphmatch {
namespace {

Tensor zeroToFive() { return must(Tensor::fromDoubles(DType::F32, {6}, std::vector<double>{0, 1, 2, 3, 4, 5})); }

TEST(Tensor, ReadsThroughOffsetAndStrides) {
  const Tensor view{DType::F32, {2, 2}, {1, 3}, 1, zeroToFive().storage};
  ASSERT_OK(view.validate());
  EXPECT_THAT(must(view.toDoubles()), ::testing::ElementsAre(1, 4, 2, 5));
  const Tensor packed{DType::F32, {4}, {}, 0, Storage::of(must(view.packedBytes()))};
  EXPECT_THAT(must(packed.toDoubles(3)), ::testing::ElementsAre(1, 4, 2));
}

TEST(Tensor, RefusesViewsOutsideTheStorage) {
  const auto storage = zeroToFive().storage;
  EXPECT_ERROR((Tensor{DType::F32, {2, 2}, {1, 3}, 2, storage}.validate()), "outside its storage of 24 bytes");
  EXPECT_ERROR((Tensor{DType::F32, {2}, {-1}, 1, storage}.validate()), "outside");
  EXPECT_ERROR((Tensor{DType::F32, {3}, {INT64_MAX}, 0, storage}.validate()), "outside");
  EXPECT_ERROR((Tensor{DType::F32, {INT64_MAX, 2}, {}, 0, storage}.validate()), "impossible sizes");
}

TEST(Tensor, RefusesValuesOutsideTheDtype) {
  EXPECT_ERROR(Tensor::fromDoubles(DType::F16, {1}, std::vector<double>{65520}), "does not fit f16");
  EXPECT_ERROR(Tensor::fromInts(DType::U8, {1}, std::vector<int64_t>{-1}), "does not fit u8");
}

}  // namespace
}  // namespace graphmatch
