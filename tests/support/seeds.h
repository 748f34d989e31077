#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <stdexcept>

#include "base/text.h"

namespace graphmatch {

/// How many cases a property test tries: `usual`, unless the environment variable GM_SEEDS says otherwise. It is never
/// below `fewest`, which a test needs to meet the cases that it counts.
inline uint32_t seedCount(uint32_t usual, uint32_t fewest = 1) {
  const char* wanted = std::getenv("GM_SEEDS");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (!wanted || *wanted == '\0') return usual;
  const int64_t count = parseInt(wanted).value_or(0);
  if (count < 1 || count > UINT32_MAX) throw std::runtime_error(cat("GM_SEEDS must be a positive count, not ", wanted));
  return std::max(static_cast<uint32_t>(count), fewest);
}

/// Random choices that are the same with every standard library.
class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  size_t below(size_t limit) { return engine_() % limit; }
  bool oneIn(size_t count) { return below(count) == 0; }
  /// A position among `count` that is more often near the end, so that random graphs have chains.
  size_t recent(size_t count) { return count - 1 - below(oneIn(3) ? count : std::min<size_t>(count, 2)); }

  template <typename Items>
  const auto& pick(const Items& items) {
    return items[below(items.size())];
  }

 private:
  std::mt19937 engine_;
};

}  // namespace graphmatch
