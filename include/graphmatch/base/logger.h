#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string_view>

#pragma GCC visibility push(default)
namespace graphmatch {

/// Severities, least severe first. `Off` is a threshold only.
enum class LogLevel { Debug, Info, Warning, Error, Off };

/// The process-wide destination of the library's messages. Every member is thread-safe.
class Logger {
 public:
  /// Receives one message, without a final newline. Calls never overlap; a sink must not log.
  using Sink = std::function<void(LogLevel, std::string_view)>;

  /// The one logger. It starts at `Warning` and prints to standard error.
  static Logger& instance();

  /// Drops every message below `level`.
  void setLevel(LogLevel level) { level_ = level; }

  /// As `setLevel`, by initial: "D", "I", "W" or "E". Returns false, and changes nothing, for any other text.
  bool setVerboseLevel(std::string_view initial);

  /// Whether a message of `level` would reach the sink. Ask before building an expensive one.
  bool enabled(LogLevel level) const { return level >= level_; }

  /// Installs `sink` and returns the previous one. An empty sink means standard error.
  Sink setSink(Sink sink);

  /// Sends `message` to the sink if `level` is enabled.
  void log(LogLevel level, std::string_view message);

 private:
  Logger() = default;

  std::atomic<LogLevel> level_ = LogLevel::Warning;
  std::mutex mutex_;
  Sink sink_;
};

}  // namespace graphmatch
#pragma GCC visibility pop
