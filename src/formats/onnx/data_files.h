#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "formats/onnx/external_data.h"
#include "formats/onnx/rope.h"

namespace graphmatch::onnx {

/// The data files beside a model that is being written. No file is ever replaced, since another model may use it.
class DataFiles {
 public:
  explicit DataFiles(const std::filesystem::path& model);
  DataFiles(const DataFiles&) = delete;
  DataFiles& operator=(const DataFiles&) = delete;

  /// Removes the files and folders that it made, unless `keep` was called.
  ~DataFiles();
  void keep() { made_.clear(); }

  /// Makes the files behind `ranges` available under the same locations, by copying those that are not there yet.
  /// Returns false, having written nothing, if one of those names is not to be had.
  bool provide(const ExternalData& source, const std::set<DataRange>& ranges);

  /// The first name tried for a repacked file.
  std::string preferredName() const { return candidateName(0); }

  /// Stores `data`, unless an equal file is there already, and returns its location.
  std::string store(const Rope& data, const Bytes& sourceFile);

 private:
  std::string candidateName(uint64_t attempt) const;
  void createFolder(const std::filesystem::path& path);
  void createFile(const std::filesystem::path& path, const Rope& data, const Bytes& sourceFile);

  std::filesystem::path folder_;
  std::filesystem::path modelName_;
  std::vector<std::filesystem::path> made_;
};

}  // namespace graphmatch::onnx
