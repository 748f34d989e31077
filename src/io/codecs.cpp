#include "io/codecs.h"

#include <array>

#include "formats/dot/dot.h"
#include "formats/explorer/explorer.h"
#include "formats/onnx/onnx.h"
#include "formats/pt2/pt2.h"
#include "formats/tnn/tnn.h"
#include "io/text_codec.h"

namespace graphmatch {

Codecs allCodecs() {
  static const std::array table = {
      &explorer::codec(), &textCodec(), &dot::codec(), &tnn::codec(), &pt2::codec(), &onnx::codec(),
  };
  return table;
}

}  // namespace graphmatch
