#include "codecs/zip/inflater.h"

#include <algorithm>
#include <string>

#include <zlib.h>

#include "base/status.h"
#include "graphmatch/base/limits.h"

namespace graphmatch {
namespace {

/// Adds the bytes that it reads and makes to `work`.
absl::StatusOr<Bytes> inflateFirst(const Bytes& packed, uint64_t count, uint64_t& work) {
  // Reserved pages are touched only as data really comes out, so a size that lies costs nothing.
  constexpr size_t kStep = size_t{4} << 20;
  constexpr size_t kParserSlack = 64;
  std::string content;
  content.reserve(count + kParserSlack);
  z_stream stream{};
  if (::inflateInit2(&stream, -MAX_WBITS) != Z_OK) return overLimit("cannot be inflated for lack of memory");
  int state = Z_OK;
  while (state == Z_OK && stream.total_out < count) {
    const Bytes input = packed.slice(stream.total_in, kStep);
    content.resize(std::min<uint64_t>(count, stream.total_out + kStep));
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
    stream.avail_in = static_cast<uInt>(input.size());
    stream.next_out = reinterpret_cast<Bytef*>(content.data() + stream.total_out);
    stream.avail_out = static_cast<uInt>(content.size() - stream.total_out);
    state = ::inflate(&stream, Z_NO_FLUSH);
  }
  const uint64_t produced = stream.total_out;
  work += stream.total_in + produced;
  packed.slice(0, stream.total_in).releasePages();
  ::inflateEnd(&stream);
  if (produced != count) return absl::DataLossError("does not inflate");
  return Bytes(std::move(content));
}

}  // namespace

Inflater::Inflater(uint64_t fileSize)
    : room_(limits::kInflatedBytes), mostWork_(limits::kInflationWork + limits::kInflationWorkPerByte * fileSize) {}

uint64_t Inflater::room() const {
  const std::lock_guard lock(mutex_);
  return room_;
}

absl::StatusOr<Bytes> Inflater::whole(const Bytes& packed, uint64_t size) {
  const std::lock_guard lock(mutex_);
  if (size > room_) {
    return overLimit("and the entries before it inflate to more than ", limits::kInflatedBytes >> 20, " MB");
  }
  room_ -= size;
  return inflateFirst(packed, size, work_);
}

absl::StatusOr<Bytes> Inflater::prefix(const Bytes& packed, uint64_t size, uint64_t count) {
  if (count > limits::kInflatedBytes) return overLimit("inflates to more than ", limits::kInflatedBytes >> 20, " MB");
  const std::lock_guard lock(mutex_);
  if (packed.data() == lastPacked_.data() && packed.size() == lastPacked_.size()) {
    if (count <= lastPrefix_.size()) return lastPrefix_;
    count = std::max(count, std::min<uint64_t>({2 * lastPrefix_.size(), size, limits::kInflatedBytes}));
  }
  if (work_ + count > mostWork_) {
    return overLimit("and the entries before it take more inflating than ", limits::kInflationWork >> 20, " MB and ",
                     limits::kInflationWorkPerByte, " times the file's size");
  }
  lastPacked_ = packed;
  lastPrefix_ = Bytes();
  GM_ASSIGN_OR_RETURN(lastPrefix_, inflateFirst(packed, count, work_));
  return lastPrefix_;
}

}  // namespace graphmatch
