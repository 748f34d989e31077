#include "base/text.h"
#include "frameworks/torch/dialect/geometry.h"
#include "frameworks/torch/dialect/types.h"
#include "support/graphs.h"
#include "support/inspection.h"

namespace graphmatch {
namespace {

using testing::HasSubstr;

/// ATen text as if it had been exported: with row-major inputs, and with every type recorded.
std::unique_ptr<Model> exported(std::string_view body) {
  std::unique_ptr<Model> model = modelOf(cat("dialect aten(213)\ngraph(%x: f32[4, 6], %i: i64[4, 6]):\n", body));
  model->info().format = Format::Pt2;
  Graph& graph = model->graph();
  for (Value* input : graph.inputs()) {
    Type type = input->type();
    aten::setStrides(type, aten::rowMajor(aten::geometryOf(type, {}).sizes));
    graph.setType(input, type);
  }
  Operators operators(*model);
  for (const Node* node : graph.nodes()) {
    const std::vector<Type> types = aten::inferResults(*node, operators).value();
    for (Value* result : node->results()) graph.setType(result, types[result->index()]);
  }
  return model;
}

std::string refusalOf(Model& model, std::string_view rule) {
  const RewriteReport report = applyVerified(model, rulesOf(rule), {.explain = true});
  return report.rules[0].applied > 0 ? "" : report.nearMisses.at(0).cause;
}

std::string negationAs(std::string_view replacement) {
  return cat("graph(%x):\n return (neg(%x))\nreplace:\n", replacement);
}

const std::optional<Shape>& stridesOf(const Model& model, std::string_view name) {
  return valueIn(model, name)->type().strides;
}

constexpr std::string_view kNegation = "%n = aten.neg.default(%x)\n";
constexpr std::string_view kTransposed = "return (t(contiguous(t(mul(%x, -1)))))";
constexpr std::string_view kUnknown = "return (index_put(mul(%x, -1), [], mul(%x, -1)))";

TEST(Strides, WhatDerivesFromAResultFollowsItsNewStrides) {
  const auto model = exported(cat(kNegation, "%r = aten.relu.default(%n)\n%s = aten.softmax.int(%r, 0)\nreturn (%s)"));
  EXPECT_EQ(refusalOf(*model, negationAs(kTransposed)), "");
  EXPECT_EQ(stridesOf(*model, "n"), (Shape{1, 4}));
  EXPECT_EQ(stridesOf(*model, "r"), (Shape{1, 4}));
  EXPECT_EQ(stridesOf(*model, "s"), (Shape{6, 1}));
}

TEST(Strides, UnknownSpreadsAndBlocksALaterEdit) {
  const auto model = exported(cat(kNegation, "%r = aten.relu.default(%n)\n%c = aten.contiguous.default(%r)\n",
                                  "%v = aten.view.default(%c, [24])\nreturn (%v)"));
  EXPECT_EQ(refusalOf(*model, negationAs(kUnknown)), "");
  EXPECT_FALSE(stridesOf(*model, "r"));
  EXPECT_EQ(stridesOf(*model, "c"), (Shape{6, 1}));
  EXPECT_THAT(refusalOf(*model, "graph(%x):\n return (contiguous(%x))\nreplace:\n return (%x)"),
              HasSubstr("'r' is not known to have the strides of 'c'"));
}

TEST(Strides, AChangeIsRefusedOnlyWhereSomethingDependsOnIt) {
  const auto refusal = [](std::string_view reader) {
    return refusalOf(*exported(cat(kNegation, "%r = aten.relu.default(%n)\n", reader)), negationAs(kTransposed));
  };
  EXPECT_THAT(refusal("%v = aten.view.default(%r, [24])\nreturn (%v)"), HasSubstr("'v' may depend on that"));
  EXPECT_THAT(refusal("%v = aten.as_strided.default(%r, [2], [1])\nreturn (%v)"), HasSubstr("'v' may depend"));
  EXPECT_THAT(refusal("%v = aten.rand_like.default(%r)\nreturn (%v)"), HasSubstr("'v' may depend"));
  EXPECT_THAT(refusal("%v = aten.reshape.default(%r, [24])\n%w = aten.relu_.default(%v)\nreturn (%r)"),
              HasSubstr("'v' may depend"));
  EXPECT_EQ(refusal("%v = aten.view.default(%r, [2, 2, 6])\nreturn (%v)"), "");
  EXPECT_EQ(refusal("%v = aten.reshape.default(%r, [24])\nreturn (%v)"), "");
}

TEST(Strides, TheHintNamesTheRulesValueAndWorks) {
  const std::string graph = cat(kNegation, "%v = aten.view.default(%n, [24])\nreturn (%v)");
  const std::string wide = "%wide = slice(cat([mul(%x, -1), %x], 1), 1, 0, 6)\n";
  const std::string remedy = "aten.clone(%wide, memory_format=contiguous_format)";
  EXPECT_THAT(refusalOf(*exported(graph), negationAs(wide + "return (%wide)")), HasSubstr("return " + remedy));
  EXPECT_EQ(refusalOf(*exported(graph), negationAs(cat(wide, "return (", remedy, ")"))), "");
}

TEST(Strides, ANewViewMustBePossible) {
  const auto refusal = [](std::string_view operand) {
    return refusalOf(*exported(cat("%t = ", operand, "\n%r = aten.reshape.default(%t, [24])\nreturn (%r)")),
                     "graph(%x):\n return (reshape(%x, $s))\nreplace:\n return (view(%x, $s))");
  };
  EXPECT_THAT(refusal("aten.t.default(%x)"), HasSubstr("do not allow aten.view"));
  EXPECT_EQ(refusal("aten.neg.default(%x)"), "");
}

TEST(Types, AnAnnotationMustAgreeWithTheCall) {
  const auto refusal = [](std::string_view line) {
    return refusalOf(*exported(cat(kNegation, "return (%n)")),
                     negationAs(cat(line, "\nreturn (add(mul(%x, -1), mul(sum(%t), 0)))")));
  };
  EXPECT_EQ(refusal("%t: like(%x) = slice(%x, 1, 0, 2)"), "%t is f32[4, 2], not f32[4, 6]");
  EXPECT_THAT(refusal("%t: like(%x) = signbit(%x)"), HasSubstr("%t is bool[4, 6]"));
  EXPECT_THAT(refusal("%t = squeeze(%x, 2)"), HasSubstr("there is no axis 2 among 2"));
  EXPECT_THAT(refusal("%t = renorm(%x, 2, 0, 1)"),
              HasSubstr("as in %t: f32[2, 3] = renorm(%x, 2, 0, 1), or %t: like(%x)"));
  EXPECT_EQ(refusal("%t: like(%x) = renorm(%x, 2, 0, 1)"), "");
  EXPECT_EQ(refusal("%t = pad(stack([flatten(%x), flatten(expand(%x, [1, 4, 6]))]), [1, 1])"), "");
}

}  // namespace
}  // namespace graphmatch
