#include "dialect/signature.h"

#include "base/text.h"
#include "dialect/parameter_summary.h"
#include "support/testing.h"

namespace graphmatch {
namespace {

std::string signatureFault(std::string_view text) {
  size_t offset = 0;
  const std::string message = errorOf(parseSignature(text, &offset));
  return cat(offset, ": ", message);
}

TEST(SignatureParser, ReadsTypesAndTheirMarks) {
  const Signature signature =
      must(parseSignature("acme::f.x(Tensor(a!) self, Tensor?[] at, SymInt[2]? pad=1, *, ScalarType dtype=float32) -> "
                          "(Tensor(a!) y, int[])"));
  EXPECT_EQ(signature.op, "acme.f.x");
  EXPECT_EQ(parameterSummary(signature), "self at pad=[1, 1] dtype=f32");
  const std::vector<Parameter>& parameters = signature.parameters;
  EXPECT_TRUE(parameters[0].written && parameters[0].aliasSet == 'a');
  EXPECT_TRUE(parameters[1].isList && parameters[1].optionalItems && !parameters[1].optional);
  EXPECT_TRUE(parameters[2].optional && !parameters[2].optionalItems && !parameters[2].keywordOnly);
  EXPECT_EQ(parameters[2].type, Parameter::Type::Int);
  EXPECT_TRUE(parameters[3].keywordOnly);
  ASSERT_EQ(signature.results.size(), 2);
  EXPECT_EQ(signature.results[0].aliasSet, 'a');
  EXPECT_TRUE(signature.results[1].isList);
}

TEST(SignatureParser, ReadsTerseDeclarations) {
  const Signature signature = must(parseSignature("MyOp(x, rest..., *, alpha=1, eps=1e-5, mode='a\\x41') -> Tensor"));
  EXPECT_EQ(parameterSummary(signature), R"(x rest alpha=1 eps=1e-05 mode="aA")");
  EXPECT_EQ(signature.parameters[0].type, Parameter::Type::Any);
  EXPECT_TRUE(signature.parameters[1].variadic);
  EXPECT_TRUE(must(parseSignature("f() -> () @random")).random);
}

TEST(SignatureParser, PointsAtTheFault) {
  EXPECT_EQ(signatureFault("f(Tenser x) -> Tensor"), "2: unknown type 'Tenser'; did you mean 'Tensor'?");
  EXPECT_EQ(signatureFault("f(x, x) -> Tensor"), "5: parameter 'x' is declared twice");
  EXPECT_EQ(signatureFault("f(str mode=tanh)"), "11: 'tanh' is not a default value; a string needs quotes");
  EXPECT_EQ(signatureFault("f(x) -> Tensor @pointwize"), "16: unknown tag 'pointwize'; did you mean 'pointwise'?");
  EXPECT_EQ(signatureFault("f(x"), "3: expected ',' or ')'");
  EXPECT_EQ(signatureFault("f(x=\"a\\"), "4: this string has no closing quote");
  EXPECT_EQ(signatureFault("f(int[99999] x=1)"), "6: a list size is between 0 and 64");
  EXPECT_ERROR(parseSignature("f(x=" + std::string(100'000, '[')), "nest deeper");
}

}  // namespace
}  // namespace graphmatch
