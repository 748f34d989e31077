#include "graphmatch/base/logger.h"

#include <array>
#include <cstdio>
#include <utility>

#include "base/text.h"

namespace graphmatch {

Logger& Logger::instance() {
  static Logger logger;
  return logger;
}

bool Logger::setVerboseLevel(std::string_view initial) {
  const size_t index = std::string_view("DIWE").find(initial);
  if (initial.size() != 1 || index == std::string_view::npos) return false;
  setLevel(static_cast<LogLevel>(index));
  return true;
}

Logger::Sink Logger::setSink(Sink sink) {
  const std::lock_guard lock(mutex_);
  return std::exchange(sink_, std::move(sink));
}

void Logger::log(LogLevel level, std::string_view message) {
  if (level == LogLevel::Off || !enabled(level)) return;
  const std::lock_guard lock(mutex_);
  if (sink_) return sink_(level, message);
  constexpr std::array<std::string_view, 4> kPrefixes = {"debug: ", "", "warning: ", "error: "};
  const std::string line = cat("graphmatch: ", kPrefixes[static_cast<size_t>(level)], message, '\n');
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace graphmatch
