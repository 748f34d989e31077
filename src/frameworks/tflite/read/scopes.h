#pragma once

#include <string_view>

#include "graphmatch/ir/model.h"

namespace graphmatch::tflite {

/// The module of a call of `op`, from the name of its result, such as `block/conv/Relu;block/conv/Conv2D`; or null.
const Scope* scopeFromName(Model& model, std::string_view op, std::string_view name);

}  // namespace graphmatch::tflite
