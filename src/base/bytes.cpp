#include "graphmatch/base/bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/status.h"

namespace graphmatch {
namespace {

size_t pageSize() { return static_cast<size_t>(::sysconf(_SC_PAGESIZE)); }

absl::Status readFailure(const std::filesystem::path& path, int error) {
  const std::string message = cat(printable(path.string()), ": cannot read: ", std::generic_category().message(error));
  return error == ENOENT ? absl::NotFoundError(message) : absl::UnavailableError(message);
}

absl::StatusOr<Bytes> readToEnd(int descriptor, const std::filesystem::path& path) {
  constexpr size_t kChunk = size_t{1} << 16;
  std::string data;
  for (size_t used = 0;;) {
    data.resize(used + kChunk);
    const ssize_t count = ::read(descriptor, data.data() + used, kChunk);
    if (count < 0 && errno != EINTR) return readFailure(path, errno);
    used += static_cast<size_t>(std::max<ssize_t>(count, 0));
    if (count != 0) continue;
    data.resize(used);
    return Bytes(std::move(data));
  }
}

}  // namespace

/// The memory behind a Bytes: a string, or a mapping with its open file.
class Bytes::Buffer {
 public:
  explicit Buffer(std::string data) : owned_(std::move(data)), whole_(owned_) {}
  Buffer(int descriptor, std::string_view mapping) : whole_(mapping), descriptor_(descriptor) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  ~Buffer() {
    if (!mapped()) return;
    ::munmap(const_cast<char*>(whole_.data()), whole_.size());
    ::close(descriptor_);
  }

  bool mapped() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  std::string_view whole() const { return whole_; }
  size_t offsetOf(std::string_view part) const { return static_cast<size_t>(part.data() - whole_.data()); }
  size_t readable() const {
    return mapped() ? (whole_.size() + pageSize() - 1) / pageSize() * pageSize() : owned_.capacity();
  }

 private:
  std::string owned_;
  std::string_view whole_;
  int descriptor_ = -1;
};

Bytes::Bytes(std::shared_ptr<const Buffer> buffer) : buffer_(std::move(buffer)), view_(buffer_->whole()) {}

Bytes::Bytes(std::string data) : Bytes(std::make_shared<const Buffer>(std::move(data))) {}

absl::StatusOr<Bytes> Bytes::fromFile(const std::filesystem::path& path) {
  const int descriptor = path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return readFailure(path, errno);
  struct stat info {};
  if (::fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) && ::lseek(descriptor, 0, SEEK_CUR) == 0) {
    const auto size = static_cast<size_t>(info.st_size);
    const void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start != MAP_FAILED) {  // NOLINT(performance-no-int-to-ptr): the system's macro
      return Bytes(std::make_shared<const Buffer>(descriptor, std::string_view(static_cast<const char*>(start), size)));
    }
  }
  absl::StatusOr<Bytes> bytes = readToEnd(descriptor, path);
  ::close(descriptor);
  return bytes;
}

Bytes Bytes::slice(size_t offset, size_t length) const {
  Bytes part = *this;
  part.view_ = view_.substr(std::min(offset, size()), length);
  return part;
}

size_t Bytes::slack() const { return buffer_ ? buffer_->readable() - buffer_->offsetOf(view_) - size() : 0; }

std::optional<Bytes::FileRange> Bytes::fileRange() const {
  if (!buffer_ || !buffer_->mapped()) return std::nullopt;
  return FileRange{buffer_->descriptor(), buffer_->offsetOf(view_)};
}

void Bytes::releasePages() const {
  if (!fileRange()) return;
  const size_t lead = buffer_->offsetOf(view_) % pageSize();
  ::madvise(const_cast<char*>(data() - lead), lead + size(), MADV_DONTNEED);
}

}  // namespace graphmatch
