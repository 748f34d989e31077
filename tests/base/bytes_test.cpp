#include "graphmatch/base/bytes.h"

#include "support/testing.h"

namespace graphmatch {
namespace {

TEST(Bytes, NamesTheFileAndTheCause) {
  const TemporaryFolder folder;
  EXPECT_ERROR(Bytes::fromFile(folder / "missing"), "missing: cannot read: No such file");
  EXPECT_ERROR(Bytes::fromFile(folder.path()), "Is a directory");
}

}  // namespace
}  // namespace graphmatch
