#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <absl/status/status.h>

#include "graphmatch/ir/tensor.h"

// A host converter's network as plain data, for `Graph::fromInterpreted` and `Graph::toInterpreted`. The names are
// TNN's, so that a pass written for it ports with small edits.
// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
namespace graphmatch {

/// One setting of a layer. It becomes a keyword argument of the node, or a positional one if it has no name. The
/// settings of a convolution need names, which are those of the .tnnproto's tokens: `group`, `kernel_h`, `activation`.
struct LayerParam {
  using Content = std::variant<bool, int64_t, double, std::string, std::vector<int64_t>, std::vector<double>,
                               std::vector<std::string>>;

  std::string name;
  Content value;

  bool operator==(const LayerParam& other) const = default;
};

struct LayerInfo {
  std::string type;
  std::string name;                  ///< The key of its weights.
  std::vector<std::string> inputs;   ///< Blobs: inputs of the network, constants, or outputs of earlier layers.
  std::vector<std::string> outputs;  ///< A name that is used again means the new blob from here on.
  std::vector<LayerParam> params;

  bool operator==(const LayerInfo& other) const = default;
};

struct NetStructure {
  std::map<std::string, std::vector<int64_t>> inputs_shape_map;  ///< Every input. A negative size is unknown.
  std::map<std::string, DType> input_data_type_map;              ///< Those whose element type is known.
  std::set<std::string> outputs;
  std::vector<LayerInfo> layers;  ///< In the order in which they run.

  bool operator==(const NetStructure& other) const = default;
};

/// A layer's weights by name, such as `filter` and `bias`. Each becomes a keyword argument of the node.
using LayerResource = std::map<std::string, Tensor>;

/// Tensors share their storage with the graph, so no weight is copied in either direction.
struct NetResource {
  std::map<std::string, LayerResource> resource_map;  ///< By layer. Entries of no layer pass through untouched.
  std::map<std::string, Tensor> constant_map;         ///< Blobs that no layer computes.
};

/// What a Status that succeeded equals.
inline const absl::Status TNN_OK;

/// Common layer types, for `Graph::createNode`. Any other is given by its name.
inline constexpr std::string_view LAYER_ABS = "Abs";
inline constexpr std::string_view LAYER_ADD = "Add";
inline constexpr std::string_view LAYER_BATCH_NORM = "BatchNormCxx";
inline constexpr std::string_view LAYER_CAST = "Cast";
inline constexpr std::string_view LAYER_CLIP = "Clip";
inline constexpr std::string_view LAYER_CONCAT = "Concat";
inline constexpr std::string_view LAYER_CONVOLUTION = "Convolution";
inline constexpr std::string_view LAYER_CONVOLUTION_1D = "Convolution1D";
inline constexpr std::string_view LAYER_CONVOLUTION_3D = "Convolution3D";
inline constexpr std::string_view LAYER_DECONVOLUTION = "Deconvolution";
inline constexpr std::string_view LAYER_DIV = "Div";
inline constexpr std::string_view LAYER_ELU = "Elu";
inline constexpr std::string_view LAYER_ERF = "Erf";
inline constexpr std::string_view LAYER_EXP = "Exp";
inline constexpr std::string_view LAYER_FLATTEN = "Flatten";
inline constexpr std::string_view LAYER_GATHER = "Gather";
inline constexpr std::string_view LAYER_GELU = "GELU";
inline constexpr std::string_view LAYER_GROUP_NORM = "GroupNorm";
inline constexpr std::string_view LAYER_HARDSIGMOID = "HardSigmoid";
inline constexpr std::string_view LAYER_HARDSWISH = "HardSwish";
inline constexpr std::string_view LAYER_INNER_PRODUCT = "InnerProduct";
inline constexpr std::string_view LAYER_LAYER_NORM = "LayerNorm";
inline constexpr std::string_view LAYER_LOG = "Log";
inline constexpr std::string_view LAYER_MATMUL = "MatMul";
inline constexpr std::string_view LAYER_MAXIMUM = "Maximum";
inline constexpr std::string_view LAYER_MINIMUM = "Minimum";
inline constexpr std::string_view LAYER_NEG = "Neg";
inline constexpr std::string_view LAYER_PAD = "Pad";
inline constexpr std::string_view LAYER_PERMUTE = "Permute";
inline constexpr std::string_view LAYER_POOLING = "Pooling";
inline constexpr std::string_view LAYER_POWER = "Power";
inline constexpr std::string_view LAYER_PRELU = "PReLU";
inline constexpr std::string_view LAYER_REDUCE_MAX = "ReduceMax";
inline constexpr std::string_view LAYER_REDUCE_MEAN = "ReduceMean";
inline constexpr std::string_view LAYER_REDUCE_SUM = "ReduceSum";
inline constexpr std::string_view LAYER_RELU = "ReLU";
inline constexpr std::string_view LAYER_RELU6 = "ReLU6";
inline constexpr std::string_view LAYER_RESHAPE = "Reshape";
inline constexpr std::string_view LAYER_RSQRT = "Rsqrt";
inline constexpr std::string_view LAYER_SCALE = "Scale";
inline constexpr std::string_view LAYER_SHUFFLE_CHANNEL = "ShuffleChannel";
inline constexpr std::string_view LAYER_SIGMOID = "Sigmoid";
inline constexpr std::string_view LAYER_SOFTMAX = "Softmax";
inline constexpr std::string_view LAYER_SOFTPLUS = "Softplus";
inline constexpr std::string_view LAYER_SPLITV = "SplitV";
inline constexpr std::string_view LAYER_SQRT = "Sqrt";
inline constexpr std::string_view LAYER_SQUEEZE = "Squeeze";
inline constexpr std::string_view LAYER_STRIDED_SLICE = "StridedSlice";
inline constexpr std::string_view LAYER_SUB = "Sub";
inline constexpr std::string_view LAYER_TANH = "Tanh";
inline constexpr std::string_view LAYER_UNSQUEEZE = "Unsqueeze";
inline constexpr std::string_view LAYER_UPSAMPLE = "Upsample";

}  // namespace graphmatch
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
