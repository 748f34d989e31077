#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "graphmatch/io/io.h"
#include "support/builtin_rules.h"
#include "support/inspection.h"

namespace graphmatch::tensorflow {

inline std::filesystem::path pathOf(std::string_view name) {
  return projectFile(cat("tests/fixtures/tensorflow/", name));
}
inline std::unique_ptr<Model> fixture(std::string_view name) { return must(loadModel(pathOf(name))); }
inline absl::StatusOr<std::unique_ptr<Model>> opened(std::string content) {
  return loadModel(Bytes(std::move(content)), "m");
}

/// A line of a .pbtxt. `inputs` are separated by spaces.
inline std::string node(std::string_view name, std::string_view op, std::string_view inputs = "",
                        std::string_view rest = "") {
  std::string text = cat("node { name: '", name, "' op: '", op, "' ");
  for (const std::string_view input : split(inputs, ' ')) text += input.empty() ? "" : cat("input: '", input, "' ");
  return cat(text, rest, " }\n");
}

inline std::string attribute(std::string_view key, std::string_view value) {
  return cat("attr { key: '", key, "' value { ", value, " } } ");
}
inline std::string ofFloats() { return attribute("T", "type: DT_FLOAT"); }
inline std::string inputX() { return node("x", "Placeholder", "", attribute("dtype", "type: DT_FLOAT")); }

inline std::string constant(std::string_view name, std::string_view tensor) {
  return node(name, "Const", "", attribute("value", cat("tensor { ", tensor, " }")));
}

}  // namespace graphmatch::tensorflow
