#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "frameworks/tflite/write/flat_file.h"
#include "graphmatch/io/io.h"
#include "support/builtin_rules.h"
#include "support/inspection.h"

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

/// A model that can be saved as a .tflite, though it was not read from one.
inline std::unique_ptr<Model> built(std::string_view inputs, std::string_view body) {
  std::unique_ptr<Model> model = modelOf(program("tflite", inputs, body));
  model->info().format = Format::Tflite;
  return model;
}

/// An edit that makes the writer encode the model anew. The model must have a SIN.
inline void replaceSines(Model& model) {
  EXPECT_GT(applyVerified(model, ruleOf("SIN(%x)", "COS(%x)")).rules.at(0).applied, 0U);
}

/// The file whose model is `root`, which may refer to tables of `old`.
inline std::string fileOf(const Record& root, const Bytes& old) {
  FlatFile file(old);
  EXPECT_TRUE(file.finish(root, "TFL3"));
  StringOutput out;
  EXPECT_OK(file.write(out));
  return out.take();
}

}  // namespace graphmatch::tflite
