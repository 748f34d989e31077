#include "frameworks/onnx/file/external_data.h"

#include <algorithm>

#include "base/failure.h"
#include "base/log.h"
#include "base/output/paths.h"
#include "frameworks/onnx/file/message_walk.h"
#include "frameworks/onnx/file/messages.h"

namespace graphmatch::onnx {
namespace {

namespace fs = std::filesystem;

uint64_t byteCountIn(const Entry& entry) {
  const std::optional<int64_t> count = parseInt(entry.value);
  if (!count || *count < 0) fail("a tensor's external data has the ", entry.key, ' ', quote(entry.value));
  return static_cast<uint64_t>(*count);
}

uint64_t lengthOf(const DataRange& range, std::string_view tensor) {
  return range.length ? *range.length : readTensorHeader(tensor).byteSize();
}

bool leadsUpward(const fs::path& way) { return way.empty() || *way.begin() == ".."; }

DataFolders foldersOf(const fs::path& place) {
  std::error_code missing;
  if (fs::is_regular_file(place, missing)) return DataFolders::ofModel(place);
  const fs::path folder = realPathOf(place / ".");
  return {folder, folder};
}

}  // namespace

std::optional<DataRange> DataRange::of(std::string_view tensor) {
  if (integerField(tensor, pb::Tensor::kIsExternalFieldNumber) != 1) return std::nullopt;
  DataRange range;
  for (const std::string_view message : repeatedField(tensor, pb::Tensor::kExternalFieldNumber)) {
    const Entry entry = Entry::read(message);
    if (entry.key == "location") range.location = entry.value;
    if (entry.key == "offset") range.offset = byteCountIn(entry);
    if (entry.key == "length") range.length = byteCountIn(entry);
  }
  if (range.location.empty()) fail("a tensor's external data has no location");
  return range;
}

DataFolders DataFolders::ofModel(const fs::path& model) {
  return {realPathOf(model.parent_path() / "."), realPathOf(model).parent_path()};
}

std::optional<fs::path> DataFolders::resolve(const std::string& location) const {
  const fs::path relative = fs::path(location).lexically_normal();
  if (relative.has_root_path() || leadsUpward(relative)) return std::nullopt;
  if (location.find('\0') != std::string::npos) return std::nullopt;
  std::error_code error;
  // Normalising again matters: `missing/../link` resolves no further than `link` the first time.
  fs::path path = fs::weakly_canonical(named / location, error);
  if (!error) path = fs::weakly_canonical(path, error);
  if (error) return std::nullopt;
  if (leadsUpward(path.lexically_relative(named)) && leadsUpward(path.lexically_relative(real))) return std::nullopt;
  return path;
}

ExternalData::ExternalData(std::string_view model, const fs::path& place) : folders_(foldersOf(place)) {
  replaceTensors(MessageKind::Model, model, [&](std::string_view tensor) {
    if (const std::optional<DataRange> range = DataRange::of(tensor)) add(*range, lengthOf(*range, tensor));
    return std::nullopt;
  });
  const auto broken = [](const auto& entry) { return !entry.second.state.ok(); };
  const auto first = std::find_if(files_.begin(), files_.end(), broken);
  if (first == files_.end()) return;
  const auto others = std::count_if(std::next(first), files_.end(), broken);
  warn(messageOf(first->second.state), others > 0 ? cat(", like ", others, " more") : "",
       "; the graph can be viewed, but those tensors have no values");
}

std::vector<fs::path> ExternalData::paths() const {
  std::vector<fs::path> paths;
  for (const auto& [location, file] : files_) {
    paths.push_back(file.path);
    if (folders_.real != folders_.named) paths.push_back(folders_.real / location);
  }
  return paths;
}

ExternalData::File ExternalData::locate(const std::string& location) const {
  const std::optional<fs::path> path = folders_.resolve(location);
  if (!path) fail("the external data file ", quote(location), " is not inside the model's folder");
  std::error_code error;
  const uint64_t size = fs::file_size(*path, error);
  if (!error) return {*path, size};
  return {*path, 0, absl::NotFoundError(cat("the external data file ", quote(location), " is missing"))};
}

void ExternalData::add(const DataRange& range, uint64_t length) {
  const auto [entry, isNew] = files_.try_emplace(range.location);
  File& file = entry->second;
  if (isNew) file = locate(range.location);
  if (file.state.ok() && range.offset + length > file.size) {
    file.state = invalid("the external data file ", quote(range.location), " is too short");
  }
  ranges_.insert(range);
}

const ExternalData::File& ExternalData::file(const std::string& location) const {
  const auto found = files_.find(location);
  if (found == files_.end()) fail("the external data file ", quote(location), " belongs to another model");
  return found->second;
}

std::shared_ptr<const Storage> ExternalData::storage(const DataRange& range, std::optional<uint64_t> size) const {
  const File& data = file(range.location);
  const uint64_t restOfFile = data.size - std::min(data.size, range.offset);
  const uint64_t length = range.length.value_or(size.value_or(restOfFile));
  return Storage::deferred(length, [data, offset = range.offset, length]() -> absl::StatusOr<Bytes> {
    GM_RETURN_IF_ERROR(data.state);
    GM_ASSIGN_OR_RETURN(const Bytes bytes, Bytes::fromFile(data.path));
    return bytes.slice(offset, length);
  });
}

}  // namespace graphmatch::onnx
