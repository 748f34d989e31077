#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "formats/codec.h"
#include "frameworks/onnx/file/external_data.h"
#include "frameworks/onnx/file/wire.h"

namespace graphmatch::onnx {

/// Finds names for the data files of a model that is being written, and adds the files to its outputs. They go beside
/// the real file. If that is reached through a link in another folder, links to them go beside the link.
class DataFiles {
 public:
  explicit DataFiles(const Destination& model);

  /// Makes the files behind `ranges` available under the same locations, by copying those that are not there yet.
  /// Returns false, having added nothing, if one of those names is not to be had.
  bool provide(const ExternalData& source, const std::set<DataRange>& ranges);

  /// The first name tried for a repacked file.
  std::string preferredName() const { return candidateName(0); }

  /// Stores `data`, unless an equal file is there already, and returns its location.
  std::string store(const Rope& data, const Bytes& sourceFile);

 private:
  struct Content {
    uint64_t size;
    OutputSet::Producer produce;
    std::filesystem::path original;  ///< The file that it is a copy of, if any.
  };

  /// What is missing for a location to lead to some content.
  struct Placement {
    Content content;
    std::filesystem::path file;
    bool needsFile = false;
    std::optional<std::filesystem::path> link;
  };

  bool findsFilesOf(const ExternalData& source, const std::set<std::string>& locations) const;
  bool holds(const std::filesystem::path& file, const Content& content) const;
  std::optional<Placement> plan(const std::string& location, const Content& content) const;
  void add(const Placement& placement);
  std::string candidateName(uint64_t attempt) const;

  const Destination& model_;
  DataFolders folders_;
  std::filesystem::path modelName_;
};

}  // namespace graphmatch::onnx
