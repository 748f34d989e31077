#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "base/string_map.h"
#include "graphmatch/ir/model.h"

namespace graphmatch::onnx {

/// What terms point to, where no node has copied them.
struct TermBacking {
  Arena arena;
  std::deque<Tensor> tensors;
};

/// The part of a file's envelope that running a function needs. The graph holds a reference only as opaque bytes.
struct FunctionAttributes : Envelope {
  /// For the message of each reference, the name of the function's attribute that it stands for.
  ViewMap<std::string_view> references;

  /// By function.
  ViewMap<std::vector<Argument>> defaults;
  TermBacking defaultTerms;
};

}  // namespace graphmatch::onnx
