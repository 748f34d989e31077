#pragma once

#include <string_view>

#include "frameworks/onnx/file/wire.h"
#include "graphmatch/ir/type.h"

// ValueInfo messages, here called declarations.
namespace graphmatch::onnx {

/// The type that a declaration states.
Type declaredType(std::string_view declaration);

/// `declaration`, which may be empty, under `name`. If `type` is a tensor's, it replaces the declared one.
Rope encodeDeclaration(std::string_view name, const Type& type, std::string_view declaration);

/// Whether a value of type `actual` would break the promise `declared`.
bool contradicts(const Type& declared, const Type& actual);

}  // namespace graphmatch::onnx
