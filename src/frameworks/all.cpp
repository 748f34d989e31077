// The two tables that a framework joins.
#include <algorithm>
#include <array>
#include <vector>

#include "dialect/semantics.h"
#include "formats/codecs.h"
#include "formats/text_codec.h"
#include "frameworks/caffe/caffe.h"
#include "frameworks/caffe/dialect/semantics.h"
#include "frameworks/generic/dialect/semantics.h"
#include "frameworks/onnx/dialect/semantics.h"
#include "frameworks/onnx/onnx.h"
#include "frameworks/tensorflow/dialect/semantics.h"
#include "frameworks/tensorflow/tensorflow.h"
#include "frameworks/tflite/dialect/semantics.h"
#include "frameworks/tflite/tflite.h"
#include "frameworks/tnn/dialect/semantics.h"
#include "frameworks/tnn/tnn.h"
#include "frameworks/torch/dialect/semantics.h"
#include "frameworks/torch/pt2.h"
#include "views/dot/dot.h"
#include "views/explorer/explorer.h"

// The core library has every dialect, but goes without the formats that need Protobuf or FlatBuffers.
#ifdef GRAPHMATCH_CORE_ONLY
#define OUTSIDE_CORE(codec) nullptr
#else
#define OUTSIDE_CORE(codec) (codec)
#endif

namespace graphmatch {
namespace {

// In the order of the enumerators.
constexpr std::array kDialects = {
    generic::semantics, aten::semantics,       onnx::semantics,  tnn::semantics,
    tflite::semantics,  tensorflow::semantics, caffe::semantics,
};

struct FormatRow {
  Format format;
  std::string_view name;
  const Codec& (*codec)();
};

// In the order in which messages list them.
constexpr std::array kFormats = {
    FormatRow{Format::Explorer, "json", explorer::codec},
    FormatRow{Format::Text, "text", textCodec},
    FormatRow{Format::Dot, "dot", dot::codec},
    FormatRow{Format::Svg, "svg", dot::svgCodec},
    FormatRow{Format::Tnn, "tnnproto", tnn::codec},
    FormatRow{Format::Pt2, "pt2", pt2::codec},
    FormatRow{Format::Onnx, "onnx", OUTSIDE_CORE(onnx::codec)},
    FormatRow{Format::Tflite, "tflite", OUTSIDE_CORE(tflite::codec)},
    FormatRow{Format::GraphDef, "pb", OUTSIDE_CORE(tensorflow::graphDefCodec)},
    FormatRow{Format::GraphDefText, "pbtxt", OUTSIDE_CORE(tensorflow::graphDefTextCodec)},
    FormatRow{Format::SavedModel, "saved_model", OUTSIDE_CORE(tensorflow::savedModelCodec)},
    FormatRow{Format::Caffe, "prototxt", OUTSIDE_CORE(caffe::codec)},
};

std::vector<const Codec*> availableCodecs() {
  std::vector<const Codec*> codecs;
  for (const FormatRow& row : kFormats) {
    if (row.codec) codecs.push_back(&row.codec());
  }
  return codecs;
}

}  // namespace

std::span<const Semantics* const> allSemantics() {
  static const auto table = [] {
    std::array<const Semantics*, kDialects.size()> rows{};
    for (size_t i = 0; i < rows.size(); ++i) rows[i] = &kDialects[i]();
    return rows;
  }();
  return table;
}

Codecs allCodecs() {
  static const std::vector<const Codec*> table = availableCodecs();
  return table;
}

std::string_view nameOf(Dialect dialect) { return semanticsOf(dialect).traits().name; }

std::string_view nameOf(Format format) {
  const auto isThis = [&](const FormatRow& row) { return row.format == format; };
  return std::find_if(kFormats.begin(), kFormats.end(), isThis)->name;
}

}  // namespace graphmatch
