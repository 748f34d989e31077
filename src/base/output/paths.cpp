#include "base/output/paths.h"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <system_error>

#include "base/text.h"

namespace graphmatch {

namespace fs = std::filesystem;

fs::path followLinks(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int i = 0; i < kMostLinks && fs::is_symlink(path, error); ++i) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

fs::path realPathOf(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  // `missing/../link` resolves no further than `link` the first time.
  fs::path real = fs::weakly_canonical(absolute, error);
  if (!error) real = fs::weakly_canonical(followLinks(real), error);
  if (error) real = absolute.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

fs::path nearestExisting(fs::path path) {
  std::error_code ignored;
  while (path.has_relative_path() && !fs::exists(fs::symlink_status(path, ignored))) path = path.parent_path();
  return path;
}

bool isVacant(const fs::path& path) {
  struct stat info {};
  return ::lstat(path.c_str(), &info) != 0 && errno != ENOTDIR;
}

bool isStream(const fs::path& path) {
  std::error_code missing;
  return path == "-" || fs::is_other(path, missing);
}

bool namesDescriptor(const fs::path& path) {
  const fs::path folder = realPathOf(path.parent_path() / ".");
  return folder == "/dev" || folder == realPathOf("/dev/fd");
}

fs::path temporaryBeside(const fs::path& path) {
  static std::atomic<uint64_t> serial = 0;
  return path.parent_path() / cat(".gm-", ::getpid(), '-', serial++, ".tmp");
}

std::vector<FileKey> keysOf(const fs::path& path, int standardStream) {
  struct stat info {};
  const bool exists = (path == "-" ? ::fstat(standardStream, &info) : ::stat(path.c_str(), &info)) == 0;
  if (exists && !S_ISREG(info.st_mode)) return {};
  std::vector<FileKey> keys;
  if (exists) keys.emplace_back(std::pair<uint64_t, uint64_t>(info.st_dev, info.st_ino));
  if (path != "-") keys.emplace_back(realPathOf(path));
  return keys;
}

std::string shownAsOutput(const fs::path& path) { return path == "-" ? "standard output" : printable(path.string()); }

absl::Status cannotWrite(const fs::path& path, int cause) {
  return absl::UnavailableError(cat(shownAsOutput(path), ": cannot write: ", std::generic_category().message(cause)));
}

}  // namespace graphmatch
