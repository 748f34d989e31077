#include "graphmatch/base/output.h"

#include <sys/resource.h>

#include <csignal>

#include "support/testing.h"

namespace graphmatch {
namespace {

using ::testing::ElementsAre;

TEST(OutputFile, ChangesNothingUntilCommitted) {
  const TemporaryFolder folder;
  writeFile(folder / "a", "old");
  {
    const auto file = must(OutputFile::create(folder / "a"));
    file->write(std::string(1 << 20, 'x'));
    ASSERT_OK(file->flush());
  }
  EXPECT_EQ(readFile(folder / "a"), "old");
  EXPECT_THAT(folder.list(), ElementsAre("a"));
}

TEST(OutputFile, StreamsFromTheFileThatItReplaces) {
  const TemporaryFolder folder;
  const std::string content = std::string(100'000, 'a') + std::string(200'000, 'b');
  writeFile(folder / "a", content);
  const auto file = must(OutputFile::create(folder / "a"));
  file->write('>');
  file->stream(must(Bytes::fromFile(folder / "a")).slice(7));
  EXPECT_EQ(file->position(), content.size() - 6);
  ASSERT_OK(file->commit());
  EXPECT_EQ(readFile(folder / "a"), ">" + content.substr(7));
}

TEST(OutputFile, KeepsLinksAndPermissions) {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  writeFile(folder / "real", "old");
  fs::permissions(folder / "real", fs::perms::owner_all);
  fs::create_symlink("real", folder / "link");
  const auto file = must(OutputFile::create(folder / "link"));
  file->write("new");
  ASSERT_OK(file->commit());
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(readFile(folder / "real"), "new");
  EXPECT_EQ(fs::status(folder / "real").permissions(), fs::perms::owner_all);
}

TEST(OutputFile, RunningOutOfSpaceLeavesTheOldFile) {
  const TemporaryFolder folder;
  writeFile(folder / "a", "old");
  const auto file = must(OutputFile::create(folder / "a"));
  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{1000, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  file->write(std::string(2000, 'x'));
  const absl::Status status = file->commit();
  ::setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_ERROR(status, "a: cannot write");
  EXPECT_EQ(readFile(folder / "a"), "old");
}

TEST(OutputFile, AKillLeavesTheOldFile) {
  const TemporaryFolder folder;
  writeFile(folder / "a", "old");
  const auto writeAndDie = [&] {
    const auto file = must(OutputFile::create(folder / "a"));
    file->write(std::string(1 << 20, 'x'));
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(writeAndDie(), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(readFile(folder / "a"), "old");
}

}  // namespace
}  // namespace graphmatch
