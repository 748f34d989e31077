#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "program.h"

namespace {

/// A short run spends a sixth of its time on a fault for each new page of the heap. So the heap is grown once, and asks
/// for huge pages. What is never touched costs nothing.
void startHeapWithHugePages() {
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
  constexpr int kFirstGrowth = 256 << 20;
  constexpr int kLaterGrowth = 2 << 20;
  constexpr int kLargestFromHeap = 32 << 20;
  constexpr size_t kMoreThanIsFree = size_t{1} << 20;
  ::mallopt(M_MMAP_THRESHOLD, kLargestFromHeap);
  ::mallopt(M_TRIM_THRESHOLD, 2 * kFirstGrowth);
  ::mallopt(M_TOP_PAD, kFirstGrowth);
  char* const oldEnd = static_cast<char*>(::sbrk(0));
  void* const volatile block = std::malloc(kMoreThanIsFree);
  std::free(block);
  ::madvise(oldEnd, static_cast<size_t>(static_cast<char*>(::sbrk(0)) - oldEnd), MADV_HUGEPAGE);
  ::mallopt(M_TOP_PAD, kLaterGrowth);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  startHeapWithHugePages();
  return gm::runProgram(argc, argv);
}
