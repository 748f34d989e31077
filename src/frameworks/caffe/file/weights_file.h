#pragma once

#include <string_view>
#include <vector>

#include "base/bulk_ranges.h"
#include "base/string_map.h"
#include "graphmatch/base/bytes.h"
#include "graphmatch/ir/tensor.h"

namespace graphmatch::caffe {

/// The numbers of the fields of a .caffemodel that are read or written.
namespace wire {
enum Net : uint8_t { kNetName = 1, kV1Layer = 2, kLayer = 100 };
enum Layer : uint8_t { kLayerName = 1, kLayerType = 2, kBlobs = 7 };
enum V1Layer : uint8_t { kV0Layer = 1, kV1Name = 4, kV1Type = 5, kV1Blobs = 6 };
enum Blob : uint8_t { kFirstLegacySize = 1, kLastLegacySize = 4, kData = 5, kShape = 7, kDoubleData = 8 };
enum BlobShape : uint8_t { kDim = 1 };
}  // namespace wire

/// A weight as a file stores it.
struct StoredBlob {
  Tensor tensor;            ///< Of f32, as Caffe computes, even if the file has doubles.
  bool isLegacy = false;    ///< It has four sizes, of which the first may only be padding.
  std::string_view source;  ///< Its message in a .caffemodel; empty for one in the text.
};

/// A .caffemodel. Only the names and the blobs of its layers mean anything. Its members throw Failure.
class WeightsFile {
 public:
  struct Entry {
    std::string_view message;
    bool isV1 = false;

    std::vector<std::string_view> blobs() const;
  };

  explicit WeightsFile(Bytes bytes);
  /// Whether `content` starts as such a file does.
  static bool resembles(std::string_view content);

  const Bytes& bytes() const { return bytes_; }
  /// The layer of that name, or null. Of several, Caffe is left with the last.
  const Entry* find(std::string_view name) const;
  /// The numbers are not read before they are needed.
  std::vector<StoredBlob> blobsOf(const Entry& entry) const;

 private:
  Bytes bytes_;
  BulkRanges bulk_;
  ViewMap<Entry> entries_;
};

}  // namespace graphmatch::caffe
