#include "frameworks/onnx/dialect/types.h"

#include "frameworks/onnx/dialect/dtype.h"
#include "support/testing.h"

namespace graphmatch::onnx {
namespace {

class OnnxTypes : public testing::Test {
 protected:
  OnnxTypes() {
    model_.info().dialect = Dialect::Onnx;
    model_.info().opsets = {{"", 18}};
  }

  Value* input(std::optional<Shape> shape) {
    return model_.graph().addInput({"x", model_.intern(Type::tensor(DType::F32, std::move(shape)))});
  }

  Value* ints(const std::vector<int64_t>& values) {
    return model_.graph().addWeight("c", must(Tensor::fromInts(DType::I64, {std::ssize(values)}, values)));
  }

  Value* call(std::string_view op, const std::vector<Value*>& operands, std::vector<Argument> arguments = {}) {
    for (Value* operand : operands) arguments.push_back(Argument::positional(operand));
    const ValueSpec result;
    return model_.graph().append({.op = op, .arguments = arguments, .results = {&result, 1}})->result();
  }

  Value* concat(const std::vector<Value*>& parts) {
    return call("Concat", parts, {Argument::keyword("axis", Term::integer(0))});
  }
  Value* sizeOf(Value* value, int64_t axis) { return call("Gather", {call("Shape", {value}), ints({axis})}); }

  std::string typeOf(const Value* value) {
    inferTypes(model_);
    return value->type().toString();
  }

  const Dim batch_ = Dim::symbolic("b");
  const Dim length_ = Dim::symbolic("n");
  Model model_;
};

TEST_F(OnnxTypes, MapsDTypeCodesBothWays) {
  for (int64_t code = 1; code <= 26; ++code) EXPECT_EQ(codeOfDtype(dtypeOfCode(code)), code);
  EXPECT_EQ(dtypeOfCode(16), DType::BF16);
  EXPECT_EQ(dtypeOfCode(-1), DType::Unknown);
  EXPECT_EQ(codeOfDtype(DType::C32), 0);
}

TEST_F(OnnxTypes, InfersOneNodeFromItsOperands) {
  const Value* fused =
      call("com.microsoft.FusedConv", {input(Shape{batch_, 3, length_, 8}), input(Shape{16, 3, 3, 3})});
  EXPECT_EQ(inferResults(*fused->producer())[0].toString(), R"(f32["b", 16, "n - 2", 6])");
}

TEST_F(OnnxTypes, FollowsSizesThroughShapeArithmetic) {
  Value* x = input(Shape{batch_, length_, 32});
  Value* heads = call("Reshape", {x, concat({sizeOf(x, 0), sizeOf(x, 1), ints({-1, 8})})});
  Value* rows = call("Reshape", {heads, concat({call("Mul", {sizeOf(x, 0), sizeOf(x, 1)}), ints({-1})})});
  EXPECT_EQ(typeOf(heads), R"(f32["b", "n", 4, 8])");
  EXPECT_EQ(typeOf(rows), R"(f32["b*n", 32])");
}

TEST_F(OnnxTypes, DoesNotEquateSizesThatMayBroadcast) {
  Value* sum = call("Add", {input(Shape{batch_, batch_}), input(Shape{length_, 5})});
  EXPECT_EQ(typeOf(sum), R"t(f32["broadcast(b, n)", 5])t");
}

TEST_F(OnnxTypes, KnowsThatASliceMayBeCutShort) {
  Value* x = input(Shape{length_});
  Value* positions = call("Slice", {input(Shape{512}), ints({0}), sizeOf(x, 0)});
  EXPECT_EQ(typeOf(positions), R"t(f32["min(n, 512)"])t");
  EXPECT_EQ(typeOf(call("Add", {positions, x})), R"(f32["n"])");
}

TEST_F(OnnxTypes, NamesUnknownSizesApartFromTheFilesSymbols) {
  Value* x = input(Shape{Dim(), Dim::symbolic("d")});
  EXPECT_EQ(typeOf(call("Relu", {x})), R"(f32["d_1", "d"])");
  EXPECT_EQ(typeOf(x), R"(f32[?, "d"])");
}

TEST_F(OnnxTypes, NeverInfersOverAStatedType) {
  const CapturedLog log;
  for (const Type& stated : {Type::tensor(DType::F16, Shape{2}), Type::tensor(DType::F32, Shape{3}),
                             Type::tensor(DType::F32, Shape{2, 1})}) {
    Value* result = call("Relu", {input(Shape{2})});
    model_.graph().setType(result, stated);
    EXPECT_EQ(typeOf(call("Neg", {result})), stated.toString());
    EXPECT_EQ(result->type(), stated);
  }
  EXPECT_THAT(log.text(), testing::HasSubstr("is f16[2], but its operands make it f32[2]"));
}

TEST_F(OnnxTypes, GuessesNothingOfAnOperatorThatTheOpsetLacks) {
  model_.info().opsets[""] = 13;
  Value* x = input(Shape{2, 2, 4});
  Value* half = call("Cast", {x}, {Argument::keyword("to", Term::dtype(DType::F16))});
  EXPECT_EQ(typeOf(call("Attention", {x, x, x})), "?");
  EXPECT_EQ(typeOf(call("Trilu", {x})), "?");
  EXPECT_EQ(typeOf(call("LayerNormalization", {half, x})), "?[2, 2, 4]");
  EXPECT_EQ(typeOf(call("LayerNormalization", {x, x})), "f32[2, 2, 4]");
}

TEST_F(OnnxTypes, GivesPartialResults) {
  EXPECT_EQ(typeOf(call("Less", {input(std::nullopt), input(Shape{2})})), "bool[*]");
  EXPECT_EQ(typeOf(call("Reshape", {input(std::nullopt), ints({2, 3})})), "f32[2, 3]");
  EXPECT_EQ(typeOf(call("acme.Mystery", {input(Shape{2})})), "?");
}

TEST_F(OnnxTypes, StatesNoSizeForMalformedNodes) {
  const auto inferred = [](const Value* value) { return inferResults(*value->producer())[0].toString(); };
  EXPECT_EQ(inferred(call("Squeeze", {input(Shape{1}), ints({INT64_MIN})})), "f32[*]");
  EXPECT_EQ(inferred(call("Tile", {input(Shape{4}), ints({INT64_MAX})})), "f32[?]");
  EXPECT_EQ(inferred(call("Slice", {input(Shape{4}), ints({0}), ints({4}), ints({0}), ints({0})})), "f32[?]");
  EXPECT_EQ(inferred(call("Conv", {})), "?");
  const Argument number = Argument::positional(Term::integer(1));
  EXPECT_EQ(inferred(call("SequenceInsert", {}, {number, number})), "?");
}

}  // namespace
}  // namespace graphmatch::onnx
