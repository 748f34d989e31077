#pragma once

#include <string_view>

#pragma GCC visibility push(default)
namespace graphmatch {

/// The release of the library that is linked, as `MAJOR.MINOR.PATCH`.
std::string_view version();

}  // namespace graphmatch
#pragma GCC visibility pop
