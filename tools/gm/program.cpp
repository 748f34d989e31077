#include "program.h"

#include <sys/resource.h>

#include <csignal>
#include <exception>
#include <new>
#include <variant>

#include "commands.h"
#include "console.h"

namespace gm {
namespace {

using graphmatch::Logger;
using graphmatch::LogLevel;

/// Each output stays open until all are committed, and `--parts` makes many.
void allowManyOpenFiles() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

Exit runCommandLine(int argc, const char* const* argv) {
  try {
    const std::optional<Invocation> invocation = parseCommandLine(argc, argv);
    if (!invocation) return Exit::Done;
    Logger::instance().setLevel(invocation->logLevel);
    return std::visit([](const auto& options) { return run(options); }, invocation->command);
  } catch (const std::bad_alloc&) {
    Logger::instance().log(LogLevel::Error, "out of memory");
  } catch (const std::exception& failure) {
    Logger::instance().log(LogLevel::Error, failure.what());
  }
  return Exit::Error;
}

}  // namespace

int runProgram(int argc, const char* const* argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
  allowManyOpenFiles();
  logToConsole();
  return static_cast<int>(runCommandLine(argc, argv));
}

}  // namespace gm
