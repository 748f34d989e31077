// What edits keep: names, control edges and comments.
#include "frameworks/tensorflow/support.h"
#include "graphmatch/simplify/simplify.h"
#include "graphmatch/subgraph/region.h"

namespace graphmatch::tensorflow {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string inSsa(std::string_view body) { return program("tensorflow", "%x: f32[2], %p: bool[]", body); }

std::string pbtxtOf(const Model& model) { return must(saveToString(model, Format::GraphDefText)); }

void mergeBetween(Model& model, const Bounds& bounds) { must(mergeRegions(must(findRegions(model, bounds)), "Block")); }

TEST(TensorflowEdits, AReplacementInheritsControlEdgesBothWays) {
  const std::string model =
      inSsa("%a = Abs(%x); %n = Neg(%x, after %a); %s = Sin(%n); %z = Exp(%x, after %n); return (%s, %z)");
  EXPECT_THAT(rewritten(model, ruleOf("Sin(Neg(%x))", "Cos(%x)")),
              testing::AllOf(HasSubstr("%s = Cos(%x, after %a)"), HasSubstr("%z = Exp(%x, after %s)")));
}

TEST(TensorflowEdits, AFunctionThatWaitsForAMissingInputIsNotInlined) {
  for (const std::string_view body : {"%y = Neg(%a, after %b)\n return (%y)", "%y = Neg(%a)\n return (%y, after %b)"}) {
    const auto model = modelOf(cat("dialect tensorflow\ngraph(%x: f32[2]):\n %z = f(%x)\n return (%z)\n",
                                   "function f(%a: f32[2], %b: f32[2]):\n ", body));
    EXPECT_FALSE(must(must(simplifyPass("inline"))->run(*model))) << body;
  }
}

TEST(TensorflowEdits, ALoopWithoutAnEnterHoldsNoWeight) {
  const auto model = must(
      opened(constant("start", "dtype: DT_FLOAT float_val: 1") + node("enter", "AcmeEnter", "start", ofFloats()) +
             node("merge", "Merge", "enter next", ofFloats()) + node("next", "NextIteration", "merge", ofFloats())));
  const std::string written = must(saveToString(*model, Format::GraphDefText, {.forceReencode = true}));
  EXPECT_THAT(written, Not(HasSubstr("in_loop")));
  EXPECT_OK(opened(written).status());
}

TEST(TensorflowEdits, TextHasOnceWhatTheBytesRepeat) {
  using std::string_literals::operator""s;
  const std::string node = "\n\x09\n\x01n\x12\x04NoOp";
  const std::string versionOneThenTwo = "\x18\x01\x18\x02";
  const std::string twoEmptyLibraries = "\x12\x00\x12\x00"s;
  const std::string text = pbtxtOf(*must(loadModel(Bytes(node + versionOneThenTwo + twoEmptyLibraries), "m.pb")));
  EXPECT_THAT(text, testing::EndsWith("}\nversion: 2\nlibrary {\n}\n"));
}

TEST(TensorflowEdits, ACopyStaysIfItDoesMoreThanCopy) {
  EXPECT_THAT(whyNot("cleanup", inSsa("%f, %t = Switch(%x, %p); %i = Identity(%t); return (Sin(%i))")),
              HasSubstr("marks one side"));
  EXPECT_THAT(whyNot("cleanup", inSsa("%a = Abs(%x); %i = Identity(%x, after %a); return (Sin(%i))")),
              HasSubstr("is there to wait"));
  EXPECT_THAT(whyNot("cleanup", inSsa("%v = VariableV2(shape=[2], dtype=f32); return (Sin(Identity(%v)))")),
              HasSubstr("reads the variable"));
  EXPECT_THAT(whyNot("cleanup", inSsa("%a, %b = Unpack(%x); %y = Identity(%b); return (%y, Sin(%a))")),
              HasSubstr("must keep its name"));
}

TEST(TensorflowEdits, ANodeDoesNotGiveUpItsNameForThatOfAnOutput) {
  const auto model =
      must(opened(inputX() + node("logits", "Neg", "x", ofFloats()) + node("y", "Identity", "logits", ofFloats())));
  ASSERT_OK(simplify(*model));
  EXPECT_FALSE(model->edited());
}

TEST(TensorflowEdits, NoValueChangesItsBranch) {
  const std::string model = inSsa(
      "%f, %t = Switch(%x, %p); %i = Identity(%t); %a: f32[2] = Sin(%x); %b: f32[2] = Mul(%x, %i); return (%a, %b)");
  const std::vector<Rule> joining =
      rulesOf("graph(%x, %i):\n return (Sin(%x), Mul(%x, %i))\nreplace:\n %a, %b = Acme(%x, %i)\n return (%a, %b)");
  EXPECT_THAT(explained(model, joining), HasSubstr("'a' would be computed in another branch"));
}

TEST(TensorflowEdits, OnlyWaitsThatOrderSomethingOutliveSimplifying) {
  const auto model = modelOf(
      inSsa("%a = Abs(%x); %n: none = NoOp(after %a); %c: none = Assert(%p); return (Sin(%x, after %n, after %c))"));
  ASSERT_OK(simplify(*model));
  EXPECT_THAT(textOf(*model),
              testing::AllOf(HasSubstr("Sin(%x, after %c)"), Not(HasSubstr("NoOp")), Not(HasSubstr("Abs"))));
}

TEST(TensorflowEdits, ADefaultIsNotFolded) {
  const auto model = must(opened(constant("k", "dtype: DT_FLOAT float_val: 2") +
                                 node("d", "PlaceholderWithDefault", "k") + node("y", "Neg", "d")));
  ASSERT_OK(simplify(*model));
  EXPECT_FALSE(model->edited());
}

TEST(TensorflowEdits, AddCommutesOnlyOnNumbers) {
  const auto count = [](std::string_view type) {
    const auto model =
        modelOf(program("tensorflow", cat("%x: ", type), cat("%y: ", type, " = Add(%x, Acme(%x)); return (%y)")));
    return must(applyRules(*model, ruleOf("Add(Acme(%x), %x)", "Other(%x)"))).rules[0].applied;
  };
  EXPECT_EQ(count("f32[2]"), 1);
  EXPECT_EQ(count("string[2]"), 0);
}

TEST(TensorflowEdits, TextKeepsItsCommentsAndTheSpellingOfUntouchedNodes) {
  const auto model = fixture("graphs/typed.pbtxt");
  applyVerified(*model, ruleOf("Sin(%x)", "Cos(%x)"));
  const std::string text = pbtxtOf(*model);
  EXPECT_THAT(text, HasSubstr("# The wave.\nnode {\n  name: \"wave\"\n  op: \"Cos\""));
  EXPECT_THAT(text, HasSubstr("name: \"gain\"  # One for each feature."));
  EXPECT_THAT(text, HasSubstr("op: \"Place\" 'holder'"));
}

TEST(TensorflowEdits, ANewNodeHasTheDeviceAndTheScopeOfTheOldButNoStaleName) {
  const auto model = fixture("graphs/layers.pb");
  applyVerified(*model, must(builtinRules("fold_batch_norm")));
  const std::string text = pbtxtOf(*model);
  EXPECT_THAT(text,
              testing::ContainsRegex("name: \"block/Conv2D_1\"\n  op: \"Conv2D\"\n[^}]*device: \"/device:CPU:0\""));
  EXPECT_THAT(text, HasSubstr("name: \"block/FusedBatchNormV3\"\n  op: \"BiasAdd\""));
  EXPECT_THAT(text, Not(HasSubstr("\"block/Conv2D\"")));
}

TEST(TensorflowEdits, ANodeIsNotPlacedWithOneThatIsGone) {
  const std::string placed = ofFloats() + attribute("_class", "list { s: 'loc:@i' }");
  const auto model = must(opened(inputX() + node("i", "Identity", "x", ofFloats()) + node("a", "Abs", "i", ofFloats()) +
                                 node("y", "Neg", "x", placed)));
  applyVerified(*model, must(builtinRules("cleanup")));
  EXPECT_THAT(pbtxtOf(*model), Not(HasSubstr("_class")));
}

TEST(TensorflowEdits, EachOutputOfAMergedOperatorCanBeFetchedAfterItIsInlined) {
  const auto merged = fixture("graphs/layers.pb");
  mergeBetween(*merged, {{"TopKV2"}, {"y", "y_1"}});
  const auto model = must(opened(pbtxtOf(*merged)));
  ASSERT_OK(simplify(*model, {.inlines = true}));
  EXPECT_THAT(textOf(*must(opened(pbtxtOf(*model)))), HasSubstr("return (%y, %y_1)"));
}

TEST(TensorflowEdits, AnUnknownOperatorCannotGoIntoAFunction) {
  const auto model = must(opened(inputX() + node("u", "Acme", "x") + node("y", "Neg", "u", ofFloats())));
  mergeBetween(*model, {{"u"}, {"y"}});
  EXPECT_ERROR(checkSavable(*model), "needs the names of the results of Acme");
  must(dropBodies(*model));
  EXPECT_THAT(pbtxtOf(*model), HasSubstr("op: \"Block\""));
}

TEST(TensorflowEdits, ASnapshotOfAnOldVariableStaysBehindAnyCallThatMayNotCopy) {
  static constexpr const char* kLibrary =
      "library { function { signature { name: 'same' input_arg { name: 'a' type: DT_FLOAT } "
      "output_arg { name: 'b' type: DT_FLOAT } } ret { key: 'b' value: 'a' } } }\n";
  const auto countApplied = [](std::string_view op, std::string_view inputs, const std::string& attributes,
                               std::string_view result) {
    const auto model = must(opened(inputX() + node("v", "VariableV2", "", attribute("dtype", "type: DT_FLOAT")) +
                                   constant("k", "dtype: DT_INT32") + node("m", op, inputs, attributes) +
                                   node("n", "Neg", result, ofFloats()) + node("s", "Neg", "n", ofFloats()) +
                                   node("y", "Sin", "s", ofFloats()) + kLibrary));
    return applyVerified(*model, ruleOf("Neg(Neg(%x))", "%x")).rules[0].applied;
  };
  const std::string pair = attribute("T", "list { type: [DT_FLOAT, DT_FLOAT] }");
  EXPECT_EQ(countApplied("Merge", "x v", ofFloats() + attribute("N", "i: 2"), "m"), 0U);
  EXPECT_EQ(countApplied("Split", "k v", ofFloats() + attribute("num_split", "i: 1"), "m"), 0U);
  EXPECT_EQ(countApplied("IdentityN", "x v", pair, "m:1"), 0U);
  EXPECT_EQ(countApplied("IdentityN", "x v", pair, "m"), 1U);
  EXPECT_EQ(countApplied("same", "v", "", "m"), 0U);
  EXPECT_EQ(countApplied("same", "x", "", "m"), 1U);
}

}  // namespace
}  // namespace graphmatch::tensorflow
