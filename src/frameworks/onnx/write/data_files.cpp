#include "frameworks/onnx/write/data_files.h"

#include <algorithm>
#include <map>
#include <system_error>

#include "base/failure.h"
#include "base/output/readers.h"
#include "base/output/sinks.h"

namespace graphmatch::onnx {
namespace {

namespace fs = std::filesystem;

Rope wholeFile(const ExternalData& source, const std::string& location) {
  orFail(source.file(location).state);
  Rope content;
  content.append(deferredBytes(source.storage({location}, std::nullopt)));
  return content;
}

/// Whether `location` has neither a hidden part nor a `..`. An untrusted model must not make us create such a path.
bool isPlain(const fs::path& location) {
  return std::none_of(location.begin(), location.end(),
                      [](const fs::path& part) { return part != "." && part.native().starts_with('.'); });
}

}  // namespace

DataFiles::DataFiles(const Destination& model) : model_(model) {
  if (model.kind != Destination::Kind::File) return;
  const std::vector<fs::path> names = model.names();
  folders_ = DataFolders::ofModel(names.back());
  modelName_ = names.front().filename();
}

/// Whether the model goes where `source` was read from, so that the locations go on meaning the same files.
bool DataFiles::findsFilesOf(const ExternalData& source, const std::set<std::string>& locations) const {
  if (folders_.named != source.folders().named) return false;
  if (folders_.real != folders_.named && folders_.real != source.folders().real) return false;
  return std::all_of(locations.begin(), locations.end(),
                     [&](const std::string& location) { return folders_.resolve(location).has_value(); });
}

/// Whether `file` has this content and the right permissions already. Another model may use it, so neither is changed.
bool DataFiles::holds(const fs::path& file, const Content& content) const {
  std::error_code missing;
  if (fs::equivalent(file, content.original, missing)) return true;
  return Readers::of(file) == Readers::afterWriting(model_.path) &&
         model_.outputs->reuse(file, content.size, content.produce);
}

std::optional<DataFiles::Placement> DataFiles::plan(const std::string& location, const Content& content) const {
  const OutputSet& outputs = *model_.outputs;
  const std::optional<fs::path> file = DataFolders{folders_.real, folders_.real}.resolve(location);
  std::error_code missing;
  // The onnx package refuses a data file that is a link.
  if (!file || fs::is_symlink(folders_.real / location, missing)) return std::nullopt;
  Placement placement{.content = content, .file = *file, .needsFile = outputs.isFree(*file)};
  if (!placement.needsFile && !holds(*file, content)) return std::nullopt;
  if (folders_.named == folders_.real) return placement;

  const std::optional<fs::path> besideLink = folders_.resolve(location);
  if (!besideLink) return std::nullopt;
  if (*besideLink == *file) return placement;
  if (outputs.isFree(*besideLink)) {
    placement.link = besideLink;
  } else if (!holds(*besideLink, content)) {
    return std::nullopt;
  }
  return placement;
}

void DataFiles::add(const Placement& placement) {
  OutputSet& outputs = *model_.outputs;
  if (placement.needsFile) {
    orFail(outputs.addFolder(placement.file.parent_path()));
    orFail(outputs.add(placement.file, placement.content.produce,
                       {.role = OutputSet::Role::Data, .permissionsOf = model_.path}));
  }
  if (placement.link) {
    orFail(outputs.addFolder(placement.link->parent_path()));
    orFail(outputs.addLink(*placement.link, placement.file));
  }
}

bool DataFiles::provide(const ExternalData& source, const std::set<DataRange>& ranges) {
  std::set<std::string> locations;
  for (const DataRange& range : ranges) locations.insert(range.location);
  if (model_.kind == Destination::Kind::Undecided || findsFilesOf(source, locations)) return true;
  std::map<fs::path, Placement> placements;  // Two locations may spell one file.
  for (const std::string& location : locations) {
    const Rope data = wholeFile(source, location);
    const Content content{data.size(), [data](Output& out) { return data.write(out, {}); }, source.file(location).path};
    const std::optional<Placement> placement = isPlain(location) ? plan(location, content) : std::nullopt;
    if (!placement) return false;
    const Placement& first = placements.emplace(placement->file, *placement).first->second;
    if (first.content.original != content.original) return false;
  }
  for (const auto& [file, placement] : placements) add(placement);
  return true;
}

std::string DataFiles::candidateName(uint64_t attempt) const {
  return cat(modelName_.string(), attempt == 0 ? "" : cat('.', attempt), ".data");
}

std::string DataFiles::store(const Rope& data, const Bytes& sourceFile) {
  constexpr uint64_t kMostNames = 10'000;
  const Content content{data.size(), [&](Output& out) { return data.write(out, sourceFile); }};
  if (model_.kind == Destination::Kind::Undecided) {
    NullOutput nowhere;
    orFail(content.produce(nowhere));
    return preferredName();
  }
  for (uint64_t attempt = 0; attempt < kMostNames; ++attempt) {
    if (const std::optional<Placement> placement = plan(candidateName(attempt), content)) {
      add(*placement);
      return candidateName(attempt);
    }
  }
  fail("found no usable name for its data file, such as ", quote(preferredName()));
}

}  // namespace graphmatch::onnx
