#include "desktop.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <system_error>

#include "console.h"
#include "failure.h"
#include "files.h"

namespace gm {
namespace {

namespace fs = std::filesystem;

fs::path makeTemporaryFolder() {
  const std::string chosen = environmentVariable("TMPDIR");
  const fs::path parent = fs::absolute(chosen.empty() ? "/tmp" : chosen);
  std::string folder = parent / "gm-XXXXXX";
  if (::mkdtemp(folder.data())) return folder;
  const std::string reason = std::generic_category().message(errno);
  throw Failure("cannot make a folder in " + graphmatch::quote(parent.string()) + ": " + reason);
}

}  // namespace

bool hasDisplay() { return !environmentVariable("DISPLAY").empty() || !environmentVariable("WAYLAND_DISPLAY").empty(); }

bool isOnPath(std::string_view program) {
  std::istringstream folders(environmentVariable("PATH"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path file = fs::path(folder) / program;
    if (::access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file)) return true;
  }
  return false;
}

bool openWith(std::string program, const fs::path& file) {
  std::string path = file;
  const std::array<char*, 3> words = {program.data(), path.data(), nullptr};
  pid_t child = 0;
  if (::posix_spawnp(&child, program.c_str(), nullptr, nullptr, words.data(), environ) != 0) return false;
  int status = 0;
  return ::waitpid(child, &status, 0) == child && status == 0;
}

fs::path writeTemporaryFile(std::string_view name, std::string_view content) {
  const fs::path folder = makeTemporaryFolder();
  graphmatch::OutputSet files;
  absl::Status status = files.stage([&] { return addTextFile(files, folder / name, content); });
  if (status.ok()) status = files.commit();
  if (!status.ok()) fs::remove_all(folder);
  orFail(status);
  return folder / name;
}

}  // namespace gm
