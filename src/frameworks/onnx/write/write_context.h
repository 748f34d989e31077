#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_set.h>

#include "frameworks/onnx/file/source_file.h"
#include "frameworks/onnx/write/function_writer.h"
#include "frameworks/onnx/write/tensor_writer.h"

namespace graphmatch::onnx {

using Domains = std::set<std::string, std::less<>>;

/// What the parts of the writer share while they encode one model.
struct WriteContext {
  const Model& model;
  const SourceFile& file;
  bool reencode;
  int64_t irVersion;  ///< Of the output. It grows with what is written.
  TensorWriter tensors;
  MergedFunctions merged;
  Domains domains;  ///< Those that new and edited nodes use.

  /// The values whose types the next reader could not infer.
  absl::flat_hash_set<const Value*> uninferable;

  /// Whether `input` is an initializer that edits have left without a use. It is not written.
  bool isDropped(const Value& input) const {
    return input.useCount() == 0 && input.constant() && file.usedWeights.contains(input.id());
  }

  /// The parts of an operator's name: as the file had them, else split at the last dot.
  OperatorId operatorId(std::string_view op) const;

  /// Adds to `message` the imports in the field `number` of `source`, and one for each of `needed` that they lack.
  /// Those that are needed, or whose version the model has changed, get its present version.
  void addOpsets(Rope& message, int number, std::string_view source, Domains needed) const;
};

}  // namespace graphmatch::onnx
