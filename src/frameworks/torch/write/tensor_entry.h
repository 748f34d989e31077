#pragma once

#include <string_view>

#include "codecs/zip/writer.h"
#include "frameworks/torch/archive/failure.h"
#include "ir/streaming.h"

namespace graphmatch::pt2 {

/// Adds the packed elements of `tensor` as an entry. Those of a large computed one never lie in memory together.
inline void addTensorEntry(ZipWriter& zip, std::string_view name, const Tensor& tensor) {
  if (const StreamedStorage* computed = streamedStorageOf(tensor)) {
    orFail(zip.addStreamed(name, [&](Output& out) { return computed->writeTo(out); }));
  } else {
    orFail(zip.add(name, orFail(tensor.packedBytes())));
  }
}

}  // namespace graphmatch::pt2
