#include <sys/resource.h>

#include "frameworks/onnx/support.h"
#include "graphmatch/io/io.h"

namespace graphmatch::onnx {
namespace {

namespace fs = std::filesystem;

/// The floats 1 and 2.
constexpr std::string_view kOneAndTwo("\0\0\x80\x3f\0\0\0\x40", 8);

std::string modelWithDataAt(std::string_view location, std::string_view offset = "0") {
  return modelBytes(floats("w", 1, external(location, offset)));
}

class OnnxExternalData : public testing::Test {
 protected:
  OnnxExternalData() {
    fs::create_directories(from_ / "data");
    writeFile(from_ / "data/w.bin", kOneAndTwo);
  }

  std::unique_ptr<Model> source(const std::string& bytes) const { return must(load(bytes, from_.path())); }

  static double weightIn(const fs::path& file) {
    return must(valueIn(*must(loadModel(file)), "w")->constant()->toDoubles()).at(0);
  }

  /// Writes the model in `to_` and reads its weight back from there.
  double weightAfterMoving(const std::string& bytes) const {
    EXPECT_OK(saveModel(*source(bytes), to_ / "out.onnx"));
    return weightIn(to_ / "out.onnx");
  }

  /// Lays out a model as a Hugging Face cache does, and returns its path.
  fs::path cachedModel() const {
    fs::create_directories(from_ / "blobs");
    fs::create_directories(from_ / "snapshot");
    writeFile(from_ / "blobs/0", modelWithDataAt("w.bin", "4"));
    writeFile(from_ / "blobs/1", kOneAndTwo);
    fs::create_symlink("../blobs/0", from_ / "snapshot/model.onnx");
    fs::create_symlink("../blobs/1", from_ / "snapshot/w.bin");
    return from_ / "snapshot/model.onnx";
  }

