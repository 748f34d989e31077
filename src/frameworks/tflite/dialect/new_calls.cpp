#include "frameworks/tflite/dialect/new_calls.h"

#include <algorithm>

#include "base/failure.h"
#include "base/word_list.h"
#include "frameworks/tflite/dialect/schema.h"

namespace graphmatch::tflite {
namespace {

constexpr std::string_view kCopyingOperators =
    "AVERAGE_POOL_2D BATCH_TO_SPACE_ND BROADCAST_TO CONCATENATION DEPTH_TO_SPACE DILATE DYNAMIC_UPDATE_SLICE "
    "EXPAND_DIMS FILL GATHER GATHER_ND MATRIX_SET_DIAG MAXIMUM MAX_POOL_2D MINIMUM MIRROR_PAD PACK PAD PADV2 "
    "REDUCE_MAX REDUCE_MIN RESHAPE RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR REVERSE_SEQUENCE REVERSE_V2 SELECT "
    "SELECT_V2 SLICE SPACE_TO_BATCH_ND SPACE_TO_DEPTH SPLIT SPLIT_V SQUEEZE STRIDED_SLICE TILE TOPK_V2 TRANSPOSE "
    "UNPACK";

// They take floats, and some of them quantised values.
constexpr std::string_view kOperatorsOnReals =
    "ATAN2 AVERAGE_POOL_2D BATCH_MATMUL CEIL CONV_2D CONV_3D COS DEPTHWISE_CONV_2D ELU EXP FLOOR FULLY_CONNECTED GELU "
    "HARD_SWISH L2_NORMALIZATION L2_POOL_2D LEAKY_RELU LOCAL_RESPONSE_NORMALIZATION LOG LOGISTIC LOG_SOFTMAX "
    "MAX_POOL_2D PRELU RELU RELU6 RELU_0_TO_1 RELU_N1_TO_1 ROUND RSQRT SIN SOFTMAX SQRT TANH";

void setOption(Node& draft, std::string_view name, int64_t number) {
  std::vector<Argument> arguments(draft.arguments().begin(), draft.arguments().end());
  std::erase_if(arguments, [&](const Argument& argument) { return argument.name == name; });
  arguments.push_back(Argument::keyword(name, Term::integer(number)));
  draft.graph().setArguments(&draft, arguments);
}

/// The last size of `image`, or 0 if that is unknown.
int64_t channelsOf(const Value& image) {
  const std::optional<Shape>& shape = image.type().shape;
  return shape && !shape->empty() && shape->back().isStatic() ? shape->back().size() : 0;
}

void checkEnumerators(const Node& call, Fields options) {
  for (const Field& field : options) {
    const Term* given = call.argument(field.name);
    if (!given || field.type.empty() || field.type == "TensorType") continue;
    if (numberOfMember(field.type, given->text())) continue;
    fail(field.name, " is one of ", join(membersOf(field.type), ", "), ", not ", quote(given->text()));
  }
}

/// Kernels that have a fused activation only clamp. They ignore any other.
void checkActivation(const Node& call) {
  const Term* activation = call.argument("fused_activation_function");
  const bool isRecurrent = call.op().ends_with("LSTM") || call.op().ends_with("RNN") || call.op() == "SVDF";
  if (!activation || activation->text() == "NONE" || isRecurrent) return;
  if (isAmong(call.op(), "CONCATENATION L2_NORMALIZATION") || !isAmong(activation->text(), "RELU RELU6 RELU_N1_TO_1"))
    fail("the interpreter does not apply ", activation->text(), " there");
}

void checkTakesDtype(const Node& call) {
  const DType dtype = call.operands().empty() ? DType::Unknown : call.operands()[0]->type().dtype;
  const bool isWhole = dtype == DType::Bool || (isInteger(dtype) && bitsOf(dtype) > 16);
  if (isWhole && isAmong(call.op(), kOperatorsOnReals)) fail("the interpreter has no kernel of it for ", nameOf(dtype));
}

void checkCopiesAlike(const Node& call) {
  const Value* first = nullptr;
  for (const Value* operand : call.operands()) {
    if (!operand->type().quantisation) continue;
    if (!first) first = operand;
    if (operand->type().isQuantisedLike(first->type())) continue;
    fail("it does not rescale, so ", quote(first->name()), " and ", quote(operand->name()), " must be quantised alike");
  }
}

bool hasBias(const Node& call, Operators& operators) {
  const Term* bias = operators.argumentOf(call, "bias");
  return bias && bias->asValue();
}

bool isNarrowInteger(DType dtype) { return isInteger(dtype) && bitsOf(dtype) <= 16; }

/// The values of `call` that must be quantised if one of them is.
std::vector<const Value*> quantisableValuesOf(const Node& call, Operators& operators) {
  std::vector<const Value*> values;
  if (!operators.signatureOf(call) || !codeOfBuiltin(call.op()) || call.hasSubgraphs()) return values;
  if (isAmong(call.op(), "CAST BITCAST GATHER GATHER_ND TOPK_V2")) return values;
  const Term* bias = operators.argumentOf(call, "bias");
  for (const std::span<Value* const> side : {call.operands(), call.results()}) {
    for (const Value* value : side) {
      const bool isBias = bias && bias->asValue() == value && isInteger(value->type().dtype);
      if (isBias || isNarrowInteger(value->type().dtype)) values.push_back(value);
    }
  }
  return values;
}

}  // namespace

void fillInCounts(Node& draft) {
  const std::string_view op = draft.op();
  if (op == "PACK") setOption(draft, "values_count", std::ssize(draft.operands()));
  if (op == "UNPACK") setOption(draft, "num", std::ssize(draft.results()));
  if (op == "SPLIT" || op == "SPLIT_V") setOption(draft, "num_splits", std::ssize(draft.results()));
  if (op == "DEPTHWISE_CONV_2D" && draft.operands().size() > 1 && channelsOf(*draft.operands()[0]) > 0)
    setOption(draft, "depth_multiplier", channelsOf(*draft.operands()[1]) / channelsOf(*draft.operands()[0]));
}

bool copiesIntegers(const Node& call) {
  const bool isOnBytes = !call.operands().empty() && call.operands()[0]->type().dtype == DType::U8;
  return isAmong(call.op(), kCopyingOperators) && !(isOnBytes && call.op() == "CONCATENATION");
}

void checkNewCall(const Node& call, Operators& operators) {
  if (call.body()) return;
  const std::optional<int64_t> code = codeOfBuiltin(call.op());
  if (!code && !operators.signatureOf(call) && operators.isMerged(call.op()))
    fail("the new call would lack the composite's body; declare it with `op` if you implement it yourself");
  if (!code) return;
  checkTakesDtype(call);
  if (copiesIntegers(call)) checkCopiesAlike(call);
  checkEnumerators(call, fieldsOf(optionsOfBuiltin(*code)));
  checkActivation(call);
  if (isAmong(call.op(), "CONV_2D DEPTHWISE_CONV_2D") && !hasBias(call, operators))
    fail("the interpreter needs its bias, which may be zeros");
}

absl::Status checkQuantisationsAreStated(const Substitution& substitution, Operators& operators) {
  const auto isQuantised = [](const Value* value) { return value->type().quantisation != nullptr; };
  for (const Node* draft : substitution.drafts) {
    const std::vector<const Value*> values = quantisableValuesOf(*draft, operators);
    const bool alwaysQuantises =
        isAmong(draft->op(), "QUANTIZE DEQUANTIZE CONV_2D DEPTHWISE_CONV_2D FULLY_CONNECTED TRANSPOSE_CONV");
    if (!alwaysQuantises && std::none_of(values.begin(), values.end(), isQuantised)) continue;
    const auto plain = std::find_if_not(values.begin(), values.end(), isQuantised);
    if (plain == values.end()) continue;
    return invalid(draft->op(), " needs the quantisation of ", quote((*plain)->name()),
                   "; give it a line of its own and state that, as in %t: ", (*plain)->type().toString(),
                   "{scale=0.5, zero_point=0} = ...");
  }
  return absl::OkStatus();
}

Value* draftSizeCalls(std::span<const SizeSource> sizes, bool isScalar, CallBuilder& build) {
  const auto pick = [&](Value* holder, const Term& axes) {
    Value* shape = build("SHAPE", {Argument::positional(holder)});
    return build("GATHER", {Argument::positional(shape), Argument::positional(axes)});
  };
  if (isScalar) return pick(sizes[0].holder, Term::integer(sizes[0].axisOrNumber));
  std::vector<Argument> parts;
  for (const auto& [holder, axisOrNumber] : sizes) {
    const Term number = Term::integer(axisOrNumber);
    parts.push_back(Argument::positional(holder ? Term::value(pick(holder, number)) : number));
  }
  return build.build("PACK", parts);
}

}  // namespace graphmatch::tflite
