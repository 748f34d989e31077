#pragma once

#include <string_view>

#include "dialect/semantics.h"

namespace graphmatch::tflite {

const Semantics& semantics();

/// The argument of an operator whose options have fields that the schema lacks. No rule or kernel passes over it.
inline constexpr std::string_view kUnknownOptions = "unknown_options";

/// The argument of CALL_ONCE: the name of one of the model's functions.
inline constexpr std::string_view kInitSubgraph = "init_subgraph_index";

}  // namespace graphmatch::tflite
