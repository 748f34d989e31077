#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

#include <absl/container/flat_hash_map.h>

#include "graphmatch/ir/node.h"

namespace graphmatch::caffe {

/// Tells whether a layer that works in place overwrites something that is still needed. Layers are numbered in the
/// order in which they run. Note all reads first, and then go through the layers.
class SharedStorage {
 public:
  /// The number that stands for the caller, who reads the outputs after all layers.
  static constexpr size_t kAfterAll = std::numeric_limits<size_t>::max();

  void noteRead(const Value* value, size_t layer) { lastReads_[value] = std::max(lastReads_[value], layer); }

  /// `result` is a view of `operand`, or was computed in its place.
  void share(const Value* result, const Value* operand) {
    const Value* owner = ownerOf(operand);
    owners_[result] = owner;
    noteRead(owner, lastReads_[result]);
  }

  /// Whether a write by `layer` to `value` would show. One to a weight shows in the next run.
  bool isNeededAfter(const Value* value, size_t layer) {
    const Value* owner = ownerOf(value);
    return owner->isWeight() || lastReads_[owner] > layer;
  }

 private:
  const Value* ownerOf(const Value* value) const {
    const auto found = owners_.find(value);
    return found == owners_.end() ? value : found->second;
  }

  absl::flat_hash_map<const Value*, size_t> lastReads_;  // For an owner, of any value that shares its storage so far.
  absl::flat_hash_map<const Value*, const Value*> owners_;
};

}  // namespace graphmatch::caffe
