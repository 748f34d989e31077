#pragma once

#include <span>
#include <string>

#include <absl/container/flat_hash_map.h>

#include "dialect/substitution.h"
#include "graphmatch/ir/model.h"

// A graph holds the layers of inference. The file may hold those of other phases and stages too, which share layers
// and blobs with it. Such a blob is pinned: the graph waits for it among its outputs, so that it keeps its name.
namespace graphmatch::caffe {

/// The part of a file's envelope that edits must respect.
struct Phases : Envelope {
  /// The `include` or `exclude` rules of each layer that has any, by the address of its `Origin::metadata`. Equal rules
  /// have equal text.
  absl::flat_hash_map<const char*, std::string> rules;
};

/// The rules that say in which phases and stages `layer` runs; empty if in all.
std::string_view phasesOf(const Node& layer);

/// These throw Failure if the edit would change which layers or blobs another phase has.
void checkKeepsPhases(const Substitution& substitution);
void checkSamePhases(std::span<Node* const> layers);

}  // namespace graphmatch::caffe
