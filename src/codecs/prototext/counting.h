#pragma once

#include <string_view>

#include <absl/functional/function_ref.h>

namespace graphmatch::prototext {

/// Calls `count` for each value of `text` at any depth, with the name of its field. A message is a value too.
///
/// It serves to check limits before parsing: it takes one pass, whereas `Fields` scans a message once for each message
/// around it. It fails if brackets nest too deeply or a string is not closed, and passes over other faults of syntax.
void countValues(std::string_view text, absl::FunctionRef<void(std::string_view name)> count);

}  // namespace graphmatch::prototext
