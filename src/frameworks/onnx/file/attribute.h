#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace graphmatch::onnx {

/// The kinds of attribute that become Terms, by ONNX's numbers. All others are Opaque: their term is the whole message.
enum class AttributeKind : uint8_t {
  Opaque,
  Float,
  Int,
  String,
  Tensor,
  Graph,
  Floats,
  Ints,
  Strings,
  Tensors,
  Graphs
};

inline constexpr int kAttributeListOffset = 5;

inline bool isList(AttributeKind kind) { return kind >= AttributeKind::Floats; }

/// The kind of a list's items; any other kind itself.
inline AttributeKind itemOf(AttributeKind kind) {
  return isList(kind) ? static_cast<AttributeKind>(static_cast<int>(kind) - kAttributeListOffset) : kind;
}

inline AttributeKind listOf(AttributeKind item) {
  return static_cast<AttributeKind>(static_cast<int>(item) + kAttributeListOffset);
}

/// The field that holds the value of a kind.
int valueFieldOf(AttributeKind kind);

/// The name and the kind of an Attribute message. Its value is not parsed.
struct AttributeView {
  explicit AttributeView(std::string_view bytes);

  /// The messages of its tensors or graphs.
  std::vector<std::string_view> parts() const;

  std::string_view message;
  std::string_view name;
  std::string_view reference;                  ///< The attribute of the enclosing function that it stands for, if any.
  AttributeKind kind = AttributeKind::Opaque;  ///< Also Opaque for a reference.
};

}  // namespace graphmatch::onnx
