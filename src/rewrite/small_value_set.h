#pragma once

#include <algorithm>

#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include "graphmatch/ir/node.h"

namespace graphmatch {

/// A set that allocates nothing for the few values of a usual splice, and stays quick for the many of a large one.
class SmallValueSet {
 public:
  bool contains(const Value* value) const { return std::ranges::count(few_, value) > 0 || many_.contains(value); }

  void insert(const Value* value) {
    if (few_.size() < kFew) {
      few_.push_back(value);
    } else {
      many_.insert(value);
    }
  }

 private:
  static constexpr size_t kFew = 8;

  absl::InlinedVector<const Value*, kFew> few_;
  absl::flat_hash_set<const Value*> many_;
};

}  // namespace graphmatch
