#pragma once

#include <string>
#include <string_view>

#include "frameworks/onnx/file/wire.h"
#include "graphmatch/ir/model.h"

// Where a node comes from, as its name, metadata and doc string tell it. `Origin::metadata` is the Node message.
namespace graphmatch::onnx {

/// The origin of a Node message, or null if it tells none.
const Origin* readOrigin(std::string_view node, Model& model);

/// The rule that made a Node message, or nothing.
std::string_view readRule(std::string_view node);

/// The node's name. A new node without one is named as the exporter would have, if that keeps it in its scope.
std::string proposedName(const Node& node);

/// Adds to the message of a new node, called `name`, the fields from which its origin and rule are read back.
void addOriginFields(Rope& message, const Node& node, std::string_view name);

}  // namespace graphmatch::onnx
