#pragma once

#include <cstddef>
#include <cstdint>

namespace graphmatch {

inline constexpr ptrdiff_t kCacheLine = 64;

/// Starts to bring the bytes from `begin` to `end`, counted from `base`, into the processor's cache. It is only a hint,
/// so they need not belong to one object, or exist.
inline void prefetchBytes(const void* base, ptrdiff_t begin, ptrdiff_t end) {
  const auto address = reinterpret_cast<uintptr_t>(base);
  for (ptrdiff_t offset = begin; offset < end; offset += kCacheLine) {
    __builtin_prefetch(reinterpret_cast<const void*>(address + offset));  // NOLINT(performance-no-int-to-ptr): a hint
  }
}

}  // namespace graphmatch
