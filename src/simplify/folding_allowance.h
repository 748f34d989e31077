#pragma once

#include <cstdint>

#include "graphmatch/ir/model.h"

namespace graphmatch {

/// How many bytes the folds of one run may compute together. A model keeps each result in memory even after a later
/// fold has replaced it, so a limit for each fold alone would let a small file take any amount.
class FoldingAllowance {
 public:
  /// It grows with the constants that `model` holds.
  explicit FoldingAllowance(const Model& model);

  /// Throws Failure if it is used up.
  void checkSomeIsLeft() const;

  /// Counts a result of a fold, unless it is only computed as the model is written.
  void spendOn(const Tensor& result);

 private:
  uint64_t mostBytes_;
  uint64_t spentBytes_ = 0;
};

}  // namespace graphmatch
