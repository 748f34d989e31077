// Complete rules of the kind that users write, each with a model that it fuses and near misses that it must not.
#include "support/graphs.h"

namespace graphmatch {
namespace {

constexpr std::string_view kExampleRules = R"rules(
rule conv_relu for onnx
graph(%x, %w, %b?):
    %c = Conv(%x, %w, %b, ...attrs)
    %y = Relu(%c)
    return (%y)
where dtype(%x) == f32
replace:
    return (com.microsoft.FusedConv(%x, %w, %b, ...attrs, activation="Relu"))

rule drop_dropout                  # before sdpa: file order is priority
graph(%x):
    return (aten.dropout(%x, _, train=false))
replace:
    return (%x)

rule rms_norm
graph(%x, %w):
    %ms = aten.mean(aten.pow(%x, 2) | aten.mul(%x, %x), [-1], keepdim=true)
    return (aten.mul(%w, aten.mul(%x, aten.rsqrt(aten.add(%ms, $eps)))))
where is_scalar($eps), shape(%w) == [dim(%x, -1)], dtype(%w) == dtype(%x)
replace:
    return (aten.rms_norm(%x, shape(%w), %w, $eps))

pattern cube(%x):
    return (aten.pow(%x, 3) | aten.mul(aten.mul(%x, %x), %x))

rule gelu_tanh
graph(%x):
    %u = aten.add(%x, aten.mul(cube(%x), ~0.044715))
    %g = aten.add(aten.tanh(aten.mul(%u, ~0.7978846)), 1)
    return (aten.mul(aten.mul(%x, 0.5), %g) | aten.mul(%x, aten.mul(%g, 0.5)))
replace:
    return (aten.gelu(%x, approximate="tanh"))

rule sdpa
graph(%q, %k, %v, %mask?):
    %s = aten.div(aten.matmul(%q, aten.transpose(%k, -2, -1)), $d)
    %p = aten.softmax(aten.add(%s, %mask) | %s, -1)
    %y = aten.matmul(%p, %v)
    return (%y)
where is_scalar($d), rank(%q) == 4, rank(%k) == 4, rank(%v) == 4
where absent(%mask) or (dtype(%mask) == dtype(%q) and shape(%p) == shape(%s))
replace:
    %a: like(%y) = aten.scaled_dot_product_attention(%q, %k, %v, %mask, scale=1 / $d)
    return (aten.contiguous(%a))   # keeps later views legal

rule fold_batch_norm
graph(%x):
    %c = aten.conv2d(%x, $w, $b?, ...rest)
    return (aten.batch_norm(%c, $gamma?, $beta?, $mean, $var, false, _, $eps, _))
where rank(%x) == 4
replace:
    $k  = ($gamma ?? 1) / sqrt($var + $eps)
    $w2 = cast($w * reshape($k, [-1, 1, 1, 1]), dtype($w))
    $b2 = cast((($b ?? 0) - $mean) * $k + ($beta ?? 0), dtype($w))
    return (aten.conv2d(%x, $w2, $b2, ...rest))
)rules";

std::string fused(std::string_view model) { return rewritten(model, kExampleRules); }

/// `model` with its first `from` changed, which the rules must then leave alone.
void expectUntouched(const std::string& model, std::string_view from, std::string_view to) {
  const std::string nearMiss = with(model, from, to);
  EXPECT_EQ(fused(nearMiss), bodyOf(modelOf(nearMiss)->graph())) << to;
}

TEST(ExampleRules, ConvRelu) {
  const std::string model = R"(dialect onnx(17)
    graph(%x: f32[1, 3, 8, 8], const %w: f32[4, 3, 3, 3]):
        %c: f32[1, 4, 3, 3] = Conv(%x, %w, strides=[2, 2])
        %y: f32[1, 4, 3, 3] = Relu(%c)
        return (%y))";
  EXPECT_EQ(fused(model), R"x(%y = com.microsoft.FusedConv(%x, %w, activation="Relu", strides=[2, 2]); return (%y))x");
  expectUntouched(model, "%x: f32", "%x: f16");
  expectUntouched(model, "return (%y", "return (%y, %c");
}

TEST(ExampleRules, DropDropout) {
  const std::string model = R"(graph(%x):
        %d = aten.dropout.default(%x, 0.1, false)
        %y = aten.neg.default(%d)
        return (%y))";
  EXPECT_EQ(fused(model), "%y = aten.neg.default(%x); return (%y)");
  expectUntouched(model, "false", "true");
}

