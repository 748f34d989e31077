#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "graphmatch/base/logger.h"

#define EXPECT_OK(expression) EXPECT_EQ(::graphmatch::errorOf(expression), "")
#define ASSERT_OK(expression) ASSERT_EQ(::graphmatch::errorOf(expression), "")

/// Expects a Status or StatusOr to be an error whose message contains `part`. OK fails, even if `part` is empty.
#define EXPECT_ERROR(expression, part) \
  EXPECT_THAT(::graphmatch::errorOf(expression), ::testing::AllOf(::testing::Ne(""), ::testing::HasSubstr(part)))

namespace graphmatch {

/// The message of an error, or its code if it has none. It is empty only for OK.
inline std::string errorOf(const absl::Status& status) {
  if (status.ok()) return "";
  return status.message().empty() ? absl::StatusCodeToString(status.code()) : std::string(status.message());
}

template <typename T>
std::string errorOf(const absl::StatusOr<T>& result) {
  return errorOf(result.status());
}

/// The value of `result`. An error fails the test.
template <typename T>
T must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(errorOf(result));
  return *std::move(result);
}

/// A file of the project, by its path from the top.
std::filesystem::path projectFile(std::string_view path);

std::string readFile(const std::filesystem::path& path);

/// A file that cannot be written fails the test.
void writeFile(const std::filesystem::path& path, std::string_view content);

/// A new empty folder that is removed with its content.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  /// The names in it, sorted.
  std::vector<std::string> list() const;

 private:
  std::filesystem::path path_;
};

/// Collects what the library logs while it lives, one message a line.
class CapturedLog {
 public:
  explicit CapturedLog(LogLevel level = LogLevel::Warning);
  CapturedLog(const CapturedLog&) = delete;
  CapturedLog& operator=(const CapturedLog&) = delete;
  ~CapturedLog();

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  Logger::Sink previous_;
};

}  // namespace graphmatch
