#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "base/string_map.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::tnn {

struct LayerSpec {
  std::string_view type;
  std::string_view name;
  std::span<const std::string_view> inputs;
  std::span<const std::string_view> outputs;
  std::span<const Argument> params;
  const Scope* scope = nullptr;
  std::string_view source;
};

/// Fills an empty graph with layers that are joined by the names of blobs.
class NetBuilder {
 public:
  explicit NetBuilder(Graph& graph) : graph_(graph) {}

  absl::StatusOr<const Value*> addInput(std::string_view name, DType dtype, std::span<const int64_t> sizes);

  /// `tensor` is null for a constant whose content is in another file.
  absl::Status addConstant(std::string_view name, const Tensor* tensor);

  /// An input that is not yet known is taken for a constant without content.
  absl::Status addLayer(const LayerSpec& layer);

  absl::Status addOutput(std::string_view name);

  /// Sets the outputs, and returns the ids of the layers in order.
  std::vector<uint32_t> finish();

  /// Leaves the graph empty again.
  void abandon();

 private:
  absl::Status admitInput(std::string_view name);

  Graph& graph_;
  size_t inputCount_ = 0;
  ViewMap<Value*> blobs_;
  std::vector<Value*> outputs_;
};

}  // namespace graphmatch::tnn
