#pragma once

#include <string>
#include <string_view>

#include "codecs/json/writer.h"
#include "frameworks/torch/archive/envelope.h"

namespace graphmatch::pt2 {

/// Encodes types as the entries of value tables.
class TypeWriter {
 public:
  explicit TypeWriter(const Pt2Envelope& envelope);

  /// The device of the model, for tensors whose type names none.
  std::string_view deviceOf(const Type& type) const { return type.device.empty() ? device_ : type.device; }

  /// Writes the entry for a value called `name`. Fails if the type lacks something that has no default.
  void write(JsonWriter& json, const Type& type, std::string_view name, Json source = {}) const;

 private:
  void writeTensor(JsonWriter& json, const Type& type, Json source) const;
  void writeShape(JsonWriter& json, const Shape& shape) const;
  void writeScalar(JsonWriter& json, const Dim& scalar, Type::Kind kind, Json source = {}) const;

  const Pt2Envelope& envelope_;
  std::string device_ = "cpu";
};

}  // namespace graphmatch::pt2
