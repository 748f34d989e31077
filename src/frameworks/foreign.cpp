// The files of frameworks that have no folder here. They are recognised only to say what to do instead.
#include <array>
#include <span>
#include <string_view>

#include "formats/codecs.h"

namespace graphmatch {

std::span<const Lookalike> foreignFormats() {
  using namespace std::string_view_literals;
  static constexpr std::array kForeign = {
      Lookalike{0, "GGUF\x03", "a GGUF file, which holds weights but no graph; export the model as .pt2 or ONNX"},
      Lookalike{6, "\0\0{\""sv,
                "a safetensors file, which holds weights but no graph; export the model as .pt2 or ONNX"},
      Lookalike{0, "\x89HDF", "an HDF5 file, such as Keras saves; export a SavedModel, or convert it to ONNX"},
  };
  return kForeign;
}

}  // namespace graphmatch
