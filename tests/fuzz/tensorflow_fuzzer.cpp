// GraphDefs and SavedModels, as bytes and as text, and the index of a checkpoint.
#include <cstdint>

#include "base/failure.h"
#include "frameworks/tensorflow/file/table.h"
#include "frameworks/tensorflow/tensorflow.h"
#include "fuzz/brief_runs.h"
#include "fuzz/entry.h"
#include "graphmatch/io/io.h"

namespace graphmatch {
namespace {

absl::StatusOr<std::unique_ptr<Model>> readAs(Format format, std::string content) {
  return guarded([&] { return tensorflow::read({.bytes = Bytes(std::move(content))}, format); });
}

/// Whatever is written must read back as a sound model.
void checkWriting(const Model& model, Format format, bool forceReencode) {
  const absl::StatusOr<std::string> written = saveToString(model, format, {.forceReencode = forceReencode});
  if (!written.ok() || written->empty()) return;
  const auto again = readAs(format, *written);
  GM_CHECK(again.ok() && (*again)->verify().ok());
}

/// A few bytes can declare a constant of any size, which would only test the limit on memory.
bool hasHugeConstant(const Model& model) {
  constexpr uint64_t kLargest = 1 << 20;
  for (size_t id = 0; id < model.valueIdLimit(); ++id) {
    const Tensor* content = model.valueWithId(id)->stored().tensor;
    if (content && content->byteSize() > kLargest) return true;
  }
  return false;
}

void checkModel(Model& model) {
  const Format format = model.info().format;
  GM_CHECK(model.verify().ok());
  GM_CHECK(saveToString(model, Format::Explorer).ok());
  if (hasHugeConstant(model)) return;
  checkWriting(model, format, true);
  checkWriting(model, Format::GraphDefText, false);
  simplifyBriefly(model, /*inlines=*/true);
  GM_CHECK(model.verify().ok());
  checkWriting(model, format, false);
}

void checkContent(std::string_view content) {
  guarded([&] {
    tensorflow::readTable(content);
    return absl::OkStatus();
  }).IgnoreError();
  for (const Codec* codec :
       {&tensorflow::graphDefCodec(), &tensorflow::graphDefTextCodec(), &tensorflow::savedModelCodec()}) {
    codec->diagnose(content);
    if (codec->recognise(content) == Confidence::None) continue;
    if (const auto model = readAs(codec->traits().format, std::string(content)); model.ok()) checkModel(**model);
  }
}

}  // namespace

void checkInput(std::string_view input) { checkContent(input); }

}  // namespace graphmatch
