#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "frameworks/onnx/file/message_walk.h"
#include "frameworks/onnx/file/source_file.h"
#include "frameworks/onnx/file/wire.h"

namespace graphmatch::onnx {

/// An order to gather the external tensors, and the large new ones, in one data file.
struct Repacking {
  std::string location;
  bool alsoInline = false;  ///< Large tensors that the source holds inline go there too.
};

/// Encodes tensors, and decides where their data goes. Whatever may hold a tensor is copied through it.
class TensorWriter {
 public:
  TensorWriter(const SourceFile& file, bool reencode, std::optional<Repacking> repacking)
      : file_(file), reencode_(reencode), repacking_(std::move(repacking)) {}

  /// A message of the source, changed only where a tensor in it moves.
  Rope copy(MessageKind kind, std::string_view message);

  /// A Tensor message. Without a `name`, the tensor keeps the one that it was read with.
  Rope encode(const Tensor& tensor, std::optional<std::string_view> name = std::nullopt);

  /// Adds `tensor` to a Graph message as an initializer, a sparse one if it was read as such.
  void addInitializer(Rope& graph, const Tensor& tensor, std::string_view name);

  /// The message that `tensor` was read from, if it is still the same; otherwise null.
  const SourceTensor* sourceOf(const Tensor& tensor) const;

  /// The ranges of the source's data files that the messages so far refer to.
  const std::set<DataRange>& keptRanges() const { return keptRanges_; }

  /// The content of the repacked data file, and whether any tensor refers to it.
  const Rope& data() const { return data_; }
  bool movedAny() const { return movedAny_; }

 private:
  std::optional<Rope> relocate(std::string_view message);
  Rope assemble(const Tensor& tensor, std::string_view name, std::string_view source);
  bool moves(const Tensor& tensor, std::string_view source) const;
  uint64_t placeInDataFile(const std::shared_ptr<const Storage>& storage, std::string_view source);
  void addExternalReference(Rope& message, const std::shared_ptr<const Storage>& storage, std::string_view source);

  const SourceFile& file_;
  bool reencode_;
  std::optional<Repacking> repacking_;
  std::set<DataRange> keptRanges_;
  std::map<DataRange, uint64_t> newOffsets_;  // Tensors that shared a range go on sharing it.
  Rope data_;
  bool movedAny_ = false;
};

}  // namespace graphmatch::onnx
