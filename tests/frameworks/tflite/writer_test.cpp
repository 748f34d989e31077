#include "frameworks/tflite/file/source_file.h"
#include "frameworks/tflite/support.h"
#include "frameworks/tflite/tflite.h"
#include "frameworks/tflite/write/flat_file.h"
#include "graphmatch/simplify/simplify.h"
#include "graphmatch/subgraph/plugin.h"
#include "graphmatch/subgraph/region.h"

namespace graphmatch::tflite {
namespace {

using testing::HasSubstr;

std::string metadataOf(const std::string& bytes, std::string_view name) {
  const SourceFile file{Bytes(bytes)};
  for (const Table& entry : file.root.tables("metadata")) {
    if (entry.bytes("name") == name) return std::string(file.bufferAt(entry.integer("buffer"))->bytes().view());
  }
  return "absent";
}

/// `bytes` with its first metadata renamed.
std::string withMetadataCalled(const std::string& bytes, std::string_view name) {
  const Bytes old(bytes);
  Record root(verifyFlatBuffer(old, "Model").root);
  Record entry(root.old().tables("metadata")[0]);
  entry.setBytes("name", name);
  root.setTables("metadata", {entry});
  return fileOf(root, old);
}

void mergeEach(Model& model, std::string_view pattern, std::string_view op) {
  must(mergeRegions(must(findPatternRegions(model, rulesOf(pattern))), op));
}

TEST(TfliteWriter, AlignsEachWeight) {
  for (const std::string_view name : {"weights", "payloads", "stateful"}) {
    const std::unique_ptr<Model> model = fixture(name);
    replaceSines(*model);
    const SourceFile file{Bytes(must(bytesOf(*model)))};
    EXPECT_EQ(file.hasPayloads, name == "payloads");
    ASSERT_GT(file.buffers.size(), 1U) << name;
    EXPECT_EQ(file.buffers[0], nullptr);
    for (const auto& buffer : std::span(file.buffers).subspan(1))
      EXPECT_EQ((buffer->bytes().data() - file.bytes.data()) % 16, 0) << name;
  }
}

TEST(TfliteWriter, HoldsOnlyWhatIsNeeded) {
  const std::unique_ptr<Model> model = fixture("weights");
  must(extractRegion(*model, {.ends = {"bias"}}));
  const SourceFile file{Bytes(must(bytesOf(*model)))};
  EXPECT_EQ(file.buffers.size(), 2U);
  EXPECT_EQ(file.codes.size(), 1U);
  EXPECT_EQ(file.subgraphs.size(), 1U);
  EXPECT_EQ(file.subgraphs[0].tensors.size(), 2U);
}

TEST(TfliteWriter, RenumbersTheScalesOfBlocks) {
  const std::unique_ptr<Model> model = fixture("custom");
  must(extractRegion(*model, {{"product"}, {"product"}}));
  const SourceFile file{Bytes(must(bytesOf(*model)))};
  const Table& weight = file.tensorAt(0, file.subgraphs[0].table.tables("operators")[0].integers("inputs")[1]);
  const Table details = weight.table("quantization").table("details");
  EXPECT_EQ(file.tensorAt(0, details.integer("scales")).bytes("name"), "scales");
  EXPECT_EQ(details.integer("zero_points"), -1);
}

TEST(TfliteWriter, KeepsTheBytesOfCustomOptions) {
  const std::unique_ptr<Model> model = fixture("custom");
  model->graph().setName(model->graph().firstNode()->result(), "renamed");
  const SourceFile before{Bytes(fixtureBytes("custom"))};
  const SourceFile after{Bytes(must(bytesOf(*model)))};
  for (const size_t index : {0, 1}) {
    const auto optionsIn = [&](const SourceFile& file) {
      return file.subgraphs[0].table.tables("operators")[index].bytes("custom_options");
    };
    EXPECT_EQ(optionsIn(after), optionsIn(before));
  }
}

TEST(TfliteWriter, KeepsWhatFollowsTheModel) {
  const std::unique_ptr<Model> model = must(opened(fixtureBytes("weights") + "signed by the vendor"));
  replaceSines(*model);
  EXPECT_THAT(must(bytesOf(*model)), testing::EndsWith("signed by the vendor"));
}

TEST(TfliteWriter, RaisesTheRuntimeThatTheModelNeeds) {
  const std::unique_ptr<Model> model = fixture("dynamic");
  const std::string before = metadataOf(fixtureBytes("dynamic"), "min_runtime_version");
  EXPECT_THAT(before, testing::StartsWith("1."));
  mergeEach(*model, "SIN", "Wave");
  EXPECT_EQ(metadataOf(must(bytesOf(*model)), "min_runtime_version"), std::string("2.17.0").append(10, '\0'));
}

TEST(TfliteWriter, DropsAMemoryPlanUnlessACustomOperatorMayRelyOnIt) {
  const std::unique_ptr<Model> model =
      must(opened(withMetadataCalled(fixtureBytes("dynamic"), "OfflineMemoryAllocation")));
  mergeEach(*model, "SIN", "Wave");
  const CapturedLog log;
  EXPECT_EQ(metadataOf(must(bytesOf(*model)), "OfflineMemoryAllocation"), "absent");
  EXPECT_THAT(log.text(), HasSubstr("the metadata 'OfflineMemoryAllocation' is left out"));
  EXPECT_EQ(must(dropBodies(*model)), 1U);
  EXPECT_ERROR(bytesOf(*model), "memory is planned offline");
}

TEST(TfliteWriter, ABodyKeepsItsOwnWeightsAndSeesThoseThatItIsPassed) {
  const std::unique_ptr<Model> model = fixture("weights");
  mergeEach(*model, "graph():\n return (RNN(...))", "acme.Cell");
  const std::unique_ptr<Model> again = reloaded(*model);
  EXPECT_THAT(textOf(*again),
              HasSubstr("subgraph acme.Cell(\n        %product: f32[1, 4],\n        const %w: f32[4, 4]"));
  must(simplify(*again, {.inlines = true}));
  EXPECT_THAT(bodyOf(reloaded(*again)->graph()), HasSubstr("%scaled = MUL(%hidden, %gain"));
}

TEST(TfliteWriter, TheCopiesOfASubgraphBecomeOneAgain) {
  const std::string branch = "(%p: f32[2]): %q: f32[2] = SIN(%p); return (%q);";
  const Bytes old(
      must(bytesOf(*built("%c: bool[], %x: f32[2]",
                          cat("%y: f32[2] = IF(%c, then_subgraph_index=@a, else_subgraph_index=@b, %x); return (%y);",
                              "subgraph a", branch, "subgraph b", branch)))));
  Record root(verifyFlatBuffer(old, "Model").root);
  const std::vector<Table> subgraphs = root.old().tables("subgraphs");
  Record op(subgraphs[0].tables("operators")[0]);
  Record options(optionsOf(op.old()));
  options.setInteger("else_subgraph_index", 1);
  op.setTable("builtin_options", options);
  Record first(subgraphs[0]);
  first.setTables("operators", {op});
  root.setTables("subgraphs", {first, Record(subgraphs[1])});

  const std::unique_ptr<Model> model = must(opened(fileOf(root, old)));
  replaceSines(*model);
  EXPECT_EQ(SourceFile(Bytes(must(bytesOf(*model)))).subgraphs.size(), 2U);
  Graph& nested = *model->graph().firstNode()->subgraphs()[1];
  nested.setName(nested.outputs()[0], "other");
  EXPECT_EQ(SourceFile(Bytes(must(bytesOf(*model)))).subgraphs.size(), 3U);
}

/// Keeps what is written in pieces, and only counts what is streamed from a file.
class HeadOutput final : public Output {
 public:
  std::string head;

