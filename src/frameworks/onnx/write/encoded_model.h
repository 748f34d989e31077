#pragma once

#include <optional>

#include "frameworks/onnx/file/source_file.h"
#include "frameworks/onnx/file/wire.h"
#include "frameworks/onnx/write/tensor_writer.h"
#include "frameworks/onnx/write/write_context.h"

namespace graphmatch::onnx {

/// A Model message, with what it expects of the files beside it.
class EncodedModel {
 public:
  EncodedModel(const Model& model, const SourceFile& file, bool reencode, std::optional<Repacking> repacking = {});

  const Rope& message() const { return message_; }
  const TensorWriter& tensors() const { return context_.tensors; }

 private:
  Rope encode();
  Rope encodeFunctions();
  Rope encodeOpsets();

  WriteContext context_;
  Rope message_;
};

}  // namespace graphmatch::onnx
