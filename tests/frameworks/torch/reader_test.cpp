#include <limits>

#include "frameworks/torch/archives.h"
#include "frameworks/torch/edits.h"
#include "graphmatch/base/limits.h"
#include "ir/spelling.h"

namespace graphmatch::pt2 {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Pt2Reader : public ::testing::TestWithParam<std::string_view> {};
INSTANTIATE_TEST_SUITE_P(Layouts, Pt2Reader, ::testing::ValuesIn(kLayouts));

TEST_P(Pt2Reader, ReadsTensorsOfEveryRole) {
  const CapturedLog log;
  const auto model = open(GetParam(), "weights");
  EXPECT_OK(model->verify());
  EXPECT_FALSE(model->edited());
  EXPECT_TRUE(model->info().functional);
  EXPECT_THAT(numbersOf(inputWithKey(*model, "turned")), ElementsAre(0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11));
  EXPECT_THAT(numbersOf(inputWithKey(*model, "window")), ElementsAre(5, 7, 9, 11));
  EXPECT_THAT(numbersOf(inputWithKey(*model, "coarse")), ElementsAre(0.5, -2));
  EXPECT_THAT(numbersOf(inputWithKey(*model, "scratch")), ElementsAre(7, 8));
  EXPECT_THAT(numbersOf(inputWithKey(*model, "plain")), ElementsAre(3, 4));
  EXPECT_THAT(numbersOf(model->graph().inputs().back()), ElementsAre(1, -2, 3));
  EXPECT_EQ(inputWithKey(*model, "turned")->role(), Role::Parameter);
  EXPECT_EQ(inputWithKey(*model, "scratch")->role(), Role::Buffer);
  EXPECT_EQ(inputWithKey(*model, "plain")->role(), Role::Constant);
  EXPECT_EQ(model->graph().inputs()[1]->constant()->storage,
            inputWithKey(*model, "second.weight")->constant()->storage);
  EXPECT_EQ(log.text(), "");
}

TEST_P(Pt2Reader, AMutatedBufferAndAnExampleAreNotConstant) {
  const auto model = open(GetParam(), "weights");
  EXPECT_EQ(inputWithKey(*model, "steps")->constant(), nullptr);
  EXPECT_EQ(model->graph().inputs().back()->constant(), nullptr);
  EXPECT_EQ(model->graph().returnNode()->arguments()[0].name, "buffer_mutation:steps");
  EXPECT_EQ(model->graph().returnNode()->arguments()[1].name, "");
}

TEST_P(Pt2Reader, ReadsLiteralsStructuredInputsAndSeveralResults) {
  const auto model = open(GetParam(), "arguments");
  const std::vector<Value*> inputs = model->graph().inputs();
  ASSERT_EQ(inputs.size(), 4);
  EXPECT_THAT(numbersOf(inputs[1]), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(inputs[2]->name(), "count");
  EXPECT_EQ(inputs[2]->stored().literal, Term::integer(3));
  EXPECT_THAT(numbersOf(inputs[3]), ElementsAre(1, 0));
  const auto first = [&](std::string_view op) { return edits::callsOf(*model, op).at(0); };
  EXPECT_EQ(first("aten.split")->resultForm(), ResultForm::List);
  EXPECT_EQ(first("aten.split")->results().size(), 3);
  EXPECT_EQ(first("aten.topk")->resultForm(), ResultForm::Tuple);
  EXPECT_EQ(first("aten.masked_fill")->argument("value")->asFloat(), -std::numeric_limits<double>::infinity());
  EXPECT_EQ(*first("aten.ones")->argument("dtype"), Term::dtype(DType::F16));
  EXPECT_EQ(first("aten.ones")->argument("device")->text(), "cpu");
  EXPECT_EQ(first("aten.gelu")->argument("approximate")->text(), "tanh");
  EXPECT_TRUE(first("aten.index")->argument("indices")->items()[0].isNone());
  EXPECT_TRUE(model->graph().returnNode()->arguments().back().term.isNone());
}

TEST_P(Pt2Reader, ShowsSymbolicSizesAsInfix) {
  const auto model = open(GetParam(), "dynamic");
  const Dim rows = model->graph().outputs()[0]->type().shape->front();
  EXPECT_THAT(rows.expression(), ::testing::MatchesRegex(R"(2\*s[0-9]+\*s[0-9]+ \+ 1)"));
  EXPECT_EQ(rows.hint(), 25);
  std::vector<std::optional<int64_t>> maxima;
  for (const SymbolRange& range : model->info().symbols) maxima.push_back(range.max);
  EXPECT_THAT(maxima, ::testing::UnorderedElementsAre(64, std::nullopt));
}

TEST_P(Pt2Reader, ReadsNestedGraphsWithNamesOfTheirOwn) {
  const auto model = open(GetParam(), "branching");
  EXPECT_OK(model->verify());
  const Node* cond = edits::callsOf(*model, "higher_order.cond").at(0);
  EXPECT_NE(cond->resultForm(), ResultForm::Single);
  ASSERT_EQ(cond->subgraphs().size(), 2);
  EXPECT_EQ(cond->subgraphs()[0]->lastNode()->op(), "aten.relu.default");
  EXPECT_EQ(cond->subgraphs()[1]->lastNode()->op(), "aten.cos.default");
}

TEST_P(Pt2Reader, TakesAnArchiveThatWasZippedAgainFromAFolder) {
  Entries entries = {{"__MACOSX/x/models/._model.json", "?"}, {"x/", ""}, {"x/.DS_Store", "?"}};
  const Entries original = entriesOf(fixture(GetParam(), "weights"));
  for (const auto& [name, content] : original) entries["x/" + name] = content;
  const auto model = must(read(zipped(entries)));
  EXPECT_THAT(numbersOf(inputWithKey(*model, "window")), ElementsAre(5, 7, 9, 11));
  EXPECT_EQ(entriesOf(must(written(*model))), original);
}

TEST(Pt2Origins, GivesModulesAndTheAuthorsSourceLine) {
  const auto model = open("raw", "preserved");
  EXPECT_EQ(model->info().opsets.at("torch"), 213);
  const Origin& origin = edits::callsOf(*model, "aten.conv2d").at(1)->origin();
  EXPECT_EQ(origin.scope->path, "body.conv");
  EXPECT_EQ(origin.scope->className, "torch.nn.modules.conv.Conv2d");
  EXPECT_EQ(origin.scope->parent->path, "body");
  EXPECT_THAT(std::string(origin.sourceLine), ::testing::MatchesRegex("make.py:[0-9]+"));
}

TEST(Pt2Origins, SplitsModuleStacksInWhichNothingIsEscaped) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"k,ml.slice(1, None, None).0,M", "ml.slice(1, None, None).0"},
      {"L['s'].seq,getattr(L['s'].seq, '0'),M", "getattr(L['s'].seq, '0')"},
      {"L__self__a,b,a,b,M", "a,b"},
      {"L__self__a,b@1,a,b,M", "a,b"},
      {"140,a,b,M", "a,b"},
      {"L__self__a;b,a;b,M", "a;b"},
      {"L__self__a(,a(,M", "a("},
      {"k,\\u5c42/x,M", "层/x"}};
  for (const auto& [frame, path] : cases) {
    const std::string stack = cat(R"("nn_module_stack": "L__self__,,Root;)", frame, R"(", "old": ")");
    const auto model = must(read(patched(fixture("raw", "dynamic"), R"("nn_module_stack": ")", stack)));
    const Scope* scope = model->graph().firstNode()->origin().scope;
    EXPECT_EQ(scope->path, path);
    EXPECT_EQ(scope->className, "M");
    EXPECT_EQ(scope->parent->className, "Root");
  }
}

TEST(Pt2Programs, PicksOneOfSeveral) {
  Entries entries = entriesOf(fixture("raw", "dynamic"));
  entries["dynamic/models/other.json"] = graphText(fixture("raw", "selective"));
  EXPECT_FALSE(edits::callsOf(*must(read(zipped(entries))), "aten.sin").empty());
  EXPECT_FALSE(edits::callsOf(*must(read(zipped(entries), "other")), "aten.nonzero").empty());
  EXPECT_ERROR(read(zipped(entries), "othr"), "did you mean 'other'?");
  entries["dynamic/models/third.json"] = entries.extract("dynamic/models/model.json").mapped();
  EXPECT_ERROR(read(zipped(entries)), "pick one of 'other', 'third' with --model");
}

TEST(Pt2BadInput, SaysWhatTheFileIsAndWhatToDo) {
  const auto readText = [](std::string text) { return read(Bytes(std::move(text))); };
  EXPECT_ERROR(readText("\x80\x02\x8a\x0a"), "torch.save checkpoint");
  EXPECT_ERROR(readText("hello"), "not a .pt2 archive");
  EXPECT_ERROR(read(zipped({{"download/m.pt2", ""}})), "holds 'download/m.pt2'; unpack it first");
  EXPECT_ERROR(read(zipped({{"m/data.pkl", ""}})), "torch.save checkpoint");
  EXPECT_ERROR(read(zipped({{"m/data.pkl", ""}, {"m/constants.pkl", ""}})), "TorchScript");
  EXPECT_ERROR(read(zipped({{"archive_format", "pt2"}, {"data/aotinductor/model/a.so", ""}})), "AOTInductor");
  EXPECT_ERROR(read(zipped({{"notes.txt", ""}})), "holds no exported program");
  EXPECT_ERROR(read(fixture("raw", "weights").slice(0, 9000)), "truncated: its directory is missing; download");
}

TEST(Pt2BadInput, RefusesDamage) {
  const Bytes whole = fixture("raw", "weights");
  std::string flipped(whole.view());
  flipped[flipped.find("torch.ops.aten") + 10] = 'b';
  EXPECT_ERROR(read(Bytes(flipped)), "fails its checksum");
  EXPECT_ERROR(read(patched(whole, R"("nodes": [)", R"("nodes": [[)")), "its JSON is malformed");
  EXPECT_ERROR(read(patched(whole, R"("target")", R"("tar")")), "'target'");
  EXPECT_ERROR(read(patched(whole, R"("name": "x")", R"("name": "y")")), "reads 'x' before anything defines it");
  EXPECT_ERROR(read(patched(whole, R"("name": "x")", R"("name": "b_steps")")), "defines 'b_steps' twice");
  EXPECT_ERROR(read(patched(whole, R"("nodes": [)", R"("nodes": [)" + std::string(100'000, '['))), "levels deep");
  constexpr std::string_view kConfig = "weights_config.json";
  EXPECT_ERROR(read(patched(whole, "weight_0", "weight_99", kConfig)), "is missing");
  EXPECT_ERROR(read(patched(whole, R"(offset": {"as_int": 0)", R"(offset": {"as_int": 1)", kConfig)),
               "outside its storage");
}

TEST_P(Pt2Reader, ADeflatedArchiveHasTheSameWeightsAndIsWrittenBack) {
  const Bytes stored = fixture(GetParam(), "weights");
  const auto original = must(read(stored));
  const auto model = must(read(rezipped(stored)));
  size_t compared = 0;
  for (const Value* weight : original->graph().inputs()) {
    if (!weight->isWeight() || !weight->stored().tensor->storage) continue;
    EXPECT_EQ(numbersOf(inputWithKey(*model, weight->stored().key)), numbersOf(weight));
    ++compared;
  }
  EXPECT_GT(compared, 0);
  EXPECT_EQ(entriesOf(must(written(*model))), entriesOf(stored));
}

TEST(Pt2BadInput, CompressedJsonIsCountedAcrossItsEntries) {
  const std::string half = cat(R"({"pad": ")", std::string(limits::kInflatedJsonValues / 2, ','), R"(", )");
  const Bytes once = patched(fixture("raw", "weights"), "{", half, "weights_config.json");
  const Bytes twice = patched(once, "{", half, "constants_config.json");
  EXPECT_OK(read(rezipped(once)));
  EXPECT_OK(read(twice));
  EXPECT_ERROR(read(rezipped(twice)), "more than 3000000 values; zip it uncompressed");
}

TEST(Pt2UnknownFeatures, AreReportedAndSurviveAnEdit) {
  Bytes newer = patched(fixture("raw", "dynamic"), R"("minor": 20})", R"("minor": 99}, "mood": [1])");
  newer = patched(newer, R"("target": "torch.ops.aten.cos.default", "inputs": [)",
                  R"("colour": "red", "target": "torch.ops.aten.cos.default", "inputs": [)"
                  R"({"name": "more", "arg": {"as_pair": [{"name": "nobody"}, {"name": "sin"}]}, "kind": 2, "hue": 1},)"
                  R"({"name": "type", "arg": {"as_scalar_type": 77}}, )");
  newer = patched(newer, R"("sin": {"dtype": 7)", R"("sin": {"shade": 2, "dtype": 77)");
  const CapturedLog log;
  const auto model = must(read(newer));
  for (const char* word : {"schema 8.99", "'mood'", "'colour'", "'as_pair'", "'hue'", "'shade'", "dtype '77'"}) {
    EXPECT_THAT(log.text(), HasSubstr(word));
  }
  Value* sin = edits::callsOf(*model, "aten.sin").at(0)->result();
  EXPECT_EQ(edits::callsOf(*model, "aten.cos").at(0)->operands()[0], sin);
  model->graph().setName(sin, "wave");
  const std::string text = graphText(must(written(*model)));
  for (const char* part : {R"("mood": [1])", R"("colour": "red")", R"([{"name": "nobody"}, {"name": "wave"}])",
                           R"("hue": 1)", R"({"as_scalar_type": 77})", R"("shade": 2, "dtype": 77)"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST(Pt2Arguments, EveryKindIsReadAndEncodedAgain) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {R"({"as_ints": []})", "[]"},
      {R"({"as_bools": []})", "[]"},
      {R"({"as_int": 9223372036854775807})", "9223372036854775807"},
      {R"({"as_floats": [1e-05, "-Infinity", "NaN"]})", "[1e-05, -inf, nan]"},
      {R"({"as_strings": ["\ud83d\ude00\n"]})", "[\"😀\\x0a\"]"},
      {R"({"as_sym_ints": [{"as_int": 1}]})", "[1]"},
      {R"({"as_sym_floats": [{"as_float": 1.5}]})", "[1.5]"},
      {R"({"as_sym_bools": [{"as_bool": true}]})", "[true]"},
      {R"({"as_optional_tensors": [{"as_tensor": {"name": "x"}}]})", "[%x]"},
      {R"({"as_nested_tensors": [[{"name": "x"}], []]})", "[[%x], []]"},
      {R"({"as_int_lists": [[1], [2, 3]]})", "[[1], [2, 3]]"},
      {R"({"as_float_lists": [[0.5]]})", "[[0.5]]"},
      {R"({"as_memory_format": 2})", "channels_last"},
      {R"({"as_layout": 1})", "sparse_coo"},
      {R"({"as_device": {"type": "cuda", "index": 1}})", "cuda:1"},
      {R"({"as_operator": "torch.ops.aten.add.Tensor"})", "aten.add.Tensor"},
      {R"({"as_complex": {"real": 1.0, "imag": -2.0}})", "-2.0"},
      {R"({"as_string_to_argument": {"k": {"as_tensor": {"name": "x"}}}})", "%x"}};
  for (const auto& [json, spelt] : cases) {
    const CapturedLog log;
    const std::string input = cat(R"(sin.default", "inputs": [{"name": "extra", "arg": )", json, "}, ");
    const auto model = must(read(patched(fixture("raw", "dynamic"), R"(sin.default", "inputs": [)", input)));
    EXPECT_THAT(spell(*edits::callsOf(*model, "aten.sin").at(0)->argument("extra")), HasSubstr(std::string(spelt)));
    EXPECT_THAT(graphText(must(written(*model, {.forceReencode = true}))), HasSubstr(input));
    EXPECT_EQ(log.text(), "");
  }
}

}  // namespace
}  // namespace graphmatch::pt2
