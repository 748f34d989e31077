#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "codecs/prototext/fields.h"
#include "graphmatch/base/output.h"

// A .pbtxt is read and written through the binary format. `type` is the message that a whole text is.
namespace graphmatch::tensorflow {

/// Sees each NodeDef of a text, with its bytes.
using NodeVisitor = std::function<void(const prototext::Field& node, std::string bytes)>;

/// Throws Failure if `text` has too many nodes or values. It takes far less time than parsing.
void checkTextLimits(std::string_view text);

/// Throws Failure, with a line and a column.
std::string binaryOfText(std::string_view text, std::string_view type, const NodeVisitor& visit = {});

/// `status` with the line and the column of the node that it blames, if it blames one.
absl::Status locatedInText(const absl::Status& status, std::string_view text, std::string_view type);

/// Nodes that `oldText` has too keep their spelling, and those that only changed keep the comments above them. Throws
/// Failure for a field without a name.
void writeAsText(std::string_view binary, std::string_view type, std::string_view oldText, Output& out);

}  // namespace graphmatch::tensorflow
