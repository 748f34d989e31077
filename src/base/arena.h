#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>

#include "base/huge_pages.h"

namespace graphmatch {

/// Bump allocation for objects that need no destructor. Addresses are stable; everything is freed together.
class Arena {
 public:
  /// Uninitialised room for `count` objects.
  template <typename T>
  T* allocate(size_t count = 1) {
    static_assert(std::is_trivially_destructible_v<T>);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer
    return count == 0 ? nullptr : static_cast<T*>(memory_.allocate(count * sizeof(T), alignof(T)));
  }

  template <typename T>
  std::span<T> copy(std::span<const T> items) {
    T* first = allocate<T>(items.size());
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  std::string_view copy(std::string_view text) { return {copy(std::span<const char>(text)).data(), text.size()}; }

  /// Frees everything at once.
  void clear() { memory_.release(); }

 private:
  std::pmr::monotonic_buffer_resource memory_{hugePageMemory()};
};

}  // namespace graphmatch
