#include "frameworks/torch/write/archive_writer.h"

#include "base/output/sinks.h"
#include "frameworks/torch/archive/failure.h"
#include "frameworks/torch/write/tensor_entry.h"

namespace graphmatch::pt2 {

void ArchiveWriter::put(std::string_view path, const Bytes& content) {
  remove(path);
  orFail(zip_.add(base_.entryName(path), discards(out_) ? Bytes() : content));
}

void ArchiveWriter::putTensor(std::string_view path, const Tensor& tensor) {
  remove(path);
  addTensorEntry(zip_, base_.entryName(path), tensor);
}

void ArchiveWriter::putStreamed(std::string_view path, const std::function<void(Output&)>& produce) {
  remove(path);
  // A checksum would read all the weights of a pickled table.
  if (discards(out_)) return produce(out_);
  orFail(zip_.addStreamed(base_.entryName(path), [&](Output& out) {
    produce(out);
    return absl::OkStatus();
  }));
}

void ArchiveWriter::putJson(std::string_view path, const std::function<void(JsonWriter&)>& produce) {
  putStreamed(path, [&](Output& out) {
    JsonWriter json(out, JsonStyle::python());
    produce(json);
  });
}

void ArchiveWriter::finish() {
  for (const ZipEntry* entry : base_.entries()) {
    const std::string_view path = base_.pathOf(*entry);
    // A stray file from outside the root moves into it, unless its path is taken there.
    const ZipEntry* inside = base_.find(path);
    if (superseded_.contains(path) || (inside && inside != entry)) continue;
    orFail(zip_.copy(base_.entryName(path), *entry));
  }
  orFail(zip_.finish());
}

}  // namespace graphmatch::pt2
