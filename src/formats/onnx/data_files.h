#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>

#include "formats/onnx/external_data.h"
#include "formats/onnx/rope.h"

namespace graphmatch::onnx {

/// The data files beside a model that is being written. No file is ever replaced, since another model may use it.
class DataFiles {
 public:
  explicit DataFiles(const std::filesystem::path& model);

  /// Makes the files behind `ranges` available under the same locations, by copying those that are not there yet.
  /// Returns false, having written nothing, if one of those names is not to be had.
  bool provide(const ExternalData& source, const std::set<DataRange>& ranges) const;

  /// The first name tried for a repacked file.
  std::string preferredName() const { return candidateName(0); }

  /// Stores `data`, unless an equal file is there already, and returns its location.
  std::string store(const Rope& data, const Bytes& sourceFile) const;

 private:
  std::string candidateName(uint64_t attempt) const;

  std::filesystem::path folder_;
  std::filesystem::path modelName_;
};

}  // namespace graphmatch::onnx
