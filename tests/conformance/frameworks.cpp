#include "conformance/frameworks.h"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace graphmatch::conformance {
namespace {

bool isJson(std::string_view content) { return nlohmann::json::accept(content); }

bool isDigraph(std::string_view content) {
  const auto count = [&](char c) { return std::count(content.begin(), content.end(), c); };
  return content.starts_with("digraph ") && content.ends_with("}\n") && count('{') == count('}');
}

}  // namespace

std::span<const Framework> frameworks() {
  static const Framework rows[] = {
      {.format = Format::Text,
       .dialect = Dialect::Generic,
       .fixtures = "text/*.txt",
       .unary = "Relu",
       .otherUnary = "Sigmoid",
       .binary = "Add"},
      {.format = Format::Pt2,
       .dialect = Dialect::Aten,
       .fixtures = "*.pt2",
       .keepsBytes = false,  // The entries are zipped anew.
       .unary = "aten.relu.default",
       .otherUnary = "aten.sigmoid.default",
       .binary = "aten.add.Tensor",
       .draw = "aten.rand_like.default",
       .write = "aten.neg_.default",
       .extractRefusals = {"PyTorch cannot load the bool", "cannot load a graph that takes the number"}},
      {.format = Format::Onnx,
       .dialect = Dialect::Onnx,
       .fixtures = "*.onnx",
       .unary = "Relu",
       .otherUnary = "Sigmoid",
       .binary = "Add",
       .draw = "RandomUniformLike",
       .extractRefusals = {"the model's training information needs"}},
      {.format = Format::Tnn,
       .dialect = Dialect::Tnn,
       .fixtures = "*.tnnproto",
       .unary = "ReLU",
       .otherUnary = "ReLU6",
       .binary = "Add",
       .weightRefusals = {"a .tnnproto holds no weights"}},
      {.format = Format::Tflite,
       .dialect = Dialect::Tflite,
       .fixtures = "*.tflite",
       .unary = "SIN",
       .otherUnary = "COS",
       .binary = "ADD",
       .draw = "RANDOM_UNIFORM",
       .write = "ASSIGN_VARIABLE",
       .mergeRefusals = {"needs a composite to have an operand"},
       .extractRefusals = {"which a model cannot return"}},
      {.format = Format::GraphDef,
       .dialect = Dialect::Tensorflow,
       .fixtures = "tensorflow/graphs/*.pb",
       .unary = "Sin",
       .otherUnary = "Cos",
       .binary = "AddV2",
       .draw = "RandomShuffle",
       .mergeRefusals = {"the region cuts through"},
       .extractRefusals = {"the region cuts through"}},
      {.format = Format::GraphDefText,
       .dialect = Dialect::Tensorflow,
       .fixtures = "*.pbtxt",
       .unary = "Sin",
       .otherUnary = "Cos",
       .binary = "AddV2",
       .draw = "RandomShuffle"},
      {.format = Format::SavedModel,
       .dialect = Dialect::Tensorflow,
       .fixtures = "*/saved_model.pb",
       .unary = "Sin",
       .otherUnary = "Cos",
       .binary = "AddV2",
       .draw = "RandomShuffle",
       .mergeRefusals = {"a function cannot hold", "callers may feed"},
       .extractRefusals = {"the SavedModel relies on"}},
      {.format = Format::Caffe,
       .dialect = Dialect::Caffe,
       .fixtures = "*.prototxt",
       .unary = "TanH",
       .otherUnary = "Sigmoid",
       .binary = "Eltwise",
       .weightRefusals = {"it does not broadcast"},
       .mergeRefusals = {"shares storage that is overwritten in place"},
       .extractRefusals = {"an input needs a shape"}},
  };
  return rows;
}

std::span<const View> views() {
  static constexpr View kRows[] = {{Format::Explorer, isJson}, {Format::Dot, isDigraph}};
  return kRows;
}

}  // namespace graphmatch::conformance
