#include "support/testing.h"

#include <gtest/gtest-spi.h>

namespace graphmatch {
namespace {

TEST(Testing, AnErrorWithoutAMessageIsNotOk) {
  EXPECT_NONFATAL_FAILURE(EXPECT_OK(absl::CancelledError("")), "CANCELLED");
  EXPECT_NONFATAL_FAILURE(EXPECT_OK(absl::StatusOr<int>(absl::CancelledError(""))), "CANCELLED");
  EXPECT_FATAL_FAILURE(ASSERT_OK(absl::CancelledError("")), "CANCELLED");
}

TEST(Testing, OkIsNoError) { EXPECT_NONFATAL_FAILURE(EXPECT_ERROR(absl::OkStatus(), ""), "OkStatus"); }

TEST(Testing, AFileThatCannotBeWrittenFailsTheTest) {
  const TemporaryFolder folder;
  EXPECT_THROW(writeFile(folder / "missing/file", ""), std::runtime_error);
}

}  // namespace
}  // namespace graphmatch
