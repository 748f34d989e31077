#pragma once

#include <optional>
#include <string_view>

#include "dialect/semantics.h"

// A layer gives its stride and its padding in one of two forms: as `stride`, or as `stride_h` and `stride_w`.
namespace graphmatch::caffe {

/// What the param `name` of one form amounts to, if `layer` has the other.
std::optional<ImpliedArgument> impliedWindowParam(const Node& layer, std::string_view name);

/// Whether `layer` has both forms of the param `name`, and they say the same.
bool statesTwice(const Node& layer, std::string_view name);

}  // namespace graphmatch::caffe
