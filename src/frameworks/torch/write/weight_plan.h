#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "frameworks/torch/write/interface.h"

namespace graphmatch::pt2 {

/// What becomes of the tables of tensors: which entries go, which are added, and the key of each weight.
class WeightPlan {
 public:
  struct Changes {
    ViewSet dropped;
    std::vector<const Value*> added;

    bool any() const { return !dropped.empty() || !added.empty(); }
  };

  WeightPlan(const Pt2Envelope& envelope, const Interface& interface);

  const Changes& changes(Table table) const { return changes_[static_cast<size_t>(table)]; }
  Table tableOf(const Value* input) const;
  std::string_view keyOf(const Value* input) const;

  /// The key of a weight that is written anew, followed by the keys that are tied to it.
  std::vector<std::string_view> allKeysOf(const Value* added) const;

 private:
  bool isInFile(const Value* input) const;
  void dropUnused(Table table, const ViewSet& used);
  void carryTiesOver(Table table);
  void reserveKey(std::string_view key);
  std::string claimKey(std::string_view wish);

  const Pt2Envelope& envelope_;
  const Interface& interface_;
  std::array<Changes, 2> changes_;
  absl::flat_hash_map<const Value*, std::string> newKeys_;
  absl::flat_hash_map<const Value*, std::vector<std::string_view>> tiedKeys_;
  StringSet keys_;
  StringSet modules_;
};

}  // namespace graphmatch::pt2
