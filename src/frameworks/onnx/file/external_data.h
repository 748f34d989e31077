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
#include <vector>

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

/// Where the data files of a model may lie, by ONNX Runtime's rule. Both are real paths.
struct DataFolders {
  std::filesystem::path named;  ///< The folder of the path by which the model is opened. Locations start here.
  std::filesystem::path real;   ///< That of the file itself. It differs for a link, as in a Hugging Face cache.

  static DataFolders ofModel(const std::filesystem::path& model);

  /// `location` with links resolved. Nothing if it is spelt to leave `named`, or if links lead it out of both folders.
  std::optional<std::filesystem::path> resolve(const std::string& location) const;
};

/// The data files of a model. They are opened only to be read, since a model may have thousands.
class ExternalData {
 public:
  struct File {
    std::filesystem::path path;
    uint64_t size = 0;
    absl::Status state;  ///< An error if it is missing or too short.
  };

  ExternalData() = default;

  /// Finds the files of a Model message. Fails for one outside its folders, and warns of one that cannot be read.
  /// `place` is the model's file, or else the folder to look in.
  ExternalData(std::string_view model, const std::filesystem::path& place);

  /// All paths at which a runtime looks for the files, whether it opens the model by its link or not.
  std::vector<std::filesystem::path> paths() const;

  const DataFolders& folders() const { return folders_; }
  const std::set<DataRange>& ranges() const { return ranges_; }
  const File& file(const std::string& location) const;

  /// The bytes of `range`. Their number is the length that it states, else `size`, else all up to the end of the file.
  std::shared_ptr<const Storage> storage(const DataRange& range, std::optional<uint64_t> size) const;

 private:
  void add(const DataRange& range, uint64_t length);
  File locate(const std::string& location) const;

  DataFolders folders_;
  std::map<std::string, File> files_;
  std::set<DataRange> ranges_;
};

}  // namespace graphmatch::onnx
