#include "base/status.h"
#include "frameworks/tnn/tnn.h"
#include "fuzz/entry.h"

namespace graphmatch {
namespace {

std::string encodeAnew(const Model& model) {
  StringOutput out;
  GM_CHECK(tnn::write(model.graph(), out, {.forceReencode = true}).ok());
  return out.take();
}

/// Whatever is read must be sound, and must encode to text that reads back as the same.
void checkProto(std::string content) {
  const auto model = tnn::read(Bytes(std::move(content)));
  if (!model.ok()) return;
  GM_CHECK((*model)->verify().ok());
  const std::string text = encodeAnew(**model);
  const auto again = tnn::read(Bytes(text));
  GM_CHECK(again.ok() && encodeAnew(**again) == text);
}

}  // namespace

void checkInput(std::string_view input) { checkProto(std::string(input)); }

}  // namespace graphmatch
