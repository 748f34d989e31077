#include "base/huge_pages.h"

#include <sys/mman.h>

#include <algorithm>

namespace graphmatch {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

class HugePageMemory final : public std::pmr::memory_resource {
  static size_t alignmentFor(size_t size, size_t least) {
    return size < kHugePage ? least : std::max(least, kHugePage);
  }

  void* do_allocate(size_t size, size_t alignment) override {
    void* block = std::pmr::new_delete_resource()->allocate(size, alignmentFor(size, alignment));
#ifdef MADV_HUGEPAGE
    if (size >= kHugePage) ::madvise(block, size / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
    return block;
  }

  void do_deallocate(void* block, size_t size, size_t alignment) override {
    std::pmr::new_delete_resource()->deallocate(block, size, alignmentFor(size, alignment));
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

}  // namespace

std::pmr::memory_resource* hugePageMemory() {
  static auto* const memory = new HugePageMemory;  // Never destroyed, since a model may be a static too.
  return memory;
}

}  // namespace graphmatch
