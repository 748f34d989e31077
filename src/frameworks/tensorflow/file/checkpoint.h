#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graphmatch/ir/tensor.h"

namespace graphmatch::tensorflow {

/// The variables of a SavedModel: an index in the form of a LevelDB table, and the shards that hold their bytes. Its
/// members throw Failure.
class Checkpoint {
 public:
  /// `prefix` is the path of the index without its extension.
  explicit Checkpoint(const std::filesystem::path& prefix);

  /// Absent unless `key` is a whole tensor of plain numbers. Reading all of it checks its checksum.
  std::optional<Tensor> tensor(std::string_view key);

  /// The key of the value of each object that TensorFlow 2 has saved, by its number; empty for one without.
  std::vector<std::string> keysOfObjects();

 private:
  void readBlock(std::string_view block, const std::function<void(const std::string&, std::string_view)>& visit);
  std::string_view blockAt(std::string_view handle) const;
  Bytes bytesOf(std::string_view entry);

  std::filesystem::path prefix_;
  Bytes index_;
  std::map<std::string, std::string_view, std::less<>> entries_;
  std::map<int64_t, Bytes> shards_;
  uint64_t bytesRead_ = 0;
};

/// Whether `content` ends as such an index does.
bool isCheckpointIndex(std::string_view content);

}  // namespace graphmatch::tensorflow
