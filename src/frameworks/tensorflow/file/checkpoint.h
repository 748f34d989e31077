#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frameworks/tensorflow/file/table.h"
#include "graphmatch/ir/tensor.h"

namespace graphmatch::tensorflow {

/// The variables of a SavedModel: an index, and the shards that hold their bytes. Its members throw Failure.
class Checkpoint {
 public:
  /// `prefix` is the path of the index without its extension.
  explicit Checkpoint(const std::filesystem::path& prefix);

  /// Absent unless `key` is a whole tensor of plain numbers. Reading all of it checks its checksum.
  std::optional<Tensor> tensor(std::string_view key);

  /// The key of the value of each object that TensorFlow 2 has saved, by its number; empty for one without.
  std::vector<std::string> keysOfObjects();

 private:
  Bytes bytesOf(std::string_view entry);

  std::filesystem::path prefix_;
  Table entries_;
  std::map<int64_t, Bytes> shards_;
};

}  // namespace graphmatch::tensorflow
