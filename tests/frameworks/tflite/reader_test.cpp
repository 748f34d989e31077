#include "frameworks/tflite/support.h"
#include "frameworks/tflite/write/flat_file.h"

namespace graphmatch::tflite {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// `bytes` after `change` has been made to the first operator, or to the subgraph that holds it.
std::string withChange(const std::string& bytes, const std::function<void(Record& subgraph, Record& op)>& change) {
  const Bytes old(bytes);
  Record root(verifyFlatBuffer(old, "Model").root);
  const std::vector<Table> oldSubgraphs = root.old().tables("subgraphs");
  const std::vector<Table> oldOperators = oldSubgraphs[0].tables("operators");
  std::vector<Record> subgraphs(oldSubgraphs.begin(), oldSubgraphs.end());
  std::vector<Record> operators(oldOperators.begin(), oldOperators.end());
  change(subgraphs[0], operators[0]);
  subgraphs[0].setTables("operators", operators);
  root.setTables("subgraphs", subgraphs);
  return fileOf(root, old);
}

std::string twoSines() {
  return must(bytesOf(*built("%x: f32[2]", "%a: f32[2] = SIN(%x); %y: f32[2] = SIN(%a); return (%y)")));
}

TEST(TfliteReader, ExpandsSparseAndFourBitWeights) {
  const std::unique_ptr<Model> model = fixture("weights");
  EXPECT_THAT(must(valueIn(*model, "sparse")->constant()->toDoubles()),
              ElementsAre(0, 5, 0, 0, 0, 0, 0, 0, 6, 0, 0, 7, 0, 0, 8, 0));
  EXPECT_THAT(must(valueIn(*model, "nibbles")->constant()->toInts()), ElementsAre(1, 2, -1, -8));
  EXPECT_EQ(valueIn(*model, "nibbles")->type().toString(), "i4[4]{scale=0.5, zero_point=0}");
  EXPECT_EQ(valueIn(*model, "state")->role(), Role::Buffer);
}

TEST(TfliteReader, SpellsOutCustomOptions) {
  const std::string text = textOf(*fixture("custom"));
  EXPECT_THAT(text, HasSubstr(R"(AcmeWarp(%x, gain=0.5, mode="edge", more=dict("on", true), taps=[1, 2]))"));
  EXPECT_THAT(text, HasSubstr(R"("acme-npu"(%warped, none, %scratch, custom_options=tensor(u8[3], [255, 0, 1])))"));
  EXPECT_THAT(text, HasSubstr(R"(%blocks: i4[1, 4]{scheme="blockwise"})"));
}

TEST(TfliteReader, ShowsSignaturesAndTheirSharedInitialiser) {
  const std::unique_ptr<Model> model = fixture("stateful");
  EXPECT_THAT(summarize(*model).toText(), HasSubstr("signature scaled  (x) -> (y)"));
  EXPECT_EQ(model->functions().size(), 2U);
  const Bytes bytes(fixtureBytes("stateful"));
  const std::unique_ptr<Model> other = must(loadModel(bytes, "m.tflite", {.program = "scaled"}));
  EXPECT_EQ(other->graph().lastNode()->op(), "MUL");
  replaceSines(*other);
  EXPECT_EQ(reloaded(*other)->graph().lastNode()->op(), "ASSIGN_VARIABLE") << "the first subgraph stays first";
  EXPECT_ERROR(loadModel(bytes, "m.tflite", {.program = "sum"}), "has no signature 'sum'; there are add, scaled");
}

TEST(TfliteReader, FindsModulesAndRelatesOpenSizes) {
  const std::string text = textOf(*fixture("dynamic"));
  EXPECT_THAT(text, HasSubstr("  # stem\n"));
  EXPECT_THAT(text, HasSubstr(R"(f32["s0", 16] = SIN()"));
}

TEST(TfliteReader, AnOperatorWithoutOptionsHasZeros) {
  const std::string bytes = must(bytesOf(*built("%x: f32[2]", "%y: f32[2] = SOFTMAX(%x); return (%y)")));
  EXPECT_THAT(textOf(*must(opened(bytes))), HasSubstr("SOFTMAX(%x, beta=1.0)"));
  const std::string without = withChange(bytes, [](Record&, Record& op) { op.clear("builtin_options"); });
  EXPECT_THAT(textOf(*must(opened(without))), HasSubstr("SOFTMAX(%x, beta=0.0)"));
}

TEST(TfliteReader, UnknownOptionsKeepRulesAway) {
  const std::unique_ptr<Model> model = fixture("newer");
  EXPECT_THAT(textOf(*model), HasSubstr("BUILTIN_300(%product, unknown_options="));
  const auto rules =
      rulesOf("graph(%a, %b):\n return (MUL(%a, %b, ...rest))\nreplace:\n return (MUL(%b, %a, ...rest))");
  EXPECT_EQ(applyVerified(*model, rules).rules[0].applied, 0U);
}

TEST(TfliteReader, NamesAnIndexThatIsOutOfRange) {
  const std::vector<int64_t> far = {9};
  EXPECT_ERROR(opened(withChange(twoSines(), [&](Record&, Record& op) { op.setIntegers("inputs", far); })),
               "m.tflite: the model is truncated or corrupt: there is no tensor 9 among 3");
  EXPECT_ERROR(opened(withChange(twoSines(), [](Record&, Record& op) { op.setInteger("opcode_index", 4); })),
               "no operator code 4");
  EXPECT_ERROR(opened(withChange(twoSines(), [&](Record& graph, Record&) { graph.setIntegers("outputs", far); })),
               "no tensor 9");
}

TEST(TfliteReader, RefusesASubgraphThatCallsItself) {
  const std::string loop =
      must(bytesOf(*built("%x: bool[]",
                          "%y: bool[] = WHILE(%x, cond_subgraph_index=@c, body_subgraph_index=@b); return (%y);"
                          "subgraph c(%p: bool[]): return (%p); subgraph b(%p: bool[]): return (%p)")));
  const auto callFirst = [](Record&, Record& op) { op.setTable("builtin_options", Record("WhileOptions")); };
  EXPECT_ERROR(opened(withChange(loop, callFirst)), "subgraphs call themselves");
}

TEST(TfliteReader, ASmallFileCannotAskForManyCopies) {
  const Bytes old(twoSines());
  Record root(verifyFlatBuffer(old, "Model").root);
  Record code("OperatorCode");
  code.setInteger("builtin_code", codeOfBuiltin("IF").value_or(0));
  root.setTables("operator_codes", {code});
  // Both branches of each subgraph are the next one.
  std::vector<Record> subgraphs(40, Record("SubGraph"));
  for (int64_t next = 1; next < std::ssize(subgraphs); ++next) {
    Record options("IfOptions");
    options.setInteger("then_subgraph_index", next);
    options.setInteger("else_subgraph_index", next);
    Record op("Operator");
    op.setTable("builtin_options", options);
    subgraphs[next - 1].setTables("operators", {op});
  }
  root.setTables("subgraphs", subgraphs);
  EXPECT_ERROR(opened(fileOf(root, old)), "items, the limit for a file of its size");
}

TEST(TfliteReader, ATensorThatIsWrittenTwiceBlocksEdits) {
  const std::vector<int64_t> last = {2};
  const std::string bytes = withChange(twoSines(), [&](Record&, Record& op) { op.setIntegers("outputs", last); });
  const std::unique_ptr<Model> model = must(opened(bytes));
  EXPECT_EQ(must(bytesOf(*model)), bytes);
  replaceSines(*model);
  EXPECT_ERROR(bytesOf(*model), "the tensor 'y' is written twice");
}

TEST(TfliteReader, ATruncatedFileGetsOneLine) {
  for (const std::string_view name : {"weights", "payloads"}) {
    const std::string bytes = fixtureBytes(name);
    for (size_t size = 8; size < bytes.find_last_not_of('\0'); size += 37) {
      const std::string error = errorOf(opened(bytes.substr(0, size)));
      EXPECT_THAT(error, testing::StartsWith("m.tflite: the model is truncated or corrupt: ")) << size;
      EXPECT_EQ(error.find('\n'), std::string::npos);
    }
  }
}

TEST(TfliteReader, ATruncatedZipIsNoticed) {
  const std::string bytes = fixtureBytes("quantised");
  EXPECT_ERROR(opened(bytes.substr(0, bytes.size() - 30)), "the zip at its end is incomplete");
}

TEST(TfliteReader, ReadsBytesAtAnyAddress) {
  const Bytes shifted = Bytes(cat("x", fixtureBytes("quantised"))).slice(1);
  EXPECT_EQ(textOf(*must(loadModel(shifted, "m.tflite"))), textOf(*fixture("quantised")));
}

}  // namespace
}  // namespace graphmatch::tflite
