#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codecs/prototext/fields.h"
#include "frameworks/caffe/file/weights_file.h"

// What the text of a layer says about its weights. Faults throw Failure.
namespace graphmatch::caffe {

/// The weights that the text itself holds.
std::vector<StoredBlob> readTextBlobs(const prototext::Fields& layer);
/// `tensor` as the value of the field `blobs`.
std::string spellTextBlob(const Tensor& tensor);
/// As the value of a BlobShape.
std::string spellShape(const std::vector<int64_t>& dims);

/// The names by which the first weights are shared with other layers. An empty one is not.
std::vector<std::string> sharedNamesIn(const prototext::Fields& layer);

/// The `bias_term` of a layer of that type, if it is given.
std::optional<bool> biasTermIn(const prototext::Fields& layer, std::string_view type);

}  // namespace graphmatch::caffe
