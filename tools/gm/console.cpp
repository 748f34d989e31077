#include "console.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <utility>

#include "failure.h"
#include "graphmatch/base/logger.h"
#include "graphmatch/base/output.h"

namespace gm {
namespace {

using graphmatch::Logger;
using graphmatch::LogLevel;
using namespace std::chrono_literals;

constexpr std::string_view kEraseLine = "\r\033[K";

thread_local Capture* innermostCapture = nullptr;

bool isTerminal(Stream stream) {
  return ::isatty(static_cast<int>(stream)) != 0 && environmentVariable("TERM") != "dumb";
}

std::string prefixOf(LogLevel level) {
  switch (level) {
    case LogLevel::Debug: return "gm: " + paint("debug:", Colour::Dim, Stream::Error) + ' ';
    case LogLevel::Warning: return "gm: " + paint("warning:", Colour::Yellow, Stream::Error) + ' ';
    case LogLevel::Error: return "gm: " + paint("error:", Colour::Red, Stream::Error) + ' ';
    default: return "";
  }
}

}  // namespace

std::string environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::string paint(std::string_view text, Colour colour, Stream stream) {
  if (!environmentVariable("NO_COLOR").empty() || !isTerminal(stream)) return std::string(text);
  return "\033[" + std::to_string(static_cast<int>(colour)) + 'm' + std::string(text) + "\033[0m";
}

void logToConsole() {
  // A command may pass over a model several times, and find the same to warn of.
  Logger::instance().setSink([warnings = std::set<std::string>()](LogLevel level, std::string_view message) mutable {
    if (innermostCapture) {
      if (level == LogLevel::Warning) innermostCapture->warnings.emplace_back(message);
      if (level == LogLevel::Error) innermostCapture->errors.emplace_back(message);
      return;
    }
    const bool isRepeated = level == LogLevel::Warning && !warnings.emplace(message).second;
    if (!isRepeated) tell(prefixOf(level).append(message) + '\n');
  });
}

void print(std::string_view text) {
  if (innermostCapture) {
    innermostCapture->printed += text;
    return;
  }
  const auto out = orFail(graphmatch::OutputFile::create("-"));
  out->write(text);
  orFail(out->commit());
}

void note(std::string_view line) { Logger::instance().log(LogLevel::Info, line); }

void tell(std::string_view text) {
  if (!innermostCapture) std::fwrite(text.data(), 1, text.size(), stderr);
}

Capture::Capture() : outer_(std::exchange(innermostCapture, this)) {}

Capture::~Capture() { innermostCapture = outer_; }

ProgressBar::ProgressBar()
    : nextDraw_(std::chrono::steady_clock::now() + 300ms),
      enabled_(isTerminal(Stream::Error) && Logger::instance().enabled(LogLevel::Info)) {}

ProgressBar::~ProgressBar() { erase(); }

void ProgressBar::erase() {
  if (drawn_) tell(kEraseLine);
  drawn_ = false;
}

void ProgressBar::update(uint64_t written, uint64_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (!enabled_ || now < nextDraw_) return;
  nextDraw_ = now + 100ms;
  drawn_ = true;
  constexpr uint64_t kWidth = 30;
  constexpr uint64_t kMegabyte = 1'000'000;
  const uint64_t filled = kWidth * written / std::max({total, written, uint64_t{1}});
  tell(std::string(kEraseLine) + "writing [" + std::string(filled, '#') + std::string(kWidth - filled, ' ') + "] " +
       std::to_string(written / kMegabyte) + " MB");
}

}  // namespace gm