  TemporaryFolder from_;
  TemporaryFolder to_;
};

TEST_F(OnnxExternalData, FollowsTheModelIntoSubfolders) {
  EXPECT_EQ(weightAfterMoving(modelWithDataAt("data/w.bin", "4")), 2);
  EXPECT_EQ(readFile(to_ / "data/w.bin"), kOneAndTwo);
}

TEST_F(OnnxExternalData, NeverAppearsIfTheModelCannotBeWritten) {
  writeFile(from_ / ".repacked", kOneAndTwo);
  for (const std::string_view location : {"data/w.bin", ".repacked"}) {
    const auto model = source(modelWithDataAt(location));
    OutputSet outputs;
    ASSERT_OK(addModel(*model, to_ / "out.onnx", outputs));
    EXPECT_THAT(to_.list(), testing::IsEmpty());
    fs::create_directory(to_ / "out.onnx");
    EXPECT_ERROR(outputs.commit(), "out.onnx: cannot write");
    fs::remove(to_ / "out.onnx");
    EXPECT_THAT(to_.list(), testing::Each(testing::StartsWith(".gm-")));
  }
  EXPECT_THAT(to_.list(), testing::IsEmpty());
}

TEST_F(OnnxExternalData, TakesAnotherNameIfAnotherRunWasFirst) {
  const TemporaryFolder other;
  fs::create_directory(other / "data");
  writeFile(other / "data/w.bin", kOneAndTwo.substr(4));
  const auto one = source(modelWithDataAt("data/w.bin"));
  OutputSet slow;
  ASSERT_OK(slow.stage([&] { return addModel(*one, to_ / "one.onnx", slow); }));
  ASSERT_OK(saveModel(*must(load(modelWithDataAt("data/w.bin"), other.path())), to_ / "two.onnx"));
  ASSERT_OK(slow.commit());
  EXPECT_EQ(weightIn(to_ / "one.onnx"), 1);
  EXPECT_EQ(weightIn(to_ / "two.onnx"), 2);
}

TEST_F(OnnxExternalData, IsNotReplacedByAnOutput) {
  const auto model = source(modelWithDataAt("data/w.bin"));
  fs::create_symlink(from_ / "data/w.bin", to_ / "link");
  fs::create_hard_link(from_ / "data/w.bin", to_ / "hard");
  for (const fs::path& path : {from_ / "data/../data/w.bin", to_ / "link", to_ / "hard"}) {
    for (const Format format : {Format::Onnx, Format::Text}) {
      EXPECT_ERROR(saveModel(*model, path, {.format = format}), "w.bin', which is an input");
    }
  }
  EXPECT_EQ(readFile(from_ / "data/w.bin"), kOneAndTwo);
}

TEST_F(OnnxExternalData, IsAsPrivateAsTheModel) {
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  writeFile(from_ / ".repacked", kOneAndTwo);
  writeFile(to_ / "out.onnx", "");
  fs::permissions(to_ / "out.onnx", kPrivate);
  for (const std::string_view location : {"data/w.bin", ".repacked"}) {
    EXPECT_EQ(weightAfterMoving(modelWithDataAt(location)), 1) << location;
  }
  for (const std::string_view name : {"out.onnx", "data/w.bin", "out.onnx.data"}) {
    EXPECT_EQ(fs::status(to_ / name).permissions(), kPrivate) << name;
  }
}

TEST_F(OnnxExternalData, IsFoundFromBothEndsOfAnOutputThatIsALink) {
  writeFile(from_ / ".repacked", kOneAndTwo);
  for (const fs::path& link : {to_ / "link.onnx", from_ / "link.onnx"}) {
    const TemporaryFolder store;
    fs::create_symlink(store / "real.onnx", link);
    for (const std::string_view location : {"data/w.bin", ".repacked", "data/w.bin", ".repacked"}) {
      ASSERT_OK(saveModel(*source(modelWithDataAt(location, "4")), link));
      EXPECT_EQ(weightIn(link), 2);
      EXPECT_EQ(weightIn(store / "real.onnx"), 2);
    }
    EXPECT_THAT(store.list(), testing::ElementsAre("data", "real.onnx", "real.onnx.data"));
  }
}

TEST_F(OnnxExternalData, MayBeMoreFilesThanCanBeOpen) {
  std::string weights;
  for (int i = 0; i < 300; ++i) {
    writeFile(from_ / cat(i), kOneAndTwo);
    weights += floats(cat("w", i), 1, external(cat(i)));
  }
  rlimit before{};
  ::getrlimit(RLIMIT_NOFILE, &before);
  const rlimit few{200, before.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &few);
  EXPECT_OK(saveModel(*source(modelBytes(weights)), to_ / "out.onnx"));
  ::setrlimit(RLIMIT_NOFILE, &before);
  EXPECT_EQ(to_.list().size(), 301);
}

TEST_F(OnnxExternalData, IsReadFromACacheOfLinks) {
  const fs::path cached = cachedModel();
  for (const fs::path& output : {to_ / "out.onnx", from_ / "snapshot/out.onnx", cached}) {
    ASSERT_OK(saveModel(*must(loadModel(cached)), output));
    EXPECT_EQ(weightIn(output), 2) << output;
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(from_ / "blobs"), {}), 2);
}

TEST_F(OnnxExternalData, MayNotLeaveACacheOfLinks) {
  const fs::path cached = cachedModel();
  fs::copy_file(cached, from_ / "snapshot/copy.onnx");
  EXPECT_ERROR(loadModel(from_ / "snapshot/copy.onnx"), "is not inside the model's folder");
  fs::create_symlink("../data/w.bin", from_ / "snapshot/outward");
  fs::create_symlink("../data/w.bin", from_ / "blobs/onward");
  fs::create_symlink("../blobs/onward", from_ / "snapshot/chained");
  for (const std::string& location :
       {cat("outward"), cat("chained"), cat("../blobs/1"), (from_ / "blobs/1").string()}) {
    writeFile(from_ / "blobs/0", modelWithDataAt(location));
    EXPECT_ERROR(loadModel(cached), "is not inside the model's folder") << location;
  }
}

TEST_F(OnnxExternalData, IsRepackedWhenItsNameIsUnfit) {
  writeFile(from_ / ".hidden", kOneAndTwo);
  writeFile(from_ / "out.onnx", kOneAndTwo);
  fs::create_directory_symlink(from_ / "data", to_ / "data");
  for (const std::string_view location : {".hidden", "out.onnx", "data/w.bin"}) {
    EXPECT_EQ(weightAfterMoving(modelWithDataAt(location, "4")), 2);
    EXPECT_THAT(to_.list(), testing::ElementsAre("data", "out.onnx", "out.onnx.data"));
  }
}

TEST_F(OnnxExternalData, MovesAlsoFromNestedGraphs) {
  writeFile(from_ / "w.bin", kOneAndTwo);
  writeFile(to_ / "w.bin", "taken");
  const std::string branch = subgraph("then_branch", floats("v", 1, external("w.bin", "4")) + output("v"));
  const auto model = must(load(modelBytes(node("If", {}, "y", branch)), from_.path()));
  ASSERT_OK(saveModel(*model, to_ / "out.onnx"));
  const auto moved = must(loadModel(to_ / "out.onnx"));
  const Value* weight = moved->graph().firstNode()->subgraphs()[0]->outputs()[0];
  EXPECT_THAT(must(weight->constant()->toDoubles()), testing::ElementsAre(2));
}

TEST_F(OnnxExternalData, MustLieInTheModelsFolder) {
  writeFile(to_ / "outside", kOneAndTwo);
  fs::create_symlink(to_ / "outside", from_ / "link");
  const std::string upward = fs::relative(to_ / "outside", from_.path()).string();
  for (const std::string& location :
       {upward, "data/../" + upward, (to_ / "outside").string(), cat("link"), cat("none/../link")}) {
    EXPECT_ERROR(load(modelWithDataAt(location), from_.path()), "is not inside the model's folder") << location;
  }
  EXPECT_ERROR(load(modelWithDataAt("data/w.bin", "-4"), from_.path()), "has the offset '-4'");
}

TEST_F(OnnxExternalData, MayBeMissingUntilItHasToMove) {
  const CapturedLog log;
  const std::string bytes = modelWithDataAt("gone.bin");
  const auto model = must(load(bytes, from_.path()));
  EXPECT_THAT(log.text(), testing::HasSubstr("'gone.bin' is missing"));
  EXPECT_ERROR(valueIn(*model, "w")->constant()->toDoubles(), "is missing");
  EXPECT_OK(checkSavable(*model));
  ASSERT_OK(saveModel(*model, from_ / "out.onnx"));
  EXPECT_EQ(readFile(from_ / "out.onnx"), bytes);
  EXPECT_ERROR(saveModel(*model, to_ / "out.onnx"), "'gone.bin' is missing");
  EXPECT_THAT(to_.list(), testing::IsEmpty());
}

TEST_F(OnnxExternalData, IsNeverReadPastItsEnd) {
  const CapturedLog log;
  const auto model = must(load(modelWithDataAt("data/w.bin", "6"), from_.path()));
  EXPECT_THAT(log.text(), testing::HasSubstr("too short"));
  EXPECT_ERROR(valueIn(*model, "w")->constant()->toDoubles(), "too short");
}

TEST_F(OnnxExternalData, NeedsAFileToGoBeside) {
  EXPECT_ERROR(encode(*must(load(modelWithDataAt("data/w.bin"), from_.path()))), "must be written to a file");
}

}  // namespace
}  // namespace graphmatch::onnx
