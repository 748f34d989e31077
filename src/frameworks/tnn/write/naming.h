#pragma once

#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "graphmatch/ir/graph.h"

// TNN finds weights by the names of blobs and layers, so a writer changes as few of those as it can.
namespace graphmatch::tnn {

/// Whether names have to be words of a .tnnproto.
enum class Alphabet : bool { Any, Words };

/// The name of each value's blob. Inputs and outputs have the first right to theirs. Values that shared a blob, because
/// a layer rewrote it in place, go on sharing it unless an edit made them live at the same time.
class BlobNames {
 public:
  BlobNames(const Graph& graph, Alphabet alphabet);

  std::string_view operator[](const Value* value) const;

 private:
  absl::flat_hash_map<const Value*, std::string> renamed_;
};

/// The name of each layer. A new layer is the heir of the erased one that it replaces, if that had the same type and
/// number of inputs: it takes over its name, and with that its weights.
class LayerNames {
 public:
  LayerNames(const Graph& graph, Alphabet alphabet);

  const std::string& operator[](const Node* layer) const { return layers_.at(layer).name; }

  /// `layer` itself if it was read from the file, the erased layer if it is an heir, and otherwise null.
  const Node* ancestorOf(const Node* layer) const { return layers_.at(layer).ancestor; }

 private:
  struct Entry {
    std::string name;
    const Node* ancestor = nullptr;
  };

  absl::flat_hash_map<const Node*, Entry> layers_;
};

}  // namespace graphmatch::tnn
