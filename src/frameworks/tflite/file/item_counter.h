#pragma once

#include <algorithm>
#include <cstdint>

#include "base/failure.h"
#include "graphmatch/base/limits.h"

namespace graphmatch::tflite {

/// Counts the items of a file, and throws Failure past `limits::kTfliteItems`. A small file has a lower limit: it can
/// only hold many items by sharing tables or subgraphs, and each copy takes memory of its own once it is read.
class ItemCounter {
 public:
  explicit ItemCounter(uint64_t fileSize)
      : limit_(std::min(limits::kTfliteItems, kItemsOfAnyFile + kItemsPerByte * fileSize)) {}

  uint64_t count() const { return count_; }

  void add(uint64_t items) {
    count_ += items;
    if (count_ <= limit_) return;
    const bool isForSize = limit_ < limits::kTfliteItems;
    failWith(
        overLimit("the model has more than ", limit_, " items", isForSize ? ", the limit for a file of its size" : ""));
  }

 private:
  static constexpr uint64_t kItemsOfAnyFile = 1'000'000;
  static constexpr uint64_t kItemsPerByte = 4;

  uint64_t limit_;
  uint64_t count_ = 0;
};

}  // namespace graphmatch::tflite
