#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "graphmatch/ir/tensor.h"

namespace graphmatch {

/// Compares the tensors of two models, each pair once.
class ContentComparer {
 public:
  /// How `second` differs, as a clause; empty if it does not. Throws Failure if one cannot be read.
  const std::string& differenceOf(const Tensor& first, const Tensor& second);

  /// The number of pairs that passed because neither has data.
  size_t uncompared() const { return uncompared_; }

 private:
  std::string compare(const Tensor& first, const Tensor& second);

  absl::flat_hash_map<std::pair<const Tensor*, const Tensor*>, std::string> known_;
  size_t uncompared_ = 0;
};

}  // namespace graphmatch
