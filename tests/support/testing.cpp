#include "support/testing.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "graphmatch/base/bytes.h"

namespace graphmatch {

std::filesystem::path projectFile(std::string_view path) { return std::filesystem::path(GRAPHMATCH_SOURCE_DIR) / path; }

std::string readFile(const std::filesystem::path& path) { return std::string(must(Bytes::fromFile(path)).view()); }

void writeFile(const std::filesystem::path& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << content << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "graphmatch-XXXXXX";
  if (!::mkdtemp(name.data())) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::vector<std::string> TemporaryFolder::list() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path_)) names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

CapturedLog::CapturedLog(LogLevel level) {
  previous_ = Logger::instance().setSink([this](LogLevel, std::string_view message) { (text_ += message) += '\n'; });
  Logger::instance().setLevel(level);
}

CapturedLog::~CapturedLog() {
  Logger::instance().setSink(previous_);
  Logger::instance().setLevel(LogLevel::Warning);
}

}  // namespace graphmatch
