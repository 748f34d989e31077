#pragma once

#include <memory>
#include <string_view>

#include <absl/status/status.h>

#include "codecs/protowire/rope.h"
#include "codecs/protowire/wire.h"
#include "graphmatch/ir/tensor.h"

// Protobuf's wire format, as the reader and the writer use it.
namespace graphmatch::onnx {

using protowire::Field;
using protowire::Fields;
using protowire::findField;
using protowire::integerField;
using protowire::messageField;
using protowire::repeatedField;
using protowire::Rope;
using protowire::share;
using protowire::textField;
using protowire::WireType;

/// The FaultWording of this format.
absl::Status corruptModel(std::string_view fault);

/// All of `storage`, as a piece of a rope.
Rope::Deferred deferredBytes(std::shared_ptr<const Storage> storage);

}  // namespace graphmatch::onnx
