#pragma once

#include <string>
#include <vector>

#include "frameworks/caffe/file/source_file.h"

namespace graphmatch::caffe {

/// A weight that is stored with a layer.
struct StepBlob {
  const Value* value = nullptr;  ///< Null for a tensor that is a param.
  const Tensor* tensor = nullptr;

  bool hasData() const { return tensor && tensor->storage; }
};

/// One layer to write. Its values are those of the main graph wherever that has them.
struct Step {
  enum class Role : uint8_t {
    Plain,
    Member,   ///< Of a merged operator.
    StandIn,  ///< For the members just before it.
    Helper,   ///< See `kHelperPrefix`.
  };

  Role role = Role::Plain;
  std::string_view type;
  const Node* node = nullptr;  ///< Null for a helper, and for the `Parameter` layer that makes a blob of a weight.
  std::vector<const Value*> bottoms;
  std::vector<const Value*> tops;
  std::vector<StepBlob> blobs;
  std::vector<Argument> params;
  Selection selection;
  /// The layer that it descends from, or null; and whether it is written by changing the text of that.
  const ReadLayer* origin = nullptr;
  bool patchesOrigin = false;

  // What the later stages fill in.

  std::string name;
  std::vector<std::string> bottomNames;
  std::vector<std::string> topNames;
  /// The layer whose name and weights it has, unchanged; or null. That is `origin`, unless the numbers of its weights
  /// are missing. Its type may differ, and then it has none of that layer's text.
  const ReadLayer* kept = nullptr;

  bool patches(const ReadLayer& layer) const { return patchesOrigin && origin == &layer; }

  /// What to call it in a message.
  std::string label() const;
};

/// The layers of `graph` in order, with merged operators spelt out. `keepsInputs` tells that its inputs are those of
/// the file. It throws Failure for what no layer can hold.
std::vector<Step> stepsOf(const Graph& graph, const SourceFile& file, bool keepsInputs);

}  // namespace graphmatch::caffe
