#include "formats/onnx/data_files.h"

#include <algorithm>

#include "base/failure.h"

namespace graphmatch::onnx {
namespace {

namespace fs = std::filesystem;

/// An Output that fails at the first byte that differs from a file's.
class Comparison final : public Output {
 public:
  explicit Comparison(Bytes expected) : expected_(std::move(expected)) {}

 private:
  absl::Status drain(std::string_view text) override {
    const Bytes part = expected_.slice(0, text.size());
    const bool same = part.view() == text;
    part.releasePages();
    expected_ = expected_.slice(text.size());
    return same ? absl::OkStatus() : absl::CancelledError("");
  }

  Bytes expected_;
};

bool isVacant(const fs::path& path) {
  std::error_code ignored;
  return !fs::exists(fs::symlink_status(path, ignored));
}

bool fileHolds(const fs::path& path, const Rope& data, const Bytes& sourceFile) {
  std::error_code error;
  if (fs::is_symlink(path, error) || fs::file_size(path, error) != data.size() || error) return false;
  absl::StatusOr<Bytes> existing = Bytes::fromFile(path);
  if (!existing.ok()) return false;
  Comparison comparison(*std::move(existing));
  return data.write(comparison, sourceFile).ok();
}

Rope contentOf(const ExternalData& source, const std::string& location) {
  orFail(source.file(location).state);
  Rope content;
  content.append(source.storage({location}, std::nullopt));
  return content;
}

/// A model from a stranger does not get to create hidden files, nor to wander through `..`.
bool isPlain(const fs::path& location) {
  return std::none_of(location.begin(), location.end(),
                      [](const fs::path& part) { return part != "." && part.native().starts_with('.'); });
}

}  // namespace

DataFiles::DataFiles(const fs::path& model)
    : folder_(model.has_parent_path() ? model.parent_path() : "."), modelName_(model.filename()) {}

DataFiles::~DataFiles() {
  std::error_code ignored;
  for (auto path = made_.rbegin(); path != made_.rend(); ++path) fs::remove(*path, ignored);
}

void DataFiles::createFolder(const fs::path& path) {
  if (!isVacant(path) || !path.has_relative_path()) return;
  createFolder(path.parent_path());
  std::error_code ignored;  // Creating the file fails too, and says why.
  if (fs::create_directory(path, ignored)) made_.push_back(path);
}

void DataFiles::createFile(const fs::path& path, const Rope& data, const Bytes& sourceFile) {
  const std::unique_ptr<OutputFile> out = orFail(OutputFile::create(path));
  orFail(data.write(*out, sourceFile));
  orFail(out->commit());
  made_.push_back(path);
}

bool DataFiles::provide(const ExternalData& source, const std::set<DataRange>& ranges) {
  std::set<std::string> locations;
  for (const DataRange& range : ranges) locations.insert(range.location);
  std::error_code error;
  const bool sameFolder = fs::equivalent(folder_, source.folder(), error);
  const fs::path model = fs::weakly_canonical(fs::absolute(folder_ / modelName_, error), error);
  std::vector<std::pair<fs::path, Rope>> copies;
  for (const std::string& location : locations) {
    const std::optional<fs::path> target = resolveWithin(fs::absolute(folder_, error), location);
    if (!target || *target == model) return false;
    if (sameFolder) continue;
    Rope content = contentOf(source, location);
    if (!isPlain(location)) return false;
    if (isVacant(*target)) {
      copies.emplace_back(*target, std::move(content));
    } else if (!fileHolds(*target, content, {})) {
      return false;
    }
  }
  for (const auto& [path, content] : copies) {
    createFolder(path.parent_path());
    createFile(path, content, {});
  }
  return true;
}

std::string DataFiles::candidateName(uint64_t attempt) const {
  return cat(modelName_.string(), attempt == 0 ? "" : cat('.', attempt), ".data");
}

std::string DataFiles::store(const Rope& data, const Bytes& sourceFile) {
  for (uint64_t attempt = 0;; ++attempt) {
    std::string name = candidateName(attempt);
    const bool vacant = isVacant(folder_ / name);
    if (vacant) createFile(folder_ / name, data, sourceFile);
    if (vacant || fileHolds(folder_ / name, data, sourceFile)) return name;
  }
}

}  // namespace graphmatch::onnx
