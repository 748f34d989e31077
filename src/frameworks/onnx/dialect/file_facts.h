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

/// The part of a file's envelope that bears on what the model means. The graph holds a function's reference to an
/// attribute only as opaque bytes.
struct FileFacts : Envelope {
  /// For the message of each reference, the name of the function's attribute that it stands for.
  ViewMap<std::string_view> references;

  /// By function.
  ViewMap<std::vector<Argument>> defaults;
  TermBacking defaultTerms;

  /// The values of the main graph that the training information names.
  std::vector<std::string_view> trainingNames;
};

}  // namespace graphmatch::onnx
