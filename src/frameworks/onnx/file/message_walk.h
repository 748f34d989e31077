#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "frameworks/onnx/file/wire.h"

namespace graphmatch::onnx {

/// The kinds of message that can hold a tensor, directly or not.
enum class MessageKind : uint8_t { Model, Training, Function, Graph, Node, Attribute, SparseTensor, Tensor };

/// Gives a replacement for a Tensor message, or nothing to leave it as it is.
using TensorReplacer = std::function<std::optional<Rope>(std::string_view)>;

/// Offers every tensor in `message`, at any depth, to `replace`. Returns the new message if any was replaced.
std::optional<Rope> replaceTensors(MessageKind kind, std::string_view message, const TensorReplacer& replace);

/// Fails if a Model message nests too deeply or has too many nodes or fields. It builds nothing, and the recursive
/// walks over a model rely on it.
void checkSize(std::string_view model);

}  // namespace graphmatch::onnx
