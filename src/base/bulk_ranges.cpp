#include "base/bulk_ranges.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <functional>

namespace graphmatch {
namespace {

constexpr size_t kSmallestRange = size_t{64} << 10;
// A process may have 65,530 areas, and each range makes two. Most must be left to the rest of the program.
constexpr size_t kMostRanges = 8'192;

std::atomic<size_t>& rangesInProcess() {
  static std::atomic<size_t> count;
  return count;
}

/// The whole pages inside `range`.
std::string_view pagesWithin(std::string_view range) {
  const auto pageSize = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  const size_t lead = pageSize - reinterpret_cast<uintptr_t>(range.data()) % pageSize;
  if (range.size() < lead) return {};
  return range.substr(lead, (range.size() - lead) / pageSize * pageSize);
}

bool liesWithin(std::string_view part, std::string_view whole) {
  const std::less_equal<const char*> notAfter;
  return notAfter(whole.data(), part.data()) && notAfter(part.data() + part.size(), whole.data() + whole.size());
}

void advise(std::string_view pages, int advice) { ::madvise(const_cast<char*>(pages.data()), pages.size(), advice); }

}  // namespace

void BulkRanges::add(const Bytes& file, std::string_view range) {
  if (range.size() < kSmallestRange) return;
  // Only the pages of a file come back after they are dropped. Any others would turn to zeros.
  if (!file.fileRange() || !liesWithin(range, file.view())) return;
  const std::string_view pages = pagesWithin(range);
  if (rangesInProcess() < kMostRanges) {
    advise(pages, MADV_SEQUENTIAL);  // Advice that differs from the neighbours' makes an area.
    file_ = file;
    ++count_;
    ++rangesInProcess();
  }
  advise(pages, MADV_DONTNEED);
}

BulkRanges::~BulkRanges() {
  if (count_ == 0) return;
  advise(pagesWithin(file_.view()), MADV_NORMAL);
  rangesInProcess() -= count_;
}

}  // namespace graphmatch
