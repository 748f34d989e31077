#include <array>

#include "formats/codecs.h"
#include "formats/text_codec.h"
#include "frameworks/onnx/onnx.h"
#include "frameworks/tnn/tnn.h"
#include "frameworks/torch/pt2.h"
#include "views/dot/dot.h"
#include "views/explorer/explorer.h"

namespace graphmatch {

Codecs allCodecs() {
  static const std::array table = {
      &explorer::codec(), &textCodec(), &dot::codec(), &tnn::codec(), &pt2::codec(),
#ifndef GRAPHMATCH_CORE_ONLY
      &onnx::codec(),
#endif
  };
  return table;
}

}  // namespace graphmatch
