#include "formats/onnx/support.h"

namespace graphmatch::onnx {
namespace {

namespace fs = std::filesystem;

/// The floats 1 and 2.
constexpr std::string_view kOneAndTwo("\0\0\x80\x3f\0\0\0\x40", 8);

std::string modelWithDataAt(std::string_view location, std::string_view offset = "0") {
  return modelOf(floats("w", 1, external(location, offset)));
}

class OnnxExternalData : public testing::Test {
 protected:
  OnnxExternalData() {
    fs::create_directories(from_ / "data");
    writeFile(from_ / "data/w.bin", kOneAndTwo);
  }

  /// Writes the model in `to_` and reads its weight back from there.
  double weightAfterMoving(const std::string& bytes, std::string_view name = "out.onnx") const {
    const auto moved = must(load(must(encode(*must(load(bytes, from_.path())), {to_ / name})), to_.path()));
    return must(valueIn(*moved, "w")->constant()->toDoubles()).at(0);
  }

  TemporaryFolder from_;
  TemporaryFolder to_;
};

TEST_F(OnnxExternalData, FollowsTheModelIntoSubfolders) {
  EXPECT_EQ(weightAfterMoving(modelWithDataAt("data/w.bin", "4")), 2);
  EXPECT_EQ(readFile(to_ / "data/w.bin"), kOneAndTwo);
}

TEST_F(OnnxExternalData, GoesAgainIfTheModelCannotBeWritten) {
  class FullDisk final : public Output {
    absl::Status drain(std::string_view /*text*/) override { return absl::UnavailableError("no space"); }
  };
  writeFile(from_ / ".repacked", kOneAndTwo);
  for (const std::string_view location : {"data/w.bin", ".repacked"}) {
    FullDisk out;
    EXPECT_ERROR(write(*must(load(modelWithDataAt(location), from_.path())), out, {to_ / "out.onnx"}), "no space");
    EXPECT_THAT(to_.list(), testing::IsEmpty());
  }
}

TEST_F(OnnxExternalData, IsRepackedWhenItsNameIsUnfit) {
  writeFile(from_ / ".hidden", kOneAndTwo);
  writeFile(from_ / "out.onnx", kOneAndTwo);
  fs::create_directory_symlink(from_ / "data", to_ / "data");
  for (const std::string_view location : {".hidden", "out.onnx", "data/w.bin"}) {
    EXPECT_EQ(weightAfterMoving(modelWithDataAt(location, "4")), 2);
    EXPECT_THAT(to_.list(), testing::ElementsAre("data", "out.onnx.data"));
  }
}

TEST_F(OnnxExternalData, MovesAlsoFromNestedGraphs) {
  writeFile(from_ / "w.bin", kOneAndTwo);
  writeFile(to_ / "w.bin", "taken");
  const std::string branch = subgraph("then_branch", floats("v", 1, external("w.bin", "4")) + output("v"));
  const auto model = must(load(modelOf(node("If", {}, "y", branch)), from_.path()));
  const auto moved = must(load(must(encode(*model, {to_ / "out.onnx"})), to_.path()));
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
  EXPECT_EQ(must(encode(*model, {from_ / "out.onnx"})), bytes);
  EXPECT_ERROR(encode(*model, {to_ / "out.onnx"}), "'gone.bin' is missing");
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
