#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "frameworks/onnx/file/wire.h"

namespace graphmatch::onnx {

/// The messages in which a tensor can lie.
enum class Holder : uint8_t { Model, Training, Function, Graph, Node, Attribute, SparseTensor, Tensor };

/// Gives a replacement for a Tensor message, or nothing to leave it as it is.
using TensorMapper = std::function<std::optional<Rope>(std::string_view)>;

/// Offers every tensor in `message`, at any depth, to `map`. Returns the new message if any was replaced.
std::optional<Rope> mapTensors(Holder holder, std::string_view message, const TensorMapper& map);

/// Fails if a Model message nests too deeply or has too many nodes or fields. It builds nothing, and the recursive
/// walks over a model rely on it.
void checkSize(std::string_view model);

}  // namespace graphmatch::onnx
