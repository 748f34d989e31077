#include "frameworks/tflite/dialect/new_calls.h"

#include <algorithm>

#include "base/failure.h"
#include "base/word_list.h"
#include "frameworks/tflite/dialect/schema.h"

namespace graphmatch::tflite {
namespace {

void setOption(Node& draft, std::string_view name, int64_t number) {
  std::vector<Argument> arguments(draft.arguments().begin(), draft.arguments().end());
  std::erase_if(arguments, [&](const Argument& argument) { return argument.name == name; });
  arguments.push_back(Argument::keyword(name, Term::integer(number)));
  draft.graph().setArguments(&draft, arguments);
}

/// 0 if that is unknown.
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

bool hasBias(const Node& call, Operators& operators) {
  const Term* bias = operators.argumentOf(call, "bias");
  return bias && bias->asValue();
}

bool isNarrowInteger(DType dtype) { return isInteger(dtype) && bitsOf(dtype) <= 16; }

/// The values of `call` that must be quantised if one of them is.
std::vector<const Value*> numbersOf(const Node& call, Operators& operators) {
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

void checkNewCall(const Node& call, Operators& operators) {
  const std::optional<int64_t> code = codeOfBuiltin(call.op());
  if (!code) return;
  checkEnumerators(call, fieldsOf(optionsOfBuiltin(*code)));
  checkActivation(call);
  if (isAmong(call.op(), "CONV_2D DEPTHWISE_CONV_2D") && !hasBias(call, operators))
    fail("the interpreter needs its bias, which may be zeros");
}

absl::Status checkQuantisationsAreStated(const Substitution& substitution, Operators& operators) {
  const auto isQuantised = [](const Value* value) { return value->type().quantisation != nullptr; };
  for (const Node* draft : substitution.drafts) {
    const std::vector<const Value*> values = numbersOf(*draft, operators);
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
