// What a rewrite may do around an operator without a signature, a draw and a write.
#include <algorithm>

#include "base/text.h"
#include "conformance/support.h"
#include "dialect/semantics.h"
#include "dialect/signature.h"
#include "graphmatch/rewrite/rewrite.h"
#include "graphmatch/text/parser.h"

namespace graphmatch::conformance {
namespace {

constexpr std::string_view kCustomOperator = "acme.custom.default";

/// Applies `rule` to SSA text of the row's dialect, whose inputs are `%x` and `%z`. It may pass the pure graph `@g`.
std::unique_ptr<Model> rewrittenIn(const Framework& row, std::string_view statements, std::string_view rule) {
  std::string text = cat("dialect ", nameOf(row.dialect), "\ngraph(%x: f32[4], %z: f32[4]):\n", statements);
  if (text.find("@g") != std::string::npos)
    text += cat("\nsubgraph g(%p):\n %q = ", row.otherUnary, "(%p)\n return (%q)");
  std::unique_ptr<Model> model = must(loadModel(Bytes(text), "model.txt"));
  EXPECT_OK(applyRules(*model, must(parseRules(rule))));
  EXPECT_OK(model->verify());
  return model;
}

/// Whether a call of `op` stays when a rewrite takes its last reader away.
bool outlivesItsReader(const Framework& row, std::string_view op, std::string_view declaration = "") {
  const std::string statements = cat("%e: f32[4] = ", op, "(%z)\n",              //
                                     "%y: f32[4] = ", row.binary, "(%x, %e)\n",  //
                                     "return (%y)");
  const std::string rule = cat(declaration, "\ngraph(%a, %b):\n return (", row.binary, "(%a, %b))\n",  //
                               "replace:\n return (", row.otherUnary, "(%a))");
  const std::unique_ptr<Model> model = rewrittenIn(row, statements, rule);
  EXPECT_EQ(callCount(*model, row.otherUnary), 1);
  return callCount(*model, op) == 1;
}

/// Whether a call of `op` on `%x` keeps a rewrite from joining a read of `%x` before it with one after it.
bool separatesReads(const Framework& row, std::string_view op, std::string_view declaration = "",
                    std::string_view arguments = "%x") {
  const std::string statements = cat("%early: f32[4] = ", row.unary, "(%x)\n",       //
                                     "%e: f32[4] = ", op, '(', arguments, ")\n",     //
                                     "%y: f32[4] = ", row.binary, "(%early, %x)\n",  //
                                     "return (%y, %e)");
  const std::string rule = cat(declaration, "\ngraph(%a):\n return (", row.binary, '(', row.unary, "(%a), %a))\n",
                               "replace:\n return (", row.binary, "(%a, %a))");
  return callCount(*rewrittenIn(row, statements, rule), row.unary) == 1;
}

/// Whether a call of `op` keeps a rewrite from moving a draw past it.
bool separatesDraws(const Framework& row, std::string_view op, std::string_view declaration = "") {
  const std::string statements = cat("%early: f32[4] = my.noise.default(%x)\n",  //
                                     "%e: f32[4] = ", op, "(%z)\n",              //
                                     "%y: f32[4] = ", row.unary, "(%early)\n",   //
                                     "return (%y, %e)");
  const std::string rule = cat(declaration, "\nop my.noise.default(Tensor x) -> Tensor @random\n",  //
                               "graph(%a):\n return (", row.unary, "(my.noise.default(%a)))\n",     //
                               "replace:\n return (my.noise.default(%a))");
  return callCount(*rewrittenIn(row, statements, rule), row.unary) == 1;
}

template <typename Predicate>
bool anySignature(Dialect dialect, const Predicate& holds) {
  for (const std::string_view name : builtinOperatorNames(dialect)) {
    const std::vector<const Signature*> signatures = builtinSignatures(dialect, name);
    if (std::any_of(signatures.begin(), signatures.end(), holds)) return true;
  }
  return false;
}

TEST_P(Conformance, APureCallHoldsNothingBack) {
  const Framework& row = GetParam();
  EXPECT_FALSE(outlivesItsReader(row, row.unary));
  EXPECT_FALSE(separatesReads(row, row.otherUnary));
  EXPECT_FALSE(separatesDraws(row, row.otherUnary));
  const std::string declaration = cat("op ", kCustomOperator, "(Tensor x) -> Tensor");
  EXPECT_FALSE(outlivesItsReader(row, kCustomOperator, declaration));
  EXPECT_FALSE(separatesReads(row, kCustomOperator, declaration));
}

TEST_P(Conformance, AnOperatorWithoutASignatureMayDoWhatTheTraitsAllow) {
  const Framework& row = GetParam();
  const DialectTraits& traits = semanticsOf(row.dialect).traits();
  EXPECT_EQ(outlivesItsReader(row, kCustomOperator), !traits.unknownOperatorsArePure);
  EXPECT_EQ(separatesDraws(row, kCustomOperator), !traits.unknownOperatorsArePure);
  const bool mayWrite = !traits.unknownOperatorsArePure && traits.hasMutableTensors;
  EXPECT_EQ(separatesReads(row, kCustomOperator), mayWrite);
  EXPECT_EQ(separatesReads(row, kCustomOperator, "", "%x, @g"), mayWrite);
  const std::string ofOneTensor = cat("op ", kCustomOperator, "(Tensor x) -> Tensor");
  EXPECT_EQ(separatesReads(row, kCustomOperator, ofOneTensor, "%z, out=%x"), mayWrite);
}

TEST_P(Conformance, ADrawStays) {
  const Framework& row = GetParam();
  const std::string declaration = cat("op ", kCustomOperator, "(Tensor x) -> Tensor @random");
  EXPECT_TRUE(outlivesItsReader(row, kCustomOperator, declaration));
  EXPECT_FALSE(separatesReads(row, kCustomOperator, declaration));
  EXPECT_TRUE(separatesDraws(row, kCustomOperator, declaration));

  const bool anyDraws = anySignature(row.dialect, [](const Signature* signature) { return signature->random; });
  ASSERT_EQ(!row.draw.empty(), anyDraws) << "the row names a draw just if the dialect has one";
  if (anyDraws) {
    EXPECT_TRUE(outlivesItsReader(row, row.draw));
  }
}

TEST_P(Conformance, AWriteStaysAndSeparatesReads) {
  const Framework& row = GetParam();
  const std::string declaration = cat("op ", kCustomOperator, "(Tensor(a!) x) -> Tensor(a!)");
  EXPECT_TRUE(outlivesItsReader(row, kCustomOperator, declaration));
  EXPECT_TRUE(separatesReads(row, kCustomOperator, declaration));

  const bool anyWrites = anySignature(row.dialect, [](const Signature* signature) {
    const std::vector<Parameter>& parameters = signature->parameters;
    return signature->mayAlias || std::any_of(parameters.begin(), parameters.end(), std::mem_fn(&Parameter::written));
  });
  EXPECT_TRUE(!anyWrites || semanticsOf(row.dialect).traits().hasMutableTensors) << "the traits deny a write";
  ASSERT_EQ(!row.write.empty(), anyWrites) << "the row names a write just if the dialect has one";
  if (anyWrites) {
    EXPECT_TRUE(outlivesItsReader(row, row.write));
    EXPECT_TRUE(separatesReads(row, row.write));
  }
}

TEST_P(Conformance, AWriteCountsHoweverItIsDeclared) {
  const auto writes = [](std::string_view signature, std::string_view arguments) {
    return separatesReads(GetParam(), kCustomOperator, cat("op ", kCustomOperator, signature), arguments);
  };
  EXPECT_TRUE(writes("(Tensor(a!) x, Graph g) -> Tensor(a!)", "%x, @g"));
  EXPECT_TRUE(writes("(Tensor(a!)... xs) -> Tensor", "%z, %x"));
  EXPECT_TRUE(writes("(Tensor(a) z, Tensor(b!) x) -> Tensor(a) @view", "%z, %x"));
  EXPECT_FALSE(writes("(Tensor x, Graph g) -> Tensor", "%x, @g"));
}

TEST_P(Conformance, APointwiseCallHasTheShapeOfItsOperands) {
  const Framework& row = GetParam();
  const std::string statements = cat("%wide: f32[3, 4] = my.widen.default(%z)\n",      //
                                     "%y: f32[3, 4] = ", row.binary, "(%x, %wide)\n",  //
                                     "return (%y)");
  const std::string rule = cat("op ", kCustomOperator, "(Tensor x) -> Tensor @pointwise\n",  //
                               "graph(%a, %b):\n return (", row.binary, "(%a, %b))\n",       //
                               "where rank(%a) == 1\nreplace:\n return (", kCustomOperator, "(%a))");
  EXPECT_EQ(callCount(*rewrittenIn(row, statements, rule), kCustomOperator), 0);
}

}  // namespace
}  // namespace graphmatch::conformance
