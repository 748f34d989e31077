#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gm {

enum class Stream : uint8_t { Out = 1, Error = 2 };

/// The values are the terminal's codes.
enum class Colour : uint8_t { Bold = 1, Dim = 2, Red = 31, Yellow = 33 };

/// Empty if it is not set.
std::string environmentVariable(const char* name);

/// `text` in `colour` if `stream` is a terminal and NO_COLOR allows it; otherwise as it is.
std::string paint(std::string_view text, Colour colour, Stream stream = Stream::Out);

/// Sends the library's log to standard error, in the command's own voice.
void logToConsole();

/// Writes a result to standard output. Throws Failure.
void print(std::string_view text);

/// Writes a line of summary to standard error, unless `-q` was given.
void note(std::string_view line);

/// Writes to standard error, even under `-q`.
void tell(std::string_view text);

/// While it lives, it takes all that this thread would print, tell or log.
class Capture {
 public:
  Capture();
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  std::string printed;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;

 private:
  Capture* outer_;
};

/// A bar on standard error that appears once a write has taken a while, on a terminal only, and leaves no trace.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(uint64_t written, uint64_t total);
  void erase();

 private:
  std::chrono::steady_clock::time_point nextDraw_;
  bool enabled_;
  bool drawn_ = false;
};

}  // namespace gm
