#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "codecs/zip/writer.h"
#include "frameworks/torch/pt2.h"

namespace graphmatch::pt2 {

inline Bytes archiveOf(const std::vector<std::pair<std::string_view, std::string_view>>& entries) {
  StringOutput out;
  ZipWriter zip(out);
  for (const auto& [name, content] : entries) GM_CHECK(zip.add(name, Bytes(std::string(content))).ok());
  GM_CHECK(zip.finish().ok());
  return Bytes(out.take());
}

/// Whatever is read must be sound, its tensors must be safe to look at, and writing it must end without a crash.
inline void checkArchive(const Bytes& archive) {
  const auto model = read(archive);
  if (!model.ok()) return;
  GM_CHECK((*model)->verify().ok());
  for (const Value* input : (*model)->graph().inputs()) {
    if (input->stored().tensor) input->stored().tensor->toDoubles(16).status().IgnoreError();
  }
  StringOutput out;
  write(**model, out, {.forceReencode = true}).IgnoreError();
  operatorModule(**model).status().IgnoreError();
  (*model)->graph().setOutputs((*model)->graph().inputs());
  write(**model, out).IgnoreError();
}

}  // namespace graphmatch::pt2
