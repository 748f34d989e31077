#include "frameworks/tflite/write/versions.h"

#include <algorithm>

#include "base/word_list.h"

namespace graphmatch::tflite {
namespace {

/// The versions that brought 8-bit and 16-bit integers.
struct IntegerVersions {
  std::string_view operators;
  int64_t forI8;
  int64_t forI16;
};

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr IntegerVersions kIntegerVersions[] = {
    {"CONV_2D", 3, 4},
    {"DEPTHWISE_CONV_2D", 3, 5},
    {"FULLY_CONNECTED", 4, 7},
    {"ABS ADD AVERAGE_POOL_2D BATCH_MATMUL CONCATENATION DEQUANTIZE GREATER_EQUAL LESS LOGISTIC MAX_POOL_2D MEAN "
     "MIRROR_PAD PACK PAD PADV2 REDUCE_MAX REDUCE_MIN RELU RELU6 RSQRT SOFTMAX TANH TOPK_V2",
     2, 3},
    {"BATCH_TO_SPACE_ND GATHER MAXIMUM MINIMUM MUL RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR SLICE SPACE_TO_BATCH_ND "
     "SPLIT UNPACK",
     2, 4},
    {"SUB TRANSPOSE", 2, 5},
    {"ARG_MAX ARG_MIN DEPTH_TO_SPACE EQUAL EXP GELU GREATER L2_NORMALIZATION LESS_EQUAL LOG LOG_SOFTMAX NOT_EQUAL "
     "REDUCE_PROD SPACE_TO_DEPTH SPLIT_V SQUARED_DIFFERENCE STRIDED_SLICE SUM TRANSPOSE_CONV",
     2, 2},
    {"LEAKY_RELU", 1, 2},
    {"BROADCAST_TO REVERSE_V2 TILE", 3, 3},
};

/// The version that brought an option, or an optional operand, for calls that have it at other than its default.
struct OptionVersion {
  std::string_view operators;
  std::string_view options;
  int64_t version;
};

// NOLINTNEXTLINE(modernize-avoid-c-arrays): sized by its entries
constexpr OptionVersion kOptionVersions[] = {
    {"BATCH_MATMUL", "asymmetric_quantize_inputs", 4},
    {"CONV_2D", "quantized_bias_type", 8},
    {"DEPTHWISE_CONV_2D", "dilation_w_factor dilation_h_factor", 2},
    {"FAKE_QUANT", "narrow_range", 2},
    {"FULLY_CONNECTED", "keep_num_dims", 5},
    {"FULLY_CONNECTED", "asymmetric_quantize_inputs", 9},
    {"FULLY_CONNECTED", "quantized_bias_type", 11},
    {"GATHER", "batch_dims", 5},
    {"RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR", "half_pixel_centers", 3},
    {"RESIZE_NEAREST_NEIGHBOR", "align_corners", 3},
    {"STRIDED_SLICE", "ellipsis_mask new_axis_mask", 6},
    {"STRIDED_SLICE", "offset", 8},
    {"TRANSPOSE_CONV", "bias", 3},
    {"TRANSPOSE_CONV", "fused_activation_function", 4},
};

/// The versions for narrow weights.
struct FilterVersions {
  std::string_view op;
  int64_t besideFloats;
  int64_t besideFloatsPerChannel;
  int64_t forI4;
};

constexpr std::array kFilterVersions = {FilterVersions{"CONV_2D", 2, 5, 7},
                                        FilterVersions{"DEPTHWISE_CONV_2D", 4, 6, 7},
                                        FilterVersions{"FULLY_CONNECTED", 3, 12, 10}};

const Type& typeOfData(const Node& call, Operators& operators) {
  const Term* input = operators.argumentOf(call, "input");
  return (input && input->asValue() ? input->asValue() : call.operands().front())->type();
}

int64_t versionForOptions(const Node& call, const Signature& signature, Operators& operators) {
  int64_t version = 1;
  for (const OptionVersion& row : kOptionVersions) {
    if (!isAmong(call.op(), row.operators)) continue;
    for (const Parameter& parameter : signature.parameters) {
      const Term* given = isAmong(parameter.name, row.options) ? operators.argumentOf(call, parameter.name) : nullptr;
      if (given && !isDefault(parameter, *given)) version = std::max(version, row.version);
    }
  }
  return version;
}

int64_t versionForFilter(const Node& call, const Type& data) {
  for (const FilterVersions& row : kFilterVersions) {
    if (call.op() != row.op || call.operands().size() < 2) continue;
    const Type& filter = call.operands()[1]->type();
    if (filter.dtype == DType::I4) return row.forI4;
    if (filter.quantisation && isFloating(data.dtype))
      return filter.quantisation->isPerTensor() ? row.besideFloats : row.besideFloatsPerChannel;
  }
  return 1;
}

int64_t versionForForm(const Node& call, const Type& data) {
  const size_t rank = data.shape ? data.shape->size() : 0;
  if (call.op() == "BROADCAST_TO") return 2;
  if (call.op() == "DEQUANTIZE" && data.dtype == DType::F16) return 3;
  if (call.op() == "TRANSPOSE" && rank > 5) return 6;
  if (call.op() == "SLICE" && rank > 4) return 5;
  return isAmong(call.op(), "PAD PADV2 STRIDED_SLICE TRANSPOSE") && rank > 4 ? 4 : 1;
}

}  // namespace

int64_t versionOfCall(const Node& call, Operators& operators) {
  const Signature* signature = operators.signatureOf(call);
  if (!signature || call.operands().empty()) return 1;
  const Type& data = typeOfData(call, operators);
  int64_t version = std::max(
      {versionForOptions(call, *signature, operators), versionForFilter(call, data), versionForForm(call, data)});
  for (const IntegerVersions& row : kIntegerVersions) {
    if (data.dtype == DType::I8 && isAmong(call.op(), row.operators)) version = std::max(version, row.forI8);
    if (data.dtype == DType::I16 && isAmong(call.op(), row.operators)) version = std::max(version, row.forI16);
  }
  return version;
}

Release releaseWith(int64_t code, int64_t version) {
  // The last code of each of a few releases.
  constexpr std::array<std::pair<int64_t, Release>, 5> kReleases = {
      {{4, {1, 5, 0}}, {119, {1, 15, 0}}, {126, {2, 3, 0}}, {151, {2, 9, 0}}, {209, {2, 17, 0}}}};
  constexpr int64_t kDepthToSpace = 5;
  if (code == kDepthToSpace && version == 1) return {2, 1, 0};  // Its code was set aside long before.
  for (const auto& [lastCode, release] : kReleases) {
    if (code <= lastCode && version == 1) return release;
  }
  return {2, 19, 0};
}

}  // namespace graphmatch::tflite
