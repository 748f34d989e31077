#pragma once

#include <cstdint>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "base/string_map.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::tensorflow {

/// What the dialect needs to know of a file beyond its graph. Nodes and values go by their ids.
struct FileFacts : Envelope {
  /// An input of a function to which `tf.saved_model.load` passes a variable.
  struct BoundInput {
    uint32_t input;
    uint32_t variable;
  };

  absl::flat_hash_set<uint32_t> fedValues;       ///< Those that are no inputs, and that a caller or the loader passes.
  absl::flat_hash_set<uint32_t> restoringNodes;  ///< What the restore op runs, which tells the keys of the variables.
  std::vector<BoundInput> boundInputs;
  ViewSet nodeNames;  ///< Of the main graph.
  ViewSet functions;  ///< The names of those that are graphs of the model.
};

inline bool mayBeFed(const Value& value) {
  const auto* facts = value.producer()->graph().model().envelope<FileFacts>();
  return facts && facts->fedValues.contains(value.id());
}

}  // namespace graphmatch::tensorflow
