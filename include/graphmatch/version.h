#pragma once

#include <string_view>

namespace graphmatch {

/// The release of the library that is linked, as `MAJOR.MINOR.PATCH`.
std::string_view version();

}  // namespace graphmatch
