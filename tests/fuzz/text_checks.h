#pragma once

#include <string>

#include "base/status.h"
#include "text/text_model.h"

namespace graphmatch {

inline std::string printedModel(const Model& model) {
  StringOutput out;
  printModel(model, out);
  return out.take();
}

/// The model must be sound, and print as text that reads back as a model of as many nodes.
inline void checkPrintsBack(const Model& model) {
  GM_CHECK(model.verify().ok());
  const auto again = readTextModel(printedModel(model), "printed");
  GM_CHECK(again.ok() && (*again)->nodeCount() == model.nodeCount());
}

}  // namespace graphmatch
