#include "base/status.h"
#include "frameworks/tflite/tflite.h"
#include "fuzz/brief_runs.h"
#include "fuzz/entry.h"
#include "graphmatch/io/io.h"
#include "graphmatch/simplify/simplify.h"

namespace graphmatch {
namespace {

/// Whatever is written must read back as a sound model.
void checkWriting(const Model& model, bool forceReencode) {
  StringOutput out;
  if (!tflite::write(model, out, forceReencode).ok()) return;
  const auto again = tflite::read(Bytes(out.take()));
  GM_CHECK(again.ok() && (*again)->verify().ok() && (*again)->graph().size() == model.graph().size());
}

void checkModel(std::string content) {
  if (tflite::codec().recognise(content) == Confidence::None) return;
  const auto loaded = tflite::read(Bytes(std::move(content)));
  if (!loaded.ok()) return;
  Model& model = **loaded;
  GM_CHECK(model.verify().ok());
  GM_CHECK(saveToString(model, Format::Explorer).ok());
  checkWriting(model, true);
  freezeWeights(model);
  simplifyBriefly(model, /*inlines=*/true);
  GM_CHECK(model.verify().ok());
  checkWriting(model, false);
}

}  // namespace

void checkInput(std::string_view input) { checkModel(std::string(input)); }

}  // namespace graphmatch
