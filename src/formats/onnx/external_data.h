#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>

#include "graphmatch/ir/tensor.h"

namespace graphmatch::onnx {

/// Where a tensor's bytes lie outside the model.
struct DataRange {
  std::string location;  ///< Relative to the model's folder.
  uint64_t offset = 0;
  std::optional<uint64_t> length;

  /// The range of a Tensor message, if its data is external.
  static std::optional<DataRange> of(std::string_view tensor);

  bool operator<(const DataRange& other) const {
    return std::tie(location, offset, length) < std::tie(other.location, other.offset, other.length);
  }
};

/// `location` under `folder`, with links resolved; nothing if that leaves the folder.
std::optional<std::filesystem::path> resolveWithin(const std::filesystem::path& folder, const std::string& location);

/// The data files of a model. They are opened only to be read, since a model may have thousands.
class ExternalData {
 public:
  struct File {
    std::filesystem::path path;
    uint64_t size = 0;
    absl::Status state;  ///< An error if it is missing or too short.
  };

  ExternalData() = default;

  /// Finds the files of a Model message. Fails for one outside `folder`, and warns of one that cannot be read.
  ExternalData(std::string_view model, const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }
  const std::set<DataRange>& ranges() const { return ranges_; }
  const File& file(const std::string& location) const;

  /// The bytes of `range`. If it states no length, there are `size`, or failing that the rest of the file.
  std::shared_ptr<const Storage> storage(const DataRange& range, std::optional<uint64_t> size) const;

 private:
  void add(const DataRange& range, uint64_t length);
  File locate(const std::string& location) const;

  std::filesystem::path folder_;
  std::map<std::string, File> files_;
  std::set<DataRange> ranges_;
};

}  // namespace graphmatch::onnx
