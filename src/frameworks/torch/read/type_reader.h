#pragma once

#include <string>

#include "base/string_map.h"
#include "codecs/json/document.h"
#include "frameworks/torch/archive/schema.h"
#include "frameworks/torch/read/unknown_features.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::pt2 {

/// Decodes the entries of value tables. A model has few distinct types, so each spelling is decoded once.
class TypeReader {
 public:
  /// Records in `expressions` how the file spells each symbolic size, by its infix text.
  TypeReader(Model& model, StringMap<std::string_view>& expressions, UnknownFeatures& unknowns)
      : model_(model), expressions_(expressions), unknowns_(unknowns) {}

  const Type* read(const ValueTable& table, Json entry);
  const Type* readTensor(Json meta) { return read(kValueTables[0], meta); }

 private:
  Type decodeTensor(Json meta);
  Dim decodeDim(Json size);
  Shape decodeShape(Json sizes);

  Model& model_;
  StringMap<std::string_view>& expressions_;
  UnknownFeatures& unknowns_;
  ViewMap<const Type*> known_[std::size(kValueTables)];
};

/// `cpu`, `cuda:0`.
std::string readDevice(Json device);

}  // namespace graphmatch::pt2
