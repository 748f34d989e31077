#include "graphmatch/base/bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/status.h"

namespace graphmatch {
namespace {

constexpr size_t kStreamBlock = size_t{8} << 20;
constexpr size_t kLargestCacheBlock = size_t{2} << 20;
// A file up to this size stays resident: to release its many small tensors would cost more than it saves.
constexpr size_t kResidentFileSize = size_t{32} << 20;

size_t pageSize() { return static_cast<size_t>(::sysconf(_SC_PAGESIZE)); }

absl::Status readFailure(const std::filesystem::path& path, int error) {
  const std::string message = cat(printable(path.string()), ": cannot read: ", std::generic_category().message(error));
  return error == ENOENT ? absl::NotFoundError(message) : absl::UnavailableError(message);
}

/// Closes a file when it goes.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int number() const { return number_; }

 private:
  int number_;
};

/// The next kStreamBlock bytes, or all that are left.
absl::StatusOr<std::string> readBlock(int descriptor, const std::filesystem::path& path) {
  constexpr size_t kChunk = size_t{1} << 16;
  std::string block;
  size_t used = 0;
  for (ssize_t count = -1; count != 0 && used < kStreamBlock;) {
    block.resize(std::min(used + kChunk, kStreamBlock));
    count = ::read(descriptor, block.data() + used, block.size() - used);
    if (count < 0 && errno != EINTR) return readFailure(path, errno);
    used += static_cast<size_t>(std::max<ssize_t>(count, 0));
  }
  block.resize(used);
  return block;
}

int openUnnamedTemporary() {
  std::error_code unusable;
  std::string name = std::filesystem::temp_directory_path(unusable) / "graphmatch-XXXXXX";
  const int descriptor = unusable ? -1 : ::mkostemp(name.data(), O_CLOEXEC);
  if (descriptor >= 0) ::unlink(name.c_str());
  return descriptor;
}

absl::Status spoolFailure(const std::filesystem::path& path) {
  return absl::UnavailableError(cat(printable(path.string()), ": cannot keep a long stream in a temporary file: ",
                                    std::generic_category().message(errno), "; set TMPDIR, or pass a file"));
}

/// Copies `start`, and then the rest of the stream `from`, to the file `to`.
absl::Status spool(std::string_view start, int from, int to, const std::filesystem::path& path,
                   const Bytes::Screen& screen) {
  uint64_t size = 0;
  for (std::string block(start); !block.empty();) {
    size += block.size();
    if (screen) GM_RETURN_IF_ERROR(screen(start, size));
    for (std::string_view rest = block; !rest.empty();) {
      const ssize_t count = ::write(to, rest.data(), rest.size());
      if (count < 0 && errno != EINTR) return spoolFailure(path);
      rest.remove_prefix(static_cast<size_t>(std::max<ssize_t>(count, 0)));
    }
    GM_ASSIGN_OR_RETURN(block, readBlock(from, path));
  }
  return absl::OkStatus();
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

std::optional<Bytes> Bytes::map(int descriptor) {
  struct stat info {};
  if (::fstat(descriptor, &info) != 0 || !S_ISREG(info.st_mode)) return std::nullopt;
  const auto size = static_cast<size_t>(info.st_size);
  const int own = ::fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  const void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, own, 0);
  if (start != MAP_FAILED) {  // NOLINT(performance-no-int-to-ptr): the system's macro
    return Bytes(std::make_shared<const Buffer>(own, std::string_view(static_cast<const char*>(start), size)));
  }
  ::close(own);
  return std::nullopt;
}

absl::StatusOr<Bytes> Bytes::fromFile(const std::filesystem::path& path, const Screen& screen) {
  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.number() < 0) return readFailure(path, errno);
  const bool atStart = ::lseek(file.number(), 0, SEEK_CUR) == 0;
  if (std::optional<Bytes> mapped = atStart ? map(file.number()) : std::nullopt) return *std::move(mapped);
  GM_ASSIGN_OR_RETURN(std::string start, readBlock(file.number(), path));
  if (start.size() < kStreamBlock) return Bytes(std::move(start));
  const Descriptor copy(openUnnamedTemporary());
  if (copy.number() < 0) return spoolFailure(path);
  GM_RETURN_IF_ERROR(spool(start, file.number(), copy.number(), path, screen));
  if (std::optional<Bytes> mapped = map(copy.number())) return *std::move(mapped);
  return spoolFailure(path);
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

/// Reading the range may have mapped the whole blocks of the system's cache that it lies in, so those go too.
void Bytes::releasePages() const {
  if (!fileRange() || buffer_->whole().size() <= kResidentFileSize) return;
  const size_t offset = buffer_->offsetOf(view_);
  const size_t begin = offset / kLargestCacheBlock * kLargestCacheBlock;
  const size_t end = (offset + size() + kLargestCacheBlock - 1) / kLargestCacheBlock * kLargestCacheBlock;
  const std::string_view blocks = buffer_->whole().substr(begin, end - begin);
  ::madvise(const_cast<char*>(blocks.data()), blocks.size(), MADV_DONTNEED);
}

}  // namespace graphmatch
