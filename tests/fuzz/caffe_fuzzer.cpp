// A .prototxt, and after a zero byte its .caffemodel.

#include <string>

#include "base/status.h"
#include "frameworks/caffe/caffe.h"
#include "fuzz/brief_runs.h"
#include "fuzz/entry.h"
#include "graphmatch/io/io.h"

namespace graphmatch {
namespace {

/// Whatever is written must read back as a sound model.
void checkWriting(const Model& model) {
  const absl::StatusOr<caffe::Files> files = caffe::encode(model, /*forceReencode=*/true);
  if (!files.ok()) return;
  std::optional<Bytes> weights;
  if (files->weights) {
    StringOutput out;
    if (!files->weights(out).ok()) return;
    weights = Bytes(out.take());
  }
  const auto again = caffe::read(files->text, weights);
  GM_CHECK(again.ok() && (*again)->verify().ok());
}

void checkModel(const Bytes& content) {
  const size_t end = content.view().find('\0');
  const std::optional<Bytes> weights =
      end == std::string_view::npos ? std::nullopt : std::optional(content.slice(end + 1));
  caffe::codec().diagnose(content.view());
  if (caffe::codec().recognise(content.slice(0, end).view()) == Confidence::None) return;
  const auto loaded = caffe::read(content.slice(0, end), weights);
  if (!loaded.ok()) return;
  Model& model = **loaded;
  GM_CHECK(model.verify().ok());
  GM_CHECK(saveToString(model, Format::Explorer).ok());
  checkWriting(model);
  simplifyBriefly(model, /*inlines=*/true);
  GM_CHECK(model.verify().ok());
  checkWriting(model);
}

}  // namespace

void checkInput(std::string_view input) { checkModel(Bytes(std::string(input))); }

}  // namespace graphmatch
