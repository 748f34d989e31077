#pragma once

#include <cstdint>
#include <cstdlib>
#include <random>
#include <vector>

namespace graphmatch {

/// How many cases a property test tries: `usual`, unless the environment variable GM_SEEDS says otherwise.
inline uint32_t seedCount(uint32_t usual) {
  const char* wanted = std::getenv("GM_SEEDS");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  return wanted ? static_cast<uint32_t>(std::strtoul(wanted, nullptr, 10)) : usual;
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
