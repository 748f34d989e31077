#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "graphmatch/io/io.h"
#include "rules/rule_test.h"

namespace graphmatch::tflite {

inline std::string fixtureBytes(std::string_view name) {
  return readFile(projectFile(cat("tests/fixtures/tflite/", name, ".tflite")));
}
inline absl::StatusOr<std::unique_ptr<Model>> opened(std::string bytes) {
  return loadModel(Bytes(std::move(bytes)), "m.tflite");
}
inline std::unique_ptr<Model> fixture(std::string_view name) { return must(opened(fixtureBytes(name))); }

inline absl::StatusOr<std::string> bytesOf(const Model& model) { return saveToString(model, Format::Tflite); }
inline std::unique_ptr<Model> reloaded(const Model& model) { return must(opened(must(bytesOf(model)))); }
inline std::string textOf(const Model& model) { return must(saveToString(model, Format::Text)); }

/// A model that can be saved as a .tflite, though it was not read from one.
inline std::unique_ptr<Model> built(std::string_view inputs, std::string_view body) {
  std::unique_ptr<Model> model = modelOf(program("tflite", inputs, body));
  model->info().format = Format::Tflite;
  return model;
}

inline const Value& inputNamed(const Model& model, std::string_view name) {
  for (const Value* input : model.graph().inputs()) {
    if (input->name() == name) return *input;
  }
  throw std::runtime_error(cat("no input ", name));
}

inline void replaceSines(Model& model) {
  applyVerified(model, rulesOf("graph(%x):\n return (SIN(%x))\nreplace:\n return (COS(%x))"));
}

}  // namespace graphmatch::tflite
