#include "views/dot/graphviz.h"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>

#include "base/status.h"
#include "base/text.h"

namespace graphmatch::dot {
namespace {

// A picture is cut down to what Graphviz lays out in a fraction of this.
constexpr rlim_t kMostCpuSeconds = 4;

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

/// The standard streams of a child. Nameless files, unlike pipes, can neither block it nor raise SIGPIPE here.
struct Streams {
  File input{std::tmpfile()};
  File output{std::tmpfile()};
  File errors{std::tmpfile()};
};

absl::Status systemError(std::string_view what, int code) {
  return absl::UnavailableError(cat(what, ": ", std::generic_category().message(code)));
}

bool fill(std::FILE* file, std::string_view text) {
  const bool isWritten = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  return isWritten && std::fflush(file) == 0 && std::fseek(file, 0, SEEK_SET) == 0;
}

std::string contentOf(std::FILE* file) {
  if (std::fseek(file, 0, SEEK_SET) != 0) return "";
  std::string content;
  std::array<char, 4096> block{};
  while (std::feof(file) == 0 && std::ferror(file) == 0) {
    content.append(block.data(), std::fread(block.data(), 1, block.size(), file));
  }
  return content;
}

absl::StatusOr<pid_t> startDot(const Streams& streams) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, ::fileno(streams.input.get()), STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, ::fileno(streams.output.get()), STDOUT_FILENO);
  ::posix_spawn_file_actions_adddup2(&actions, ::fileno(streams.errors.get()), STDERR_FILENO);
  std::string program = "dot";
  std::string format = "-Tsvg";
  const std::array<char*, 3> words = {program.data(), format.data(), nullptr};
  pid_t child = 0;
  const int error = ::posix_spawnp(&child, program.c_str(), &actions, nullptr, words.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);

  if (error == ENOENT) {
    return absl::FailedPreconditionError(
        "SVG needs Graphviz, and its 'dot' is not on the path; install it with 'apt install graphviz' or "
        "'conda install graphviz', or from https://graphviz.org/download");
  }
  if (error != 0) return systemError("cannot run Graphviz's 'dot'", error);
  return child;
}

/// Has the system end `child` with SIGXCPU, and without a core file, once it has used its time. A lower limit stays.
void limitTimeOf([[maybe_unused]] pid_t child) {
#ifdef __linux__
  const rlimit noCore = {0, 0};
  const rlimit seconds = {kMostCpuSeconds, kMostCpuSeconds + 1};
  rlimit inherited = {};
  ::prlimit(child, RLIMIT_CORE, &noCore, nullptr);
  if (::getrlimit(RLIMIT_CPU, &inherited) == 0 && inherited.rlim_cur > kMostCpuSeconds)
    ::prlimit(child, RLIMIT_CPU, &seconds, nullptr);
#endif
}

/// How `child` went wrong; empty if it did not, or if the host program has reaped it.
std::string awaitFault(pid_t child) {
  int status = 0;
  while (::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return "";
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
    return cat("needs more than its limit of ", kMostCpuSeconds,
               " seconds; draw less with --depth or --around, or write a .dot");
  if (WIFSIGNALED(status)) return cat("was ended by signal ", WTERMSIG(status));
  return WEXITSTATUS(status) == 0 ? "" : cat("failed with status ", WEXITSTATUS(status));
}

}  // namespace

absl::StatusOr<std::string> renderSvg(std::string_view digraph) {
  const Streams streams;
  if (!streams.input || !streams.output || !streams.errors || !fill(streams.input.get(), digraph))
    return systemError("cannot write a temporary file for Graphviz", errno);
  GM_ASSIGN_OR_RETURN(const pid_t child, startDot(streams));
  limitTimeOf(child);
  std::string fault = awaitFault(child);
  std::string svg = contentOf(streams.output.get());
  if (fault.empty() && !trim(svg).ends_with("</svg>")) fault = "wrote no SVG";
  if (fault.empty()) return svg;

  const std::string errors = contentOf(streams.errors.get());
  const std::string_view said = trim(errors);
  return absl::InternalError(cat("Graphviz's 'dot' ", fault, said.empty() ? "" : cat(": ", quote(said))));
}

}  // namespace graphmatch::dot
