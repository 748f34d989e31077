#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "frameworks/caffe/dialect/phases.h"
#include "frameworks/caffe/file/net_text.h"
#include "frameworks/caffe/file/weights_file.h"

namespace graphmatch::caffe {

/// A weight of a layer, as it was read.
struct ReadBlob {
  uint32_t valueId = 0;
  std::optional<StoredBlob> stored;  ///< Absent if no file has its numbers.
  bool isOwn = true;                 ///< Otherwise it is shared, and its numbers are stored with another layer.

  /// Whether `value` still is this weight, or has the same numbers by sharing its storage.
  bool isHeldBy(const Value& value) const {
    const Tensor* tensor = value.stored().tensor;
    if (!stored) return value.id() == valueId && !(tensor && tensor->storage);
    return tensor && Term::tensor(*tensor) == Term::tensor(stored->tensor);
  }
};

/// What became of a layer of the text.
struct ReadLayer {
  enum class Kind : uint8_t {
    Call,      ///< A node, or the weight of a `Parameter` layer.
    Input,     ///< Inputs of the graph.
    Helper,    ///< Nothing: see `kHelperPrefix`.
    Filtered,  ///< Nothing, since it is of another phase or stage.
  };

  const Layer* text = nullptr;
  Kind kind = Kind::Filtered;
  Selection selection;  ///< Without what makes it part of a merged operator.
  bool isStandIn = false;
  std::vector<ReadBlob> blobs;
  std::vector<std::string> sharedNames;  ///< Those of its `param`s.
  bool hasBlobsInText = false;
  bool hasEntry = false;     ///< Whether the .caffemodel has it.
  std::vector<size_t> pins;  ///< Of a filtered layer: the positions, among the pinned values, of those that it reads.
};

/// The name and the type of an input or an output.
using Port = std::pair<std::string, Type>;

/// The envelope of a Caffe model. The `source` of a node or a weight, and the `metadata` of an origin, are the text
/// between the braces of its layer.
struct SourceFile : Phases {
  Bytes raw;
  NetText net;
  std::optional<WeightsFile> weights;
  std::filesystem::path textPath;
  std::filesystem::path weightsPath;

  std::vector<ReadLayer> layers;  ///< One for each of `net.layers`.
  absl::flat_hash_map<const char*, size_t> layerPositions;
  std::vector<Port> inputs;
  bool borrowsInputs = false;  ///< Whether only a data layer of another phase declares one of them.
  std::vector<std::string> outputs;
  size_t pinCount = 0;

  /// The layer that has this text, or null.
  const ReadLayer* layerOf(std::string_view source) const {
    const auto found = layerPositions.find(source.data());
    return found == layerPositions.end() ? nullptr : &layers[found->second];
  }
};

/// The inputs that a caller passes, and the names of the outputs that are not just pinned.
std::vector<Port> inputPortsOf(const Graph& graph);
std::vector<std::string> outputNamesOf(const Graph& graph);

}  // namespace graphmatch::caffe
