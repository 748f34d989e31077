#include "graphmatch/io/arrays.h"

#include "base/text.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;

/// A .npy of version 1.
absl::StatusOr<Tensor> loadedFrom(std::string_view header, std::string_view data) {
  const TemporaryFolder folder;
  writeFile(folder / "x.npy", cat("\x93NUMPY\1\0"sv, static_cast<char>(header.size()), "\0"sv, header, data));
  return loadArray(folder / "x.npy");
}

TEST(Arrays, KeepTheirNamesOrderAndNumbers) {
  const TemporaryFolder folder;
  const Tensor halves = must(Tensor::fromDoubles(DType::F16, {2, 1}, std::vector<double>{0.5, -3}));
  const Tensor large = must(Tensor::fromInts(DType::I64, {}, std::vector<int64_t>{INT64_MAX}));
  ASSERT_OK(saveArrays({{"/b/out:0", halves}, {"a", large}, {"a", large}}, folder / "x.npz"));
  const std::vector<NamedTensor> arrays = must(loadArrays(folder / "x.npz"));
  ASSERT_EQ(arrays.size(), 3U);
  EXPECT_EQ(arrays[0].name, "/b/out:0");
  EXPECT_EQ(arrays[0].tensor.type().toString(), "f16[2, 1]");
  EXPECT_THAT(must(arrays[0].tensor.toDoubles()), ElementsAre(0.5, -3));
  EXPECT_THAT(must(arrays[1].tensor.toInts()), ElementsAre(INT64_MAX));
  EXPECT_NE(arrays[2].name, arrays[1].name);
}

TEST(Arrays, ADtypeThatNumpyLacksIsWidenedWithAWarning) {
  const TemporaryFolder folder;
  const CapturedLog log;
  ASSERT_OK(
      saveArrays({{"x", must(Tensor::fromDoubles(DType::BF16, {1}, std::vector<double>{1.5}))}}, folder / "x.npy"));
  EXPECT_EQ(must(loadArray(folder / "x.npy")).type().toString(), "f32[1]");
  EXPECT_THAT(log.text(), testing::HasSubstr("NumPy has no bf16"));
}

TEST(Arrays, AreReadInEitherOrderOfBytesAndAxes) {
  const Tensor columns = must(loadedFrom("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3), }", "\1\2\3\4\5\6"));
  EXPECT_THAT(must(columns.toInts()), ElementsAre(1, 3, 5, 2, 4, 6));
  const Tensor big = must(loadedFrom("{'descr': '>i2', 'fortran_order': False, 'shape': (1,), }", "\1\2"));
  EXPECT_THAT(must(big.toInts()), ElementsAre(258));
}

TEST(Arrays, ABadFileGetsAnErrorThatNamesIt) {
  EXPECT_ERROR(loadedFrom("{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }", "abcd"), "x.npy: ");
  EXPECT_ERROR(loadedFrom("{'descr': '|O', 'fortran_order': False, 'shape': (1,), }", "abcdefgh"), "'|O'");
  EXPECT_ERROR(loadedFrom("{'descr': '<f4', 'fortran_order': False, 'shape': (4611686018427387904, 4), }", ""),
               "x.npy: ");
  EXPECT_ERROR(loadArrays(projectFile("README.md")), "not a .npz");
  EXPECT_ERROR(loadArrays(projectFile("docs/examples/model.pt2")), "is no array");
}

}  // namespace
}  // namespace graphmatch
