#include "graphmatch/io/io.h"

#include <array>

#include "formats/codecs.h"
#include "io/detect.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

constexpr std::string_view kExamplePt2 = "docs/examples/model.pt2";
constexpr std::string_view kExampleTnn = "tests/fixtures/tnn/first_version.tnnproto";

TEST(Io, AnErrorStartsWithThePath) {
  EXPECT_THAT(errorOf(loadModel(Bytes("1 2 1 3,"), "a/b.tnnproto")), testing::StartsWith("a/b.tnnproto:1:1: "));
  EXPECT_THAT(errorOf(loadModel(Bytes("PK\3\4"), "a/b.pt2")), testing::StartsWith("a/b.pt2: "));
  EXPECT_THAT(errorOf(loadModel(Bytes(), "-")), testing::StartsWith("<stdin>: an empty file"));
}

TEST(Io, ThePathChoosesTheFormat) {
  const auto model = must(loadModel(Bytes(readFile(projectFile(kExampleTnn))), "net.proto"));
  EXPECT_EQ(must(formatToSave(*model, "a.b/OUT.Json")), Format::Explorer);
  EXPECT_EQ(must(formatToSave(*model, "a.json", Format::Dot)), Format::Dot);
  EXPECT_EQ(must(formatToSave(*model, "a.b/out")), Format::Tnn);
  EXPECT_EQ(must(formatToSave(*model, "out.proto")), Format::Tnn);
  EXPECT_ERROR(formatToSave(*model, "out.jsn"), "did you mean 'json'?");
  EXPECT_ERROR(saveToString(*model, Format::Onnx), "translating operators between frameworks is out of scope");
}

TEST(Io, EachNameStandsForOneCodec) {
  for (const Codec* codec : allCodecs()) {
    const Format format = codec->traits().format;
    EXPECT_EQ(must(formatNamed(nameOf(format))), format);
    for (const std::string_view name : codec->traits().names) EXPECT_EQ(must(formatNamed(name)), format);
  }
  EXPECT_ERROR(formatNamed("zip"), "expected json, txt, dot, ");
  for (const Codec* codec : allCodecs()) EXPECT_ERROR(formatNamed("zip"), std::string(codec->traits().names[0]));
}

TEST(Io, AFileThatIsNoModelIsDescribedByItsName) {
  const auto errorFor = [](const char* content, const char* name) { return errorOf(loadModel(Bytes(content), name)); };
  EXPECT_EQ(errorFor("", "a.txt").find("empty file"), std::string::npos);
  EXPECT_THAT(errorFor("", "a.tnnproto"),
              testing::MatchesRegex("a.tnnproto: an empty file, not a .pt2, ONNX, .* or text graph; check the path"));
  EXPECT_THAT(errorFor("Relu", "a.onnx"), testing::HasSubstr("plain text, not an ONNX model"));
  EXPECT_THAT(errorFor("\1\2", "a.pt2"), testing::HasSubstr("binary data of an unknown kind, not a .pt2 archive"));
  EXPECT_EQ(errorFor("Relu", "a.dot"), "");
  EXPECT_EQ(errorFor("graph(%x):\n return (%x)", "a.onnx"), "");
}

TEST(Io, ALookalikeIsNamedWhoeverKnowsIt) {
  using namespace std::string_literals;
  const auto load = [](const std::string& content) { return loadModel(Bytes(content), "a"); };
  EXPECT_ERROR(load("<html>"), "this is a web page");
  EXPECT_ERROR(load("GGUF\3"), "this is a GGUF file");
  EXPECT_ERROR(load("\x14\0\0\0ORTM"s), "this is an ONNX Runtime .ort file");
  EXPECT_ERROR(load("\x02\0\xbc\xfa"s), "this is a .tnnmodel");
  EXPECT_ERROR(load("\x04\0\xbc\xfa"s), "this is a .tnnmodel");
  EXPECT_ERROR(load("{}"), "this is JSON");
  // The length of this header is the code of a brace.
  EXPECT_ERROR(load("{\0\0\0\0\0\0\0{\"w\""s), "this is a safetensors file");
}

/// A format whose models are folders with a `graph.txt`.
class FolderCodec final : public Codec {
 public:
  FolderCodec() : Codec({.format = Format::Text, .reach = Reach::OwnModels}) {}

  std::optional<std::filesystem::path> fileIn(const std::filesystem::path& folder) const override {
    EXPECT_TRUE(std::filesystem::is_directory(folder));
    if (!std::filesystem::exists(folder / "graph.txt")) return std::nullopt;
    return folder / "graph.txt";
  }

  absl::Status write(const Model&, const Destination&, const EncodeOptions&) const override {
    return absl::UnimplementedError("it only finds files");
  }
};

TEST(Io, AFolderStandsForTheFileThatACodecFindsInIt) {
  const TemporaryFolder folder;
  const FolderCodec folderCodec;
  const std::array<const Codec*, 2> codecs = {allCodecs().front(), &folderCodec};
  EXPECT_EQ(fileToRead(folder.path(), codecs), folder.path());
  writeFile(folder / "graph.txt", "Relu");
  EXPECT_EQ(fileToRead(folder.path(), codecs), folder / "graph.txt");
  EXPECT_EQ(fileToRead(folder / "graph.txt", codecs), folder / "graph.txt");
  EXPECT_EQ(fileToRead(folder / "missing", codecs), folder / "missing");
}

TEST(Io, TellsBinaryFormatsFromText) {
  for (const Format format : {Format::Pt2, Format::Onnx}) EXPECT_TRUE(isBinary(format));
  for (const Format format : {Format::Text, Format::Tnn, Format::Explorer, Format::Dot}) EXPECT_FALSE(isBinary(format));
}

TEST(Io, EveryLayoutOfAnArchiveCanBeTried) {
  for (const std::string layout : {"flat", "pickled", "raw"}) {
    const auto model = must(loadModel(projectFile("tests/fixtures/pt2/" + layout + "/weights.pt2")));
    EXPECT_OK(checkSavable(*model, {.forceReencode = true})) << layout;
    EXPECT_ERROR(checkSavable(*model, {.format = Format::Onnx}), "out of scope");
    model->addFunction(model->createGraph("f"));
    EXPECT_ERROR(checkSavable(*model), "cannot hold functions");
  }
}

TEST(Io, ProgressEndsAtTheSizeOfTheFile) {
  const TemporaryFolder folder;
  uint64_t last = 0;
  const auto progress = [&](uint64_t written, uint64_t total) {
    EXPECT_GT(written, last);
    EXPECT_GE(total, written);
    last = written;
  };
  ASSERT_OK(saveModel(*must(loadModel(projectFile(kExamplePt2))), folder / "out.pt2", {.progress = progress}));
  EXPECT_EQ(last, std::filesystem::file_size(folder / "out.pt2"));
}

TEST(Io, ABrokenGraphIsNotWritten) {
  const TemporaryFolder folder;
  const auto model = must(loadModel(projectFile(kExampleTnn)));
  model->graph().move(model->graph().firstNode(), nullptr);
  EXPECT_ERROR(saveModel(*model, folder / "out.tnnproto"), "out.tnnproto: the graph is broken");
  EXPECT_THAT(folder.list(), testing::IsEmpty());
}

}  // namespace
}  // namespace graphmatch
