#pragma once

#include <string_view>

#include "graphmatch/ir/node.h"

// Most layers that work in place are plain dataflow, since nothing can see what they overwrite. Only a write that shows
// through another blob is an effect.
namespace graphmatch::caffe {

/// The argument that marks such a write, to the first operand.
inline constexpr std::string_view kInPlace = "in_place";

inline bool writesVisibly(const Node& layer) {
  const Term* mark = layer.argument(kInPlace);
  return mark && mark->asBool();
}

/// Whether the results of `layer` share the storage of its first operand.
inline bool givesViews(const Node& layer) {
  const std::string_view op = layer.op();
  if (layer.body() || layer.operands().size() != 1) return false;
  const bool hasOnePart = op == "Concat" || (op == "Slice" && layer.results().size() == 1);
  return hasOnePart || op == "Reshape" || op == "Flatten" || op == "Split";
}

}  // namespace graphmatch::caffe