TEST(ExampleRules, RmsNorm) {
  const std::string model = R"(dialect aten(torch=213)
    graph(%x: f32[2, 8], const %w: f32[8]):
        %p = aten.pow.Tensor_Scalar(%x, 2)
        %m = aten.mean.dim(%p, [-1], true)
        %e = aten.add.Tensor(%m, 1e-06)
        %n = aten.mul.Tensor(aten.rsqrt.default(%e), %x)
        %y: f32[2, 8] = aten.mul.Tensor(%n, %w)
        return (%y))";
  EXPECT_EQ(fused(model), "%y = aten.rms_norm.default(%x, [8], %w, 1e-06); return (%y)");
  expectUntouched(model, "1e-06", "1e-06, alpha=2");
  expectUntouched(model, "[-1]", "[0]");
  expectUntouched(model, "%w: f32[8]", "%w: f32[1]");
  expectUntouched(model, "torch=213", "torch=203");
}

TEST(ExampleRules, GeluTanh) {
  const std::string model = R"(graph(%x):
        %cube = aten.mul.Tensor(%x, aten.mul.Tensor(%x, %x))
        %u = aten.add.Tensor(%x, aten.mul.Tensor(%cube, 0.044715))
        %g = aten.add.Tensor(aten.tanh.default(aten.mul.Tensor(%u, 0.7978845608028654)), 1.0)
        %y = aten.mul.Tensor(%x, aten.mul.Tensor(%g, 0.5))
        return (%y))";
  EXPECT_EQ(fused(model), R"x(%y = aten.gelu.default(%x, approximate="tanh"); return (%y))x");
  expectUntouched(model, "0.044715", "0.0447");
}

TEST(ExampleRules, Attention) {
  const std::string model = R"(dialect aten(torch=213)
    graph(%q: f32[1, 2, 4, 8], %k: f32[1, 2, 4, 8], %v: f32[1, 2, 4, 8], %mask: f32[4, 4]):
        %s: f32[1, 2, 4, 4] = aten.div.Tensor(aten.matmul.default(%q, aten.transpose.int(%k, 3, 2)), 4.0)
        %m: f32[1, 2, 4, 4] = aten.add.Tensor(%s, %mask)
        %p: f32[1, 2, 4, 4] = aten.softmax.int(%m, 3)
        %d: f32[1, 2, 4, 4] = aten.dropout.default(%p, 0.1, false)
        %y: f32[1, 2, 4, 8] = aten.matmul.default(%d, %v)
        return (%y))";
  EXPECT_THAT(fused(model), testing::ContainsRegex(R"(^%\w+ = aten.scaled_dot_product_attention.default\()"
                                                   R"(%q, %k, %v, %mask, scale=0.25\); %y = aten.contiguous)"));
  expectUntouched(model, "false", "true");
}

TEST(ExampleRules, FoldBatchNorm) {
  const std::unique_ptr<Model> model = modelOf(R"(dialect aten(torch=213)
    graph(%x: f32[1, 1, 4, 4], const %w: f32[2, 1, 1, 1] = [1, 2], const %gamma: f32[2] = [4, 6],
          const %mean: f32[2] = [1, -1], const %var: f32[2] = [3, 8]):
        %c = aten.conv2d.default(%x, %w, none, [2, 2])
        %y = aten.batch_norm.default(%c, %gamma, none, %mean, %var, false, 0.1, 1.0, true)
        %tied = aten.neg.default(%w)
        return (%y, %tied))");
  applyVerified(*model, rulesOf(kExampleRules));

  EXPECT_EQ(toText(model->graph()), R"(graph(
        %x: f32[1, 1, 4, 4],
        const %w: f32[2, 1, 1, 1] = [1.0, 2.0],
        const %p_w2: f32[2, 1, 1, 1] = [2.0, 4.0],
        const %p_b2: f32[2] = [-2.0, 2.0]):
    %y: f32[1, 2, 2, 2] = aten.conv2d.default(%x, %p_w2, %p_b2, [2, 2])  # by fold_batch_norm
    %tied = aten.neg.default(%w)
    return (%y, %tied)
)");
}

}  // namespace
}  // namespace graphmatch
