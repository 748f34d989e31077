#include "graphmatch/base/output_set.h"

#include <sys/mman.h>

#include <thread>

#include "base/output/sinks.h"
#include "base/status.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;

class OutputSetTest : public testing::Test {
 protected:
  using FileRole = OutputSet::Role;

  static OutputSet::Producer writing(std::string text) {
    return [text = std::move(text)](Output& out) {
      out.write(text);
      return absl::OkStatus();
    };
  }

  absl::Status add(std::string_view name, const std::string& text = "new", FileRole role = FileRole::Other) {
    return outputs_->add(folder_ / name, writing(text), {.role = role});
  }

  TemporaryFolder folder_;
  std::optional<OutputSet> outputs_{std::in_place};
};

TEST_F(OutputSetTest, ShowsNothingBeforeTheCommit) {
  writeFile(folder_ / "a", "old");
  ASSERT_OK(add("a"));
  ASSERT_OK(outputs_->addFolder(folder_ / "b/c/"));
  ASSERT_OK(add("b/c/d"));
  ASSERT_OK(outputs_->addLink(folder_ / "b/link", folder_ / "a"));
  EXPECT_EQ(readFile(folder_ / "a"), "old");
  EXPECT_THAT(folder_.list(), ElementsAre("a"));
  ASSERT_OK(outputs_->commit());
  for (const std::string_view name : {"a", "b/c/d", "b/link"}) EXPECT_EQ(readFile(folder_ / name), "new");
  EXPECT_EQ(fs::read_symlink(folder_ / "b/link"), "../a");
  EXPECT_THAT(folder_.list(), ElementsAre("a", "b"));
}

TEST_F(OutputSetTest, AFailedCommitRestoresWhatWasThere) {
  writeFile(folder_ / "a", "old");
  ASSERT_OK(outputs_->addFolder(folder_ / "b"));
  for (const std::string_view name : {"a", "b/c", "taken"}) ASSERT_OK(add(name));
  writeFile(folder_ / "taken", "another's");
  EXPECT_ERROR(outputs_->commit(), "taken: cannot write: File exists");
  outputs_.reset();
  EXPECT_EQ(readFile(folder_ / "a"), "old");
  EXPECT_EQ(readFile(folder_ / "taken"), "another's");
  EXPECT_THAT(folder_.list(), ElementsAre("a", "taken"));
}

TEST_F(OutputSetTest, RepeatsOnlyTheStepThatWasOvertaken) {
  writeFile(folder_ / "a", "old");
  int firstRuns = 0;
  ASSERT_OK(outputs_->stage([&] { return add("a", cat(++firstRuns)); }));
  ASSERT_OK(outputs_->stage([&] { return add(outputs_->isFree(folder_ / "b") ? "b" : "c"); }));
  writeFile(folder_ / "b", "another's");
  ASSERT_OK(outputs_->commit());
  EXPECT_EQ(readFile(folder_ / "a"), "1");
  EXPECT_EQ(readFile(folder_ / "b"), "another's");
  EXPECT_THAT(folder_.list(), ElementsAre("a", "b", "c"));
}

TEST_F(OutputSetTest, WritesAFileThatWasToBeReusedAndHasGone) {
  writeFile(folder_ / "a", "new");
  EXPECT_FALSE(outputs_->reuse(folder_ / "a", 3, writing("now")));
  ASSERT_OK(
      outputs_->stage([&] { return outputs_->reuse(folder_ / "a", 3, writing("new")) ? absl::OkStatus() : add("b"); }));
  EXPECT_ERROR(add("a"), "which is an input");
  fs::remove(folder_ / "a");
  ASSERT_OK(outputs_->commit());
  EXPECT_THAT(folder_.list(), ElementsAre("b"));
}

TEST_F(OutputSetTest, KnowsAFileUnderEveryName) {
  for (const std::string name : {"input", "output"}) {
    writeFile(folder_ / name, "old");
    fs::create_symlink(name, folder_ / (name + ".link"));
    fs::create_hard_link(folder_ / name, folder_ / (name + ".hard"));
  }
  fs::create_directory_symlink(".", folder_ / "here");
  fs::create_symlink("fresh", folder_ / "dangling");
  outputs_->protect(folder_ / "input");
  ASSERT_OK(add("output"));
  ASSERT_OK(add("fresh"));
  for (const std::string_view name : {"input", "./input", "here/input", "input.link", "input.hard"}) {
    EXPECT_ERROR(add(name), "input', which is an input");
  }
  for (const std::string_view name : {"output", "output.link", "output.hard", "here/fresh", "dangling"}) {
    EXPECT_ERROR(add(name), "which is another output");
  }
  EXPECT_ERROR(outputs_->addFolder(folder_ / "fresh/below"), "cannot make the folder");
  EXPECT_FALSE(outputs_->isFree(folder_ / "fresh/below"));
}

TEST_F(OutputSetTest, OnlyAModelReplacesTheInputModel) {
  writeFile(folder_ / "model", "old");
  outputs_->protect(folder_ / "model", FileRole::Model);
  for (const FileRole role : {FileRole::Other, FileRole::Derived, FileRole::Data}) {
    EXPECT_ERROR(add("model", "new", role), "which is an input");
  }
  EXPECT_OK(add("model", "new", FileRole::Model));
}

TEST_F(OutputSetTest, ARehearsalFailsAlikeAndStoresNothing) {
  writeFile(folder_ / "file", "");
  fs::create_directory(folder_ / "folder");
  fs::create_symlink("loop", folder_ / "loop");
  for (const std::string& name :
       {cat("missing/a"), cat("file/a"), cat("folder"), cat("a/"), cat("loop"), std::string(300, 'x')}) {
    const auto step = [&] { return add(name); };
    EXPECT_ERROR(outputs_->rehearse(step), "cannot write") << name;
    EXPECT_EQ(errorOf(outputs_->rehearse(step)), errorOf(outputs_->stage(step)));
  }
  ASSERT_OK(outputs_->rehearse([&] { return add("a"); }));
  EXPECT_FALSE(outputs_->isFree(folder_ / "a"));
  ASSERT_OK(outputs_->commit());
  EXPECT_THAT(folder_.list(), ElementsAre("file", "folder", "loop"));
}

TEST_F(OutputSetTest, ARehearsalDoesNotReadWhatItWouldCopy) {
  writeFile(folder_ / "weights", std::string(1 << 20, 'x'));
  const Bytes weights = must(Bytes::fromFile(folder_ / "weights"));
  ASSERT_EQ(::mprotect(const_cast<char*>(weights.data()), weights.size(), PROT_NONE), 0);
  const auto copy = [&](Output& out) {
    out.stream(weights);
    EXPECT_TRUE(discards(out));
    return absl::OkStatus();
  };
  EXPECT_OK(outputs_->rehearse([&] { return outputs_->add(folder_ / "copy", copy); }));
}

TEST_F(OutputSetTest, SetsOfTheSameNamesAreNeverMixed) {
  const auto writePair = [&](const std::string& text) {
    OutputSet outputs;
    EXPECT_OK(outputs.stage([&] {
      GM_RETURN_IF_ERROR(outputs.add(folder_ / "a", writing(text)));
      return outputs.add(folder_ / "b", writing(text));
    }));
    EXPECT_OK(outputs.commit());
  };
  for (int round = 0; round < 50; ++round) {
    std::thread other(writePair, "other");
    writePair("own");
    other.join();
    ASSERT_EQ(readFile(folder_ / "a"), readFile(folder_ / "b"));
    ASSERT_THAT(folder_.list(), ElementsAre("a", "b"));
  }
}

}  // namespace
}  // namespace graphmatch
