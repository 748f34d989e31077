#pragma once

#include <string>
#include <string_view>

namespace graphmatch {

/// `LINE:COLUMN: message` for the byte at `offset` of `text`, then that line and a caret under the place.
std::string describePlace(std::string_view text, size_t offset, std::string_view message);

}  // namespace graphmatch
