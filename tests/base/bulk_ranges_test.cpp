#include "base/bulk_ranges.h"

#include <fstream>

#include "support/testing.h"

namespace graphmatch {
namespace {

/// The memory areas of this process that map the file.
int areasOf(const std::filesystem::path& path) {
  std::ifstream maps("/proc/self/maps");
  int count = 0;
  for (std::string line; std::getline(maps, line);) count += line.ends_with(path.string()) ? 1 : 0;
  return count;
}

TEST(BulkRanges, ChangeNoByteAndGiveTheirAreasBack) {
  constexpr size_t kPart = size_t{300} << 10;
  const TemporaryFolder folder;
  const std::string content = std::string(kPart, 'a') + std::string(kPart, 'b') + std::string(kPart, 'c');
  writeFile(folder / "file", content);
  const Bytes file = must(Bytes::fromFile(folder / "file"));
  {
    BulkRanges ranges;
    ranges.add(file, file.view().substr(kPart, kPart));
    ranges.add(file, file.view().substr(0, 100));
    EXPECT_EQ(areasOf(folder / "file"), 3);
    EXPECT_TRUE(file.view() == content);
  }
  EXPECT_EQ(areasOf(folder / "file"), 1);
}

TEST(BulkRanges, LeaveARangeOutsideTheFileAlone) {
  const TemporaryFolder folder;
  const std::string content(size_t{1} << 20, 'a');
  writeFile(folder / "file", content);
  BulkRanges ranges;
  ranges.add(must(Bytes::fromFile(folder / "file")), content);
  EXPECT_EQ(content.find_first_not_of('a'), std::string::npos);
}

TEST(BulkRanges, LeaveBytesOnTheHeapAlone) {
  const std::string content(size_t{1} << 20, 'a');
  const Bytes bytes(content);
  BulkRanges ranges;
  ranges.add(bytes, bytes.view());
  EXPECT_TRUE(bytes.view() == content);
}

}  // namespace
}  // namespace graphmatch