 private:
  absl::Status drain(std::string_view text) override {
    head += text;
    return absl::OkStatus();
  }
  size_t drainMapped(const Bytes& bytes) override { return bytes.size(); }
};

TEST(TfliteWriter, WeightsMoveBehindTheFlatBufferBeyondTwoGigabytes) {
  constexpr int64_t kElements = 300'000'000;
  const TemporaryFolder folder;
  writeFile(folder / "hole", "");
  std::filesystem::resize_file(folder / "hole", 4 * kElements);
  const std::unique_ptr<Model> model = built("%x: f32[]", "return (%x)");
  const auto writtenWithFurtherWeight = [&] {
    const Tensor tensor{
        .dtype = DType::F32, .dims = {kElements}, .storage = Storage::of(must(Bytes::fromFile(folder / "hole")))};
    std::vector<Value*> outputs(model->graph().outputs().begin(), model->graph().outputs().end());
    outputs.push_back(model->graph().addWeight("w", tensor));
    model->graph().setOutputs(outputs);
    HeadOutput out;
    EXPECT_OK(write(*model, out));
    EXPECT_OK(out.flush());
    writeFile(folder / "m.tflite", out.head);
    std::filesystem::resize_file(folder / "m.tflite", out.position());
    return SourceFile(must(Bytes::fromFile(folder / "m.tflite")));
  };
  EXPECT_FALSE(writtenWithFurtherWeight().hasPayloads);
  const SourceFile large = writtenWithFurtherWeight();
  EXPECT_TRUE(large.hasPayloads);
  EXPECT_EQ(large.buffers[2]->size(), 4U * kElements);
}

TEST(TfliteWriter, APluginHearsTheFrameworkAndNeedsNoTransposes) {
  std::string heard;
  Plugin plugin{.opType = "Wave", .alias = Plugin::Names{"CONV_2D"}};
  plugin.create = [&](std::string_view framework, const OpInfos& /*infos*/) {
    heard = framework;
    auto op = std::make_unique<ParserOp>();
    op->params["taps"] = std::vector<int64_t>{1, 2};
    return op;
  };
  PluginRegistry registry;
  registry.add(plugin);
  const std::unique_ptr<Model> model = fixture("dynamic");
  must(registry.apply(*model, {.layout = Layout::Nhwc}));
  EXPECT_EQ(heard, "TFLite");
  const std::string body = bodyOf(reloaded(*model)->graph());
  EXPECT_THAT(body, HasSubstr("taps=[1, 2], body @Wave)"));
  EXPECT_THAT(body, testing::Not(HasSubstr("TRANSPOSE")));
}

TEST(TfliteWriter, SaysWhatItCannotWrite) {
  EXPECT_ERROR(bytesOf(*built("%x: f32[2]", "%y = SIN(%x); return (%y)")),
               "'y': a .tflite has no tensors of the type ?");
  EXPECT_ERROR(bytesOf(*built("%x: f32[2]", "%y: f32[2] = SIN(%x, gain=2); return (%y)")), "it has no option 'gain'");
  EXPECT_ERROR(bytesOf(*built("%x: f32[2]", "%y: f32[2] = ADD(%x, 2); return (%y)")), "an operand is a tensor");
  EXPECT_ERROR(bytesOf(*built("%x: f32[2]", "%y: f32[2] = LEAKY_RELU(%x); return (%y)")), "it needs the option alpha");
}

}  // namespace
}  // namespace graphmatch::tflite
