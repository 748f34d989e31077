#pragma once

#include <string>
#include <string_view>

#include "graphmatch/ir/model.h"

// What the picture says. Every result is safe inside a Graphviz HTML label, and of bounded length.
namespace graphmatch::dot {

/// `text` as it is, cut short if it is long.
std::string htmlText(std::string_view text);

/// The operator, and under it the node's name and literal arguments.
std::string callLabel(const Node& node);

/// The name of a graph input, and under it the type.
std::string inputLabel(const Value& value);

/// The type of a value on one line; empty if it is unknown.
std::string typeLabel(const Value& value);

}  // namespace graphmatch::dot
