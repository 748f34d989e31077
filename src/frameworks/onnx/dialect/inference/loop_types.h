#pragma once

#include <vector>

#include <absl/functional/function_ref.h>

#include "frameworks/onnx/dialect/inference/facts.h"

namespace graphmatch::onnx::inference {

/// Whether `node` is a Loop, or a Scan of an opset in which it has no batch axis.
bool isLoop(const Node& node, int64_t opset);

/// Gives the facts about a body's outputs from those about its inputs. A trial leaves no trace in the model.
using RunBody = absl::FunctionRef<std::vector<Facts>(const std::vector<const Facts*>& passed, bool isTrial)>;

/// The facts about the results of the loop `node`. `inputs` has null for one that is left out. It runs the body in
/// trials first, and then once more with facts that hold for every iteration.
std::vector<Facts> resultsOfLoop(const Node& node, const std::vector<const Facts*>& inputs, RunBody runBody);

}  // namespace graphmatch::onnx::inference
