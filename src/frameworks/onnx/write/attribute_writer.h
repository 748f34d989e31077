#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "dialect/signature.h"
#include "frameworks/onnx/file/attribute.h"
#include "frameworks/onnx/write/tensor_writer.h"

namespace graphmatch::onnx {

/// Whether an argument is written as an attribute. One that is None is left out.
inline bool isAttribute(const Argument& argument) {
  return (argument.passing == Passing::Keyword || argument.passing == Passing::Named) && !argument.term.isNone();
}

/// The kind of attribute that holds `term`, if any does. For a term that was not read from a file, `parameter`, which
/// may be null, settles whether a number is an integer and what an empty list holds.
std::optional<AttributeKind> attributeKindOf(const Term& term, const Parameter* parameter);

using GraphEncoder = std::function<Rope(const Graph&)>;

/// An Attribute message, with the doc string and unknown fields of `source`, which may be empty.
Rope encodeAttribute(const Argument& argument, AttributeKind kind, std::string_view source, TensorWriter& tensors,
                     const GraphEncoder& encodeGraph);

}  // namespace graphmatch::onnx
