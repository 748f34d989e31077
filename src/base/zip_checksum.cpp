#include <cstring>

#include <zlib.h>

#include "base/zip_format.h"

#if defined(__x86_64__)
#include <wmmintrin.h>
#endif

namespace graphmatch::zip {
namespace {

uint32_t checksumByTable(std::string_view data, uint32_t before) {
  if (data.empty()) return before;
  return static_cast<uint32_t>(::crc32_z(before, reinterpret_cast<const Bytef*>(data.data()), data.size()));
}

#if defined(__x86_64__)

// A CRC is the remainder of a polynomial, so 16 bytes may be replaced by their remainder at a later place in the
// message. Carry-less multiplication moves four such lanes along at once, several times faster than zlib's tables.
constexpr size_t kLanes = 4;
constexpr size_t kBlockSize = kLanes * sizeof(__m128i);

/// x to the power `exponent`, modulo the CRC's polynomial, with the highest power in the lowest bit.
constexpr int64_t powerOfX(size_t exponent) {
  uint32_t remainder = 0x80000000;
  while (exponent-- > 0) remainder = remainder >> 1 ^ (remainder & 1 ? 0xEDB88320 : 0);
  return int64_t{remainder} << 1;
}

/// The same for at least one block.
__attribute__((target("pclmul"))) uint32_t checksumByFolding(std::string_view data, uint32_t before) {
  constexpr int64_t kLowFactor = powerOfX(8 * kBlockSize + 32);
  constexpr int64_t kHighFactor = powerOfX(8 * kBlockSize - 32);
  const __m128i factors = _mm_set_epi64x(kHighFactor, kLowFactor);
  __m128i lanes[kLanes];
  std::memcpy(lanes, data.data(), kBlockSize);
  lanes[0] ^= _mm_cvtsi32_si128(static_cast<int>(~before));
  for (data.remove_prefix(kBlockSize); data.size() >= kBlockSize; data.remove_prefix(kBlockSize)) {
#pragma GCC unroll 4
    for (size_t i = 0; i < kLanes; ++i) {
      lanes[i] = _mm_clmulepi64_si128(lanes[i], factors, 0x00) ^ _mm_clmulepi64_si128(lanes[i], factors, 0x11) ^
                 _mm_loadu_si128(reinterpret_cast<const __m128i*>(data.data()) + i);
    }
  }
  return checksumByTable(data, checksumByTable({reinterpret_cast<const char*>(lanes), kBlockSize}, ~uint32_t{0}));
}

#endif

}  // namespace

uint32_t checksum(std::string_view data, uint32_t before) {
#if defined(__x86_64__)
  if (data.size() >= 2 * kBlockSize && __builtin_cpu_supports("pclmul")) return checksumByFolding(data, before);
#endif
  return checksumByTable(data, before);
}

}  // namespace graphmatch::zip
