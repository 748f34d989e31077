#pragma once

#include <string>
#include <vector>

#include "frameworks/caffe/file/source_file.h"

namespace graphmatch::caffe {

/// Makes the weights of layers as Caffe would load them: from the .caffemodel by the layer's name, else from its text,
/// and shared by the names of their `param`s. Its members throw Failure.
class BlobReader {
 public:
  /// The layers of `file` must have their kinds.
  BlobReader(SourceFile& file, Graph& graph);

  /// Adds the weights of `layer` to the graph, and notes them there. `draft` has its bottoms and its params.
  std::vector<Value*> weightsOf(ReadLayer& layer, const Node& draft);
  /// The one weight of a `Parameter` layer.
  Value* weightOfParameter(ReadLayer& layer);
  /// Warns of the layers that the .caffemodel lacks.
  void warnOfMissing() const;

 private:
  struct Shared {
    const ReadLayer* holder;
    std::optional<StoredBlob> blob;
  };

  void findStored(ReadLayer& layer, bool isFirstOfItsName);
  void noteShared(const ReadLayer& layer);
  void expectBlobs(ReadLayer& layer, size_t count) const;
  void applySharing(ReadLayer& layer, size_t index, const std::optional<Shape>& expected,
                    std::optional<Tensor>& tensor) const;
  Value* addWeight(ReadLayer& layer, size_t index, std::string_view name, const std::optional<Shape>& expected);

  SourceFile& file_;
  Graph& graph_;
  StringMap<Shared> shared_;
  std::vector<std::string_view> missing_;
};

/// `fault`, which was found in the .caffemodel, with the name of that.
absl::Status badWeightsFile(const SourceFile& file, const absl::Status& fault);

}  // namespace graphmatch::caffe
