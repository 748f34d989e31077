#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "codecs/prototext/fields.h"
#include "frameworks/caffe/file/selection.h"
#include "graphmatch/ir/type.h"

// The outline of a .prototxt, as views of its text. Faults throw a Failure with a line, a column and a caret.
namespace graphmatch::caffe {

/// The start of the name of a helper: a layer that the writer adds only to say which blobs are outputs. It is no node.
inline constexpr std::string_view kHelperPrefix = "graphmatch/";

struct Layer {
  prototext::Field field;
  std::string name;
  std::string type;  ///< As a modern file spells it. The V1 enumerator of a fork stays as it is.
  std::vector<std::string> bottoms;
  std::vector<std::string> tops;
  Selection selection;

  bool isV1() const { return field.name == "layers"; }
  bool isInPlace(size_t top) const { return top < bottoms.size() && tops[top] == bottoms[top]; }
  bool isHelper() const;
  /// Fails with a caret under the layer, and its name before the message.
  [[noreturn]] void fail(std::string_view message) const;
};

struct DeclaredInput {
  std::string name;
  std::optional<Shape> shape;
};

struct NetText {
  std::string_view text;
  std::string name;
  std::vector<DeclaredInput> inputs;  ///< Those at the top, without those of `Input` layers.
  std::vector<Layer> layers;
  NetState inference;  ///< TEST at level 0, with the stages that the file sets.

  static NetText parse(std::string_view text);
  bool isV1() const { return !layers.empty() && layers[0].isV1(); }
  /// Fails unless in the net of `state` each bottom is there, and only a layer that works in place writes a name again.
  /// A bottom may also be that of a data layer of another phase, as in a file for training alone. It is then an input.
  void checkWiring(const NetState& state) const;
  /// The same check, which returns its error.
  absl::Status wiringStatus(const NetState& state) const;
};

/// The sizes in a BlobShape.
std::vector<int64_t> dimsOfShape(const prototext::Field& shape);

/// The tops of an `Input` layer.
std::vector<DeclaredInput> inputsOfLayer(const Layer& layer);

}  // namespace graphmatch::caffe
