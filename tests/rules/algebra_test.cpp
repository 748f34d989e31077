// Each rule of the set `algebra`: a model that it shortens, and a near miss that it must leave.
#include <set>

#include "dialect/semantics.h"
#include "support/builtin_rules.h"

namespace graphmatch {
namespace {

constexpr std::string_view kOnnx = "onnx(18)";
constexpr std::string_view kTflite = "tflite";
constexpr std::string_view kTensorflow = "tensorflow";
constexpr std::string_view kAten = "aten(torch=213)";

struct Example {
  std::string_view rule;
  std::string_view dialect;
  std::string_view inputs;
  std::string_view body;  ///< It defines %y.
  std::string_view operatorsLeft;
  std::pair<std::string_view, std::string_view> nearMiss;  ///< A part of the model, and what takes its place.
};

std::vector<Example> identities() {
  return {
      {"neutral_operand",
       kOnnx,
       "%x: f32[2, 3], const %k: f32[1] = [1]",
       "%y = Mul(Sin(%x), %k)",
       "Sin",
       {"f32[1] =", "f32[1, 1, 1] ="}},
      {"neutral_operand",
       kAten,
       "%x: f32[2, 3]",
       "%t: f32[2, 3] = aten.sub.Tensor(%x, 0); %y = aten.sin(%t)",
       "sin",
       {"%x, 0", "%x, 1"}},
      {"lone_operand", kOnnx, "%x: f32[2, 3]", "%y = Sin(Concat(%x, axis=0))", "Sin", {"Concat(%x", "Concat(%x, %x"}},
      {"lone_operand", kAten, "%x: f32[2, 3]", "%y = aten.sin(aten.cat([%x], 1))", "sin", {"[%x]", "[%x, %x]"}},
      {"double_negation", kOnnx, "%x: f32[2, 3]", "%y = Sin(Neg(Neg(%x)))", "Sin", {"Neg(%x)", "Abs(%x)"}},
      {"double_negation",
       kAten,
       "%x: f32[2, 3]",
       "%y = aten.sin(aten.neg(aten.neg(%x)))",
       "sin",
       {"neg(%x)", "abs(%x)"}},
      {"repeated_relu", kOnnx, "%x: f32[2, 3]", "%y = Relu(Relu(%x))", "Relu", {"Relu(%x)", "LeakyRelu(%x)"}},
      {"repeated_relu", kAten, "%x: f32[2, 3]", "%y = aten.relu(aten.relu(%x))", "relu", {"relu(%x)", "elu(%x)"}},
      {"known_choice",
       kOnnx,
       "%x: f32[2, 3], const %c: bool[3] = [0, 0, 0]",
       "%y = Where(%c, Sin(%x), Cos(%x))",
       "Cos",
       {"[0, 0, 0]", "[0, 1, 0]"}},
      {"negated_choice",
       kOnnx,
       "%x: f32[2, 3], %c: bool[3]",
       "%y = Where(Not(%c), %x, Cos(%x))",
       "Cos Where",
       {"Where(Not(%c)", "Where(And(Not(%c), %c)"}},
      {"times_reciprocal",
       kOnnx,
       "%x: f32[2, 3], const %k: f32[] = [1]",
       "%y = Mul(%x, Div(%k, Exp(%x)))",
       "Exp Div",
       {"= [1]", "= [2]"}},
      {"two_factors",
       kOnnx,
       "%x: f32[2, 3], const %k: f32[] = [3]",
       "%y = Mul(Mul(%x, %k), %k)",
       "Mul",
       {"= [3]", "= [1e20]"}},
      {"cast_to_known_dtype",
       kOnnx,
       "%x: f32[2, 3], %like: f16[1]",
       "%y = CastLike(%x, %like)",
       "Cast",
       {"%like: f16[1]", "%like"}},
      {"two_casts", kOnnx, "%x: f32[2, 3]", "%y = Cast(Cast(%x, to=11), to=10)", "Cast", {"to=11", "to=6"}},
      {"two_casts",
       kAten,
       "%x: f32[2, 3]",
       "%t: f64[2, 3] = aten._to_copy(%x, dtype=f64); %y: f16[2, 3] = aten._to_copy(%t, dtype=f16)",
       "_to_copy",
       {"%x: f32", "%x: i64"}},
      {"true_assertion",
       kAten,
       "%x: f32[2, 3]",
       R"~(aten._assert_scalar(true, "no"); %y = aten.sin(%x))~",
       "sin",
       {"true", "false"}},
  };
}

std::vector<Example> moves() {
  return {
      {"idle_move",
       kOnnx,
       R"~(%x: f32["n", "m", 6])~",
       "%y = Sin(Slice(%x, [0], [9223372036854775807], [1]))",
       "Sin",
       {"9223372036854775807", "1000"}},
      {"idle_move",
       kAten,
       "%x: f32[2, 3]",
       "%t: f32[2, 3] = aten.permute(%x, [0, 1]); %y = aten.sin(%t)",
       "sin",
       {"f32[2, 3] = aten.permute(%x, [0, 1])", "f32[3, 2] = aten.permute(%x, [1, 0])"}},
      {"idle_squeeze",
       kAten,
       R"(%x: f32["n", 3])",
       R"(%t: f32["n", 3] = aten.squeeze.dim(%x, 1); %y = aten.sin(%t))",
       "sin",
       {"%x, 1", "%x, 0"}},
      {"constant_reshape",
       kOnnx,
       R"~(%x: f32["n", "m", 6], const %last: i64[2] = [2, 3])~",
       "%y = Reshape(%x, Concat(Shape(%x, end=2), %last, axis=0))",
       "Reshape",
       {"Shape(%x, end=2)", "Gather(Shape(%x), [1, 0])"}},
      {"constant_expand",
       kOnnx,
       R"~(%x: f32["n", 1])~",
       "%y = Expand(%x, Concat(Shape(%x, end=1), [4], axis=0))",
       "Expand",
       {"[4]", "Shape(%x, end=1)"}},
      {"two_reshapes",
       kOnnx,
       R"~(%x: f32["n", "m", 6])~",
       "%y = Flatten(Unsqueeze(%x, [0]), axis=3)",
       "Reshape",
       {"Unsqueeze(%x, [0])", "Transpose(%x)"}},
      {"undone_reshape",
       kOnnx,
       R"~(%x: f32["n", "m", 6])~",
       "%t = Unsqueeze(%x, [1]); %y = Add(Sin(Squeeze(%t, [1])), %t)",
       "Unsqueeze Sin Add",
       {"Squeeze(%t, [1])", "Unsqueeze(%t, [1])"}},
      {"two_unsqueezes",
       kOnnx,
       R"~(%x: f32["n", "m", 6])~",
       "%y = Unsqueeze(Unsqueeze(%x, [-2]), [0])",
       "Unsqueeze",
       {"[0])", "[0, 1])"}},
      {"two_reshapes",
       kAten,
       "%x: f32[2, 3]",
       "%t: f32[6] = aten.view(%x, [6]); %y: f32[3, 2] = aten.view(%t, [3, 2])",
       "view",
       {"%t: f32[6] = aten.view(%x, [6])", "%t: i32[2, 3] = aten.view.dtype(%x, i32)"}},
      {"two_transposes",
       kOnnx,
       R"~(%x: f32["n", "m", 6])~",
       "%y = Transpose(Transpose(%x, perm=[1, 2, 0]))",
       "Transpose",
       {"Transpose(%x, perm=[1, 2, 0])", "Sin(Transpose(%x))"}},
      {"two_transposes",
       kAten,
       "%x: f32[2, 3, 4]",
       "%y = aten.permute(aten.permute(%x, [1, -1, 0]), [1, 2, 0])",
       "permute",
       {"permute(%x, [1, -1, 0])", "flip(%x, [1])"}},
      {"undone_transpose",
       kAten,
       "%x: f32[2, 3, 4]",
       "%y = aten.sin(aten.transpose(aten.transpose(%x, 0, 1), 1, 0))",
       "sin",
       {"%x, 0, 1", "%x, 2, 1"}},
      {"two_slices",
       kOnnx,
       R"~(%x: f32["n", "m", 6])~",
       "%y = Slice(Slice(%x, [1], [5], [2], [2]), [0], [1], [0])",
       "Slice",
       {"[0], [1], [0]", "[0], [1], [-1]"}},
      {"slice_of_slice",
       kOnnx,
       R"~(%x: f32["n", "m", 6])~",
       "%y = Slice(Slice(%x, [1], [5], [2]), [2], [9], [2])",
       "Slice",
       {"[2], [9]", "[-2], [9]"}},
      {"slice_of_slice",
       kAten,
       "%x: f32[6]",
       "%t: f32[4] = aten.slice(%x, 0, 1, 5); %y: f32[2] = aten.slice(%t, 0, 2, 9)",
       "slice",
       {"2, 9)", "0, 9, 2)"}},
      {"three_slices_to_split",
       kOnnx,
       R"~(%x: f32["n", "m", 6])~",
       "%y = Sum(Slice(%x, [0], [2], [2]), Slice(%x, [2], [4], [2]), Slice(%x, [4], [6], [2]))",
       "Split Sum",
       {"[4], [6]", "[3], [5]"}},
      {"two_slices_to_split",
       kOnnx,
       R"~(%x: f32["n", "m", 6])~",
       "%y = Sub(Slice(%x, [3], [99], [-1]), Slice(%x, [0], [3], [2]))",
       "Split Sub",
       {"[3], [99]", "[2], [5]"}},
      {"undone_split",
       kOnnx,
       R"~(%x: f32["n", "m", 6])~",
       "%a, %b = Split(%x, [2, 4], axis=2); %y = Sin(Concat(%a, %b, axis=-1))",
       "Sin",
       {"Concat(%a, %b", "Concat(%b, %a"}},
      {"two_concats",
       kOnnx,
       "%x: f32[2, 3]",
       "%y = Concat(%x, Concat(Sin(%x), %x, axis=1), Cos(%x), axis=-1)",
       "Sin Cos Concat",
       {"%y = Concat(%x, Concat(Sin(%x), %x, axis=1), Cos(%x)",
        "%y = Concat(Concat(Sin(%x), %x, axis=0), Tile(%x, [2, 1])"}},
      {"two_concats",
       kAten,
       "%x: f32[2, 3]",
       "%t: f32[4, 3] = aten.cat([%x, %x]); %y: f32[6, 3] = aten.cat([%x, %t])",
       "cat",
       {"%y: f32", "%y: f64"}},
      {"empty_part",
       kOnnx,
       "%x: f32[2, 3], %e: f32[2, 0]",
       "%y = Concat(%x, %e, %x, axis=1)",
       "Concat",
       {"f32[2, 0]", R"~(f32[2, "n"])~"}},
      {"item_of_sequence",
       kOnnx,
       "%x: f32[2, 3]",
       "%y = SequenceAt(SequenceConstruct(Sin(%x), Cos(%x)), -1)",
       "Cos",
       {"Cos(%x)), -1", "Cos(%x)), Size(NonZero(%x))"}},
      {"part_of_sequence",
       kOnnx,
       R"~(%x: f32["n", "m", 6], const %s: i64[3] = [1, 2, 3])~",
       "%y = SequenceAt(SplitToSequence(%x, %s, axis=2), 1)",
       "Slice",
       {"axis=2), 1", "axis=2), -1"}},
      {"joined_sequence",
       kOnnx,
       "%x: f32[2, 3]",
       "%y = ConcatFromSequence(SequenceConstruct(%x, %x), axis=0)",
       "Concat",
       {"axis=0", "axis=0, new_axis=1"}},
      {"needless_expand",
       kOnnx,
       "%x: f32[2, 3], %b: f32[3]",
       "%y = Add(Expand(%b, [2, 3]), %x)",
       "Add",
       {"[2, 3]), %x", "[5, 2, 3]), %x"}},
  };
}

std::vector<Example> foldsIntoLayers() {
  return {
      {"pad_into_conv",
       kOnnx,
       "%x: f32[1, 1, 3, 3], const %w: f32[2, 1, 1, 1] = [2, 3]",
       "%y = Conv(Pad(%x, [0, 0, 1, 0, 0, 0, 2, 1]), %w, pads=[1, 1, 1, 1])",
       "Conv",
       {"2, 1])", R"~(2, 1], mode="edge"))~"}},
      {"pad_into_conv",
       kAten,
       "%x: f32[1, 1, 3, 3], const %w: f32[2, 1, 1, 1] = [2, 3]",
       "%y = aten.conv2d(aten.constant_pad_nd(%x, [1, 1, 2, 2], 0), %w, none, [1, 1], [1, 0])",
       "conv2d",
       {"1, 1, 2, 2", "1, 0, 2, 2"}},
      {"bias_into_conv",
       kOnnx,
       "%x: f32[1, 1, 3, 3], const %w: f32[2, 1, 1, 1] = [2, 3], const %k: f32[2, 1, 1] = [4, 5]",
       "%y = Add(Conv(%x, %w), %k)",
       "Conv",
       {"f32[2, 1, 1] = [4, 5]", "f32[3] = [4, 5, 6]"}},
      {"bias_into_conv",
       kAten,
       "%x: f32[1, 1, 3, 3], const %w: f32[2, 1, 1, 1] = [2, 3], const %k: f32[2, 1, 1] = [4, 5]",
       "%c: f32[1, 2, 3, 3] = aten.conv2d(%x, %w); %y: f32[1, 2, 3, 3] = aten.add(%c, %k)",
       "conv2d",
       {"%c, %k", "%c, %k, alpha=2"}},
      {"scale_into_conv",
       kOnnx,
       "%x: f32[1, 1, 3, 3], const %w: f32[2, 1, 1, 1] = [2, 3], const %k: f32[2, 1, 1] = [4, 5]",
       "%y = Mul(Conv(%x, %w), %k)",
       "Conv",
       {"[4, 5]", "[4, inf]"}},
      {"scale_into_conv",
       kAten,
       "%x: f32[1, 1, 3, 3], const %w: f32[2, 1, 1, 1] = [2, 3]",
       "%c: f32[1, 2, 3, 3] = aten.conv2d(%x, %w); %y: f32[1, 2, 3, 3] = aten.mul(%c, 0.5)",
       "conv2d",
       {"0.5", "inf"}},
      {"scale_into_product",
       kOnnx,
       "%x: f32[4, 3, 2], const %w: f32[2, 2] = [1, 2, 3, 4], const %k: f32[2] = [4, 5]",
       "%y = Mul(Add(MatMul(%x, %w), %k), %k)",
       "MatMul Add",
       {"MatMul(%x, %w)", "MatMul(MatMul(%x, %w), %w)"}},
      {"scale_of_heads_into_product",
       kOnnx,
       "%x: f32[4, 3, 2], const %w: f32[2, 2] = [1, 2, 3, 4], const %k: f32[] = [4]",
       "%y = Mul(Transpose(Reshape(MatMul(%x, %w), [4, 3, 2, 1])), %k)",
       "MatMul Reshape Transpose",
       {"f32[] = [4]", "f32[4] = [1, 2, 3, 4]"}},
      {"scale_into_product",
       kAten,
       "%x: f32[4, 3, 2], const %w: f32[2, 2] = [1, 2, 3, 4]",
       "%p: f32[4, 3, 2] = aten.linear(%x, %w); %y: f32[4, 3, 2] = aten.mul(%p, 3)",
       "linear",
       {"%p, 3", "%p, %x"}},
      {"bias_into_product",
       kOnnx,
       R"~(%x: f32["n", 2], const %w: f32[2, 2] = [1, 2, 3, 4], const %b: f32[2] = [5, 6])~",
       "%y = Add(MatMul(%x, %w), %b)",
       "Gemm",
       {R"~(f32["n", 2])~", R"~(f32["n", 3, 2])~"}},
      {"bias_into_product",
       kAten,
       "%x: f32[4, 3, 2], const %w: f32[2, 2] = [1, 2, 3, 4], const %b: f32[2] = [5, 6]",
       "%p: f32[4, 3, 2] = aten.linear(%x, %w); %y = aten.add(%p, %b)",
       "linear",
       {"f32[2] = [5, 6]", "f32[3, 1] = [5, 6, 7]"}},
      {"transpose_into_gemm",
       kOnnx,
       "%x: f32[2, 3]",
       "%y = Gemm(Sin(%x), Transpose(%x))",
       "Sin Gemm",
       {"Transpose(%x)", "Reshape(%x, [3, 2])"}},
      {"unflattened_gemm",
       kOnnx,
       "%x: f32[4, 3, 2], const %w: f32[2, 2] = [1, 2, 3, 4]",
       "%y = Reshape(Gemm(Reshape(%x, [-1, 2]), %w), [4, 3, 2])",
       "MatMul",
       {"[4, 3, 2])", "[3, 4, 2])"}},
  };
}

std::vector<Example> inTflite() {
  return {
      {"neutral_operand",
       kTflite,
       "%x: f32[2, 3], const %k: f32[] = [1]",
       "%t: f32[*] = MUL(%x, %k); %y = SIN(%t)",
       "SIN",
       {"%k)", "%k, fused_activation_function=\"RELU\")"}},
      {"lone_operand", kTflite, "%x: f32[2, 3]", "%y = SIN(CONCATENATION(%x, axis=1))", "SIN", {"(%x,", "(%x, %x,"}},
      {"double_negation", kTflite, "%x: f32[2, 3]", "%y = SIN(NEG(NEG(%x)))", "SIN", {"NEG(%x)", "ABS(%x)"}},
      {"repeated_relu", kTflite, "%x: f32[2, 3]", "%y = RELU(RELU6(%x))", "RELU6", {"RELU(RELU6", "RELU6(RELU"}},
      {"idle_move",
       kTflite,
       "%x: f32[3, 3], const %k: i32[2] = [0, 1]",
       "%t: f32[*] = TRANSPOSE(%x, %k); %y = SIN(%t)",
       "SIN",
       {"[0, 1]", "[1, 0]"}},
      {"constant_reshape",
       kTflite,
       "%x: f32[?, 6], %z: f32[?, 2, 3], const %k: i32[1] = [-1]",
       "%r: f32[*] = RESHAPE(%x, %k); %s: i32[*] = SHAPE(%x); %y: f32[*] = RESHAPE(%r, %s)",
       "RESHAPE RESHAPE",
       {"f32[?, 6]", "f32[?, ?]"}},
      {"two_reshapes",
       kTflite,
       "%x: f32[?, 6], const %k: i32[2] = [-1, 3], const %a: i32[] = [0]",
       "%t: f32[*] = RESHAPE(%x, %k); %y: f32[*] = EXPAND_DIMS(%t, %a)",
       "RESHAPE",
       {"EXPAND_DIMS", "SUM"}},
      {"two_transposes",
       kTflite,
       "%x: f32[2, 3, 4], const %k: i32[3] = [1, 2, 0]",
       "%t: f32[*] = TRANSPOSE(%x, %k); %y: f32[*] = TRANSPOSE(%t, %k)",
       "TRANSPOSE",
       {"TRANSPOSE(%x", "REVERSE_V2(%x"}},
      {"two_concats",
       kTflite,
       "%x: f32[2, 2]",
       "%t: f32[*] = CONCATENATION(%x, %x, axis=-1); %y: f32[*] = CONCATENATION(%t, %x, axis=-1)",
       "CONCATENATION",
       {"%x, %x, axis=-1", "%x, %x, axis=0"}},
  };
}

std::vector<Example> inTensorflow() {
  return {
      {"neutral_operand",
       kTensorflow,
       "%x: f32[2, 3], const %k: f32[] = [0]",
       "%y = Sin(AddV2(%k, %x))",
       "Sin",
       {"AddV2", "Sub"}},
      {"lone_operand",
       kTensorflow,
       "%x: f32[2, 3], const %a: i32[] = [1]",
       "%y = Sin(ConcatV2([%x], %a))",
       "Sin",
       {"[%x]", "[%x, %x]"}},
      {"double_negation", kTensorflow, "%x: f32[2, 3]", "%y = Sin(Neg(Neg(%x)))", "Sin", {"Neg(%x)", "Abs(%x)"}},
      {"repeated_relu", kTensorflow, "%x: f32[2, 3]", "%y = Relu(Relu6(%x))", "Relu6", {"Relu(Relu6", "Relu6(Relu"}},
      {"idle_move",
       kTensorflow,
       "%x: f32[3, 3], const %k: i32[2] = [0, 1]",
       "%y = Sin(Transpose(%x, %k))",
       "Sin",
       {"[0, 1]", "[1, 0]"}},
      {"constant_reshape",
       kTensorflow,
       "%x: f32[?, 6], const %k: i32[1] = [-1]",
       "%y = Reshape(Reshape(%x, %k), Shape(%x))",
       "Reshape Reshape",
       {"f32[?, 6]", "f32[?, ?]"}},
      {"two_reshapes",
       kTensorflow,
       "%x: f32[?, 6], const %k: i32[2] = [-1, 3], const %a: i32[] = [0]",
       "%y = ExpandDims(Reshape(%x, %k), %a)",
       "Reshape",
       {"ExpandDims", "Sum"}},
      {"two_transposes",
       kTensorflow,
       "%x: f32[2, 3, 4], const %k: i32[3] = [1, 2, 0]",
       "%y = Transpose(Transpose(%x, %k), %k)",
       "Transpose",
       {"Transpose(%x", "ReverseV2(%x"}},
      {"two_concats",
       kTensorflow,
       "%x: f32[2, 2], const %a: i32[] = [1], const %b: i32[] = [0]",
       "%y = ConcatV2([ConcatV2([%x, %x], %a), %x], %a)",
       "ConcatV2",
       {"%x, %x], %a", "%x, %x], %b"}},
  };
}

/// Gives the values what a model's file would record, and text does not.
void completeTypes(Model& model) {
  semanticsOf(model.graph()).refineTypes(model);
  std::vector<Value*> values = model.graph().inputs();
  for (const Node* node : model.graph().nodes())
    values.insert(values.end(), node->results().begin(), node->results().end());
  for (Value* value : values) {
    Type type = value->type();
    if (type.isTensor() && model.info().dialect == Dialect::Aten) type.device = "cpu";
    model.graph().setType(value, type);
  }
}

/// Applies only the rule of `example`, and checks each rewrite by evaluating it.
RewriteReport applyRuleOf(const Example& example, Model& model) {
  completeTypes(model);
  std::vector<Rule> rules = must(builtinRules("algebra"));
  std::erase_if(rules, [&](const Rule& rule) { return rule.name() != example.rule; });
  return applyVerified(model, rules, {.verify = TrialOptions()});
}

std::string operatorsOf(const Model& model) {
  std::vector<std::string_view> names;
  for (const Node* node : model.graph().nodes()) {
    const std::vector<std::string_view> parts = split(node->op(), '.');
    if (node->op() != "Constant") names.push_back(parts[parts.size() > 1 ? 1 : 0]);
  }
  return join(names, " ");
}

void check(const std::vector<Example>& examples) {
  for (const Example& example : examples) {
    const std::string text = program(example.dialect, example.inputs, cat(example.body, "; return (%y)"));
    SCOPED_TRACE(cat(example.rule, ": ", text));
    const std::unique_ptr<Model> model = modelOf(text);
    EXPECT_GT(applyRuleOf(example, *model).verification.verified, 0U);
    EXPECT_EQ(operatorsOf(*model), example.operatorsLeft);

    const std::unique_ptr<Model> missed = modelOf(with(text, example.nearMiss.first, example.nearMiss.second));
    for (const RewriteReport::RuleCounts& rule : applyRuleOf(example, *missed).rules) EXPECT_EQ(rule.applied, 0U);
  }
}

TEST(Algebra, Identities) { check(identities()); }
TEST(Algebra, Moves) { check(moves()); }
TEST(Algebra, FoldsIntoLayers) { check(foldsIntoLayers()); }
TEST(Algebra, Tflite) { check(inTflite()); }
TEST(Algebra, Tensorflow) { check(inTensorflow()); }

TEST(Algebra, EveryRuleHasAnExample) {
  std::multiset<std::string> tested;
  for (const std::vector<Example>& examples : {identities(), moves(), foldsIntoLayers(), inTflite(), inTensorflow()}) {
    for (const Example& example : examples) tested.emplace(example.rule);
  }
  for (const std::string_view set : {"cleanup", "fold_batch_norm"}) {
    for (const Rule& rule : must(builtinRules(set))) tested.insert(rule.name());
  }
  std::multiset<std::string> all;
  for (const Rule& rule : must(builtinRules("algebra"))) all.insert(rule.name());
  EXPECT_EQ(tested, all);
}

}  // namespace
}  // namespace graphmatch
