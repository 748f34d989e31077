#pragma once

#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "frameworks/caffe/caffe.h"
#include "graphmatch/io/io.h"
#include "support/graphs.h"
#include "support/inspection.h"
#include "support/testing.h"

namespace graphmatch::caffe {

/// An input `x` of [1, 2, 4, 4].
inline constexpr std::string_view kInput = "input: 'x' input_shape { dim: [1, 2, 4, 4] }\n";

/// One line of a .prototxt. `bottoms` and `tops` are separated by spaces.
inline std::string layer(std::string_view name, std::string_view type, std::string_view bottoms, std::string_view tops,
                         std::string_view rest = "") {
  std::string text = cat("layer { name: '", name, "' type: '", type, "' ");
  for (const std::string_view blob : split(bottoms, ' '))
    append(text, blob.empty() ? "" : cat("bottom: '", blob, "' "));
  for (const std::string_view blob : split(tops, ' ')) append(text, blob.empty() ? "" : cat("top: '", blob, "' "));
  return cat(text, rest, rest.empty() ? "}\n" : " }\n");
}

inline absl::StatusOr<std::unique_ptr<Model>> opened(std::string text) {
  return loadModel(Bytes(std::move(text)), "m.prototxt");
}

/// The net of `kInput` and `layers`, without a .caffemodel.
template <typename... Layers>
std::unique_ptr<Model> netOf(const Layers&... layers) {
  return must(opened(cat(kInput, layers...)));
}

inline std::filesystem::path fixturePath(std::string_view name) {
  return projectFile(cat("tests/fixtures/caffe/", name, ".prototxt"));
}
inline std::unique_ptr<Model> fixture(std::string_view name) { return must(loadModel(fixturePath(name))); }

inline std::string prototxtOf(const Model& model) { return std::string(must(encode(model)).text.view()); }

/// `model` after a trip through both its files.
inline std::unique_ptr<Model> reloaded(const Model& model) {
  const TemporaryFolder folder;
  if (const absl::Status status = saveModel(model, folder / "m.prototxt"); !status.ok())
    throw std::runtime_error(errorOf(status));
  return must(loadModel(folder / "m.prototxt"));
}

/// The numbers of an operand of a layer.
inline std::vector<double> numbersOf(const Model& model, std::string_view name, size_t operand) {
  return must(layerNamed(model, name)->operands()[operand]->constant()->toDoubles());
}

/// A weight that the .prototxt itself holds.
inline std::string textBlob(std::string_view dims, std::string_view data) {
  return cat("blobs { shape { dim: [", dims, "] } data: [", data, "] } ");
}

}  // namespace graphmatch::caffe
