#include <absl/strings/str_replace.h>

#include "base/text.h"
#include "support/builtin_rules.h"
#include "support/graphs.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string cleaned(std::string_view body) {
  return after("cleanup", program("aten", "%x: f32[4], %i: i64[4], const %w: f32[4] = [1, 2, 3, 4]", body));
}

TEST(HiddenEffects, TheCopyOfALazyViewStays) {
  const auto copyOf = [](std::string_view view) {
    return cleaned(cat("%f: c64[4] = aten.fft_fft.default(%x)\n%v", view,
                       "\n%c = aten.clone.default(%v)\nreturn (aten.neg.default(%c))"));
  };
  EXPECT_THAT(copyOf(": c64[4] = aten._conj.default(%f)"), HasSubstr("clone"));
  EXPECT_THAT(copyOf(": c64[4] = aten.fft_ihfft.default(%x)"), HasSubstr("clone"));
  EXPECT_THAT(copyOf(": f32[4] = aten.imag.default(aten.conj.default(%f))"), HasSubstr("clone"));
  EXPECT_THAT(copyOf(": f32[4] = aten._neg_view.default(%x)"), HasSubstr("clone"));
  EXPECT_THAT(copyOf(": f32[4] = aten.imag.default(%f)"), Not(HasSubstr("clone")));
}

TEST(HiddenEffects, ADetachStaysWhereAGradientMayFlow) {
  const auto detached = [](std::string_view value) {
    return cleaned(
        cat("%v: f32[4] = ", value, "\n%d: f32[4] = aten.detach.default(%v)\nreturn (aten.neg.default(%d))"));
  };
  EXPECT_THAT(detached("aten.mul.Tensor(%w, %x)"), HasSubstr("detach"));
  EXPECT_THAT(detached("aten.mul.Tensor(%w, %i)"), Not(HasSubstr("detach")));
}

TEST(HiddenEffects, ACastStaysWhereTheRecordsIgnoreAutocast) {
  const auto keepsCast = [](const char* cacheEnabled, const char* dtype, const char* product) {
    constexpr const char* kModel = R"(dialect aten
        graph(%x: f32[4, 4]):
          %y: DTYPE[4, 4] = higher_order.wrap_with_autocast("cpu", bf16, true, CACHE, @block, %x)
          %z: DTYPE[4, 4] = aten.to.dtype(%y, DTYPE)
          return (aten.neg.default(%z))
        subgraph block(%a: f32[4, 4]):
          %p: DTYPE[4, 4] = aten.PRODUCT.default(%a, %a)
          return (%p))";
    const std::string model =
        absl::StrReplaceAll(kModel, {{"CACHE", cacheEnabled}, {"DTYPE", dtype}, {"PRODUCT", product}});
    return after("cleanup", model).find("aten.to.dtype") != std::string::npos;
  };
  EXPECT_TRUE(keepsCast("none", "f32", "linear"));
  EXPECT_TRUE(keepsCast("true", "f32", "linear"));
  EXPECT_TRUE(keepsCast("none", "f32", "inner"));
  EXPECT_FALSE(keepsCast("false", "bf16", "linear"));
  EXPECT_FALSE(keepsCast("false", "bf16", "inner"));
}

TEST(HiddenEffects, ACopyStaysBeforeADetachInPlace) {
  EXPECT_THAT(cleaned(R"(%y: f32[4] = aten.neg.default(%x)
                         %c: f32[4] = aten.clone.default(%y)
                         %d: f32[4] = aten.detach_.default(%y)
                         return (aten.mul.Tensor(%c, %d)))"),
              HasSubstr("clone"));
}

TEST(HiddenEffects, EachDetachMustBeMadeUpFor) {
  const auto isApplied = [](std::string_view replacement) {
    const char* model = R"(dialect aten
      graph(%x: f32[4], %z: f32[4]):
        return (aten.add.Tensor(aten.mul.Tensor(aten.detach.default(%x), aten.detach.default(%z)), %x)))";
    const std::string rule = "graph(%x, %z): return (add(mul(detach(%x), detach(%z)), %x))\nreplace: return (";
    return applyVerified(*modelOf(model), rulesOf(cat(rule, replacement, ')'))).rules[0].applied == 1;
  };
  EXPECT_TRUE(isApplied("add(detach(mul(%x, %z)), %x)"));
  EXPECT_FALSE(isApplied("add(mul(detach(%x), %z), %x)"));
  EXPECT_FALSE(isApplied("add(mul(%x, detach(%z)), %x)"));
}

TEST(HiddenEffects, ACopyStaysBeforeAWriteThroughAnUnmarkedAlias) {
  EXPECT_THAT(cleaned(R"(%y = aten.neg.default(%x)
                         %c = aten.clone.default(%y)
                         %f = aten.flatten_dense_tensors.default([%y])
                         %a = aten.add_.Tensor(%f, 1)
                         return (aten.neg.default(%c)))"),
              HasSubstr("clone"));
}

TEST(HiddenEffects, ADrawInsideAFunctionKeepsItsPlace) {
  const auto appliedBeside = [](std::string_view innermost) {
    const std::unique_ptr<Model> model = modelOf(R"(dialect onnx(17)
      graph(%x: f32[2]):
        %u = RandomUniformLike(%x)
        %n = local.Outer(%x)
        return (Relu(%u), %n))");
    for (const auto& [name, op] :
         {std::pair<std::string_view, std::string_view>("local.Outer", "local.Inner"), {"local.Inner", innermost}}) {
      Graph& function = model->createGraph(name);
      function.getNodeOrCreatePlaceHolder("a");
      EXPECT_OK(function.createNode(op, {"a"}, {"b"}));
      model->addFunction(function);
    }
    const char* rule =
        "graph(%x):\n return (Relu(RandomUniformLike(%x)))\nreplace:\n return (Abs(RandomUniformLike(%x)))";
    return applyVerified(*model, rulesOf(rule)).rules[0].applied;
  };
  EXPECT_EQ(appliedBeside("RandomNormalLike"), 0);
  EXPECT_EQ(appliedBeside("Neg"), 1);
  EXPECT_EQ(appliedBeside("local.Outer"), 1);
}

}  // namespace
}  // namespace graphmatch
